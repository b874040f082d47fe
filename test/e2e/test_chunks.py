"""Products in chunks, on the operands that strain their bounds, their signs and their redo."""

import random

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program, defines, hec

OPTIONS = TARGETS | {"cuda": EMULATED_CUDA}

# 1037 is no multiple of any chunk. The second sum joins a product to its quotient.
SWITCH = """
let (R, K) = (Ring({n}, 2**{logq}), Ring({n}, 4**1037))
export fn switch(d: {secret} R, x: R, ka: key K, kb: key K) {{
  let z = unsigned(d)
  return (R(round_div(z * unsigned(ka), 2**1037)), R(floor_div(z * unsigned(kb), 2**1037)) + d * x)
}}
"""

SIGNS_AND_SUMS = """
let (R, Short, K) = (Ring(64, 2**611), Ring(64, 2**77), Ring(64, 2**1300))

export fn signs(a: R, b: Short, s: Ring(64, 3), k: key K) {
  let below_zero = -1 - unsigned(b)
  return (K(centered(a) * centered(b) - 65536 * (below_zero * centered(s))),
          R(round_div(centered(a) * centered(k), 2**689)) - 3 * (a * a) + a)
}
export fn in_a_loop(a: R, xs: [R; 3], k: key K) {
  let step = fn(c, x) { return R(round_div(unsigned(c * x) * unsigned(k), 2**650)) + x * a }
  return fold(step, a, xs)
}
"""


def constant(value, n):
    return [value] + [0] * (n - 1)


@pytest.mark.parametrize(
    ("target", "n", "logq", "schedule", "secret"),
    [
        ("avx512", 2048, 1037, "chunks=auto", ""),
        ("avx2", 64, 1037, "chunks=2,fuse=off,delay_modulo=off", ""),
        ("c", 2048, 1037, "chunks=4", "secret"),
        ("c", 4, 700, "chunks=1,reorder=off", ""),
        ("cuda", 128, 1037, "chunks=8", ""),
    ],
)
def test_carries_from_the_skipped_chunks(source, target, n, logq, schedule, secret):
    """In turn, one coefficient of each dividend lies on the edge of its quotient, or just below."""
    program = Program(source(SWITCH.format(n=n, logq=logq, secret=secret)))
    options = [*OPTIONS[target], "--schedule", schedule]
    assert (
        "rns.convolve"
        in hec("compile", *program.command, options[0], *options[-2:], "--emit=rns").stdout
    )
    draw, q, big = random.Random(1), 2**logq, 2**1037
    x = [0, q - 1] + [0] * (n - 2)
    for edges in ([], [(0, big // 2)], [(1, 0)], [(0, big // 2 - 1), (1, big - 1)]):
        d = [draw.randrange(q) | 1 for _ in range(n)]
        keys = [draw.randrange(big * big) for _ in range(2)]
        for half, low in edges:
            keys[half] += low * pow(d[-1 - half], -1, big) % big - keys[half] % big
        operands = {"d": d, "x": x, "ka": constant(keys[0], n), "kb": constant(keys[1], n)}
        a, b = program.run("switch", operands, *options)
        assert a == [(c * keys[0] + big // 2) // big % q for c in d]
        shifted = [d[-1]] + [-c for c in d[:-1]]
        assert b == ref.reduce([c * keys[1] // big + s for c, s in zip(d, shifted, strict=True)], q)


@pytest.mark.parametrize(("target", "limbs"), [("avx512", 3), ("c", 2), ("cuda", 8)])
def test_signs_multiples_and_loops(source, target, limbs):
    path = source(SIGNS_AND_SUMS)
    for fill in ["random", "max", "zero"]:
        options = [*OPTIONS[target], f"--schedule=chunks={limbs}", f"--fill={fill}"]
        assert hec("run", path, *options, "--check").stdout.count("matches gmp") == 2


def test_a_chunk_that_is_too_long():
    options = ["--target=c", "--schedule=chunks=40", "--emit=rns", *defines(logQ=2400)]
    error = hec("compile", EXAMPLES / "heaan_mul.he", *options, status=1).stderr
    assert "error: with chunks=40, a chunk of this product needs more than 60 primes" in error
