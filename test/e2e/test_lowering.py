"""The word-level targets against `gmp`, and against plain integers where the right value is known.

Kernels do not depend on counts, so many moduli of one degree share a file and compile as one.
"""

import random
import re

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program, defines, hec

OPTIONS = TARGETS | {"cuda": EMULATED_CUDA}
cpu_targets = pytest.mark.parametrize("target", ["avx512", "avx2", "c"])
all_targets = pytest.mark.parametrize("target", ["avx512", "avx2", "c", "cuda"])
# Where the multiplier plays no part, one vector target stands for the others.
native_targets = pytest.mark.parametrize("target", ["avx2", "c"])

SCHEDULES = [
    "radix=auto",
    "reorder=off",
    "delay_modulo=off",
    "transpose=off",
    "fuse=off",
    "radix=2",
    "radix=4",
    "radix=16",
    "radix=32",
]
# Both ends, and each side of the limbs and words of every target.
LOG_QS = [1, 2, 26, 27, 32, 33, 49, 50, 51, 52, 59, 60, 61, 63, 64, 65, 100, 120, 128, 129, 151]
LOG_QS += [181, 300, 512, 513, 1200, 2399, 2400]
# The least degree with vectors is 64. Rows are padded from 256 on, and have blocks from 8192 on.
DEGREES = {2: 2400, 4: 1, 32: 601, 256: 1201, 4096: 120, 2**15: 1, 2**17: 40}

HE_MUL = """
export fn mul{logq}(x: [Ring(64, 2**{logq}); 4], k: key [Ring(64, 4**{logq}); 2]) {{
  let (R, d) = (x[0].ring, unsigned(x[0] * x[2]))
  return (R(round_div(d * unsigned(k[0]), 2**{logq})) + x[0] * x[3] + x[1] * x[2],
          R(round_div(d * unsigned(k[1]), 2**{logq})) + x[1] * x[3])
}}
"""

KEY_SWITCH = """
export fn switch(d: Ring({n}, 2**{logq}), ka: key Ring({n}, 4**{logq})) {{
  return d.ring(round_div(unsigned(d) * unsigned(ka), 2**{logq}))
}}
"""


def matches_gmp(path, target, *options):
    """Checks every export on each fill, and returns the remarks."""
    for fill in ["random", "max", "zero"]:
        done = hec("run", path, *OPTIONS[target], "--check", f"--fill={fill}", *options)
        assert done.stdout.count("matches gmp") == path.read_text().count("export fn")
    return done.stderr


def constant(value, n):
    return [value] + [0] * (n - 1)


def run_on_ties(program, target, *options):
    """Puts d * ka on a tie, one below and one above: everywhere at first, and then in lone lanes.

    At a tie all lower limbs are zero, which they become only through the carry that the iCRT skips.
    """
    ring, draw = program.arguments["switch"]["d"], random.Random(1)
    n, q = ring.degree, ring.modulus
    ka = draw.randrange(q * q) | 1
    inverse = pow(ka, -1, q)
    d = [
        (q // 2 + i % 3 - 1) * inverse % q if i < n // 4 or i % 67 == 0 else draw.randrange(q)
        for i in range(n)
    ]
    (result,) = program.run("switch", {"d": d, "ka": constant(ka, n)}, *OPTIONS[target], *options)
    assert result == ref.reduce(ref.round_div([c * ka for c in d], q), q)


@all_targets
def test_he_mul_at_the_edges_of_limbs(source, target):
    path = source("".join(HE_MUL.format(logq=logq) for logq in LOG_QS))
    assert matches_gmp(path, target) == ""


@pytest.mark.parametrize(
    ("target", "n"),
    [(target, n) for target in ("c", "cuda") for n in DEGREES]
    + [("avx512", 32), ("avx512", 256), ("avx2", 4096), ("avx2", 2**15), ("avx2", 2**17)],
)
def test_degrees(source, target, n):
    path = source(KEY_SWITCH.format(n=n, logq=DEGREES[n]))
    assert matches_gmp(path, target) == ""
    run_on_ties(Program(path), target)


# The vector targets plan a transform alike, so one of them stands for both on each radix.
@pytest.mark.parametrize(
    ("target", "schedule"),
    [("avx2", schedule) for schedule in SCHEDULES]
    + [("c", schedule) for schedule in SCHEDULES if schedule not in ("fuse=off", "radix=16")]
    + [("avx512", "reorder=off"), ("avx512", "delay_modulo=off")],
)
def test_schedules(source, target, schedule):
    path = source(KEY_SWITCH.format(n=8192, logq=330))
    options = ["--schedule", schedule, "--schedule=chunks=off"]
    assert matches_gmp(path, target, *options) == ""
    run_on_ties(Program(path), target, *options)


@pytest.mark.parametrize("target", ["avx2", "c", "cuda"])
def test_powers_of_two_in_all_their_uses(source, target):
    path = source("""
let (R, Small, Odd) = (Ring(64, 2**300), Ring(64, 2**7), Ring(64, 3329))

export fn factors(a: R, b: R) {
  return (a * (2**200 - 1) - b * 2**70 * a - 5, -(a * b) * 65537 + a * 0, R(-3))
}
export fn nested_divisions(a: R, b: R) {
  let z = round_div(centered(a) * centered(b), 2**250)
  return (R(floor_div(round_div(z - unsigned(a), 2) * -(2**61 + 1), 2**59)), Small(z), R(z * z))
}
export fn other_moduli(a: Odd, s: Small, unused: R) {
  return (R(centered(a)) * R(centered(s)), Odd(floor_div(-unsigned(s), 4)) * a)
}
export fn returned_as_they_are(a: [R; 2], k: key R) -> (R, [R; 3], R, R) {
  let sum = a[0] + k
  return (k, [a[1], sum, k], sum, sum)
}
export fn public_key(a: R, k: key R) {
  return R(round_div(unsigned(a) * unsigned(k), 2**300)) + R(floor_div(unsigned(k)**2, 2**300))
}
export fn joined_to_a_secret(a: R, k: key R, s: key secret R) {
  return R(round_div(unsigned(a) * unsigned(k * s), 2**300))
}
""")
    assert matches_gmp(path, target) == ""


@all_targets
def test_bases_and_forms(source, target):
    path = source("""
let q = primes(64, [30, 17, 29])
let (R, Last, First) = (Ring(64, q), Ring(64, q[1:]), Ring(64, q[0]))

export fn sub_bases(a: R, b: ntt R, k: key R) -> (ntt R, Last, First) {
  let shared = a * k - b * 3
  return (shared + 1, Last(shared) * Last(k), First(b))
}
export fn more_limbs_than_one_sum_holds(a: Ring(64, 2**65000)) {
  return Last(centered(a))
}
export fn mixed_degrees(a: First, b: Ring(4, 15)) {
  return (Ring(64, 2**40)(centered(a * a)), b * b - b)
}
""")
    assert matches_gmp(path, target) == ""


@cpu_targets
def test_products_at_every_modulus_length(source, target):
    n = 64
    powers = [2**bits - less for bits in range(2, 65) for less in (0, 1)]
    primes = ref.primes(n, list(range(12, 65)))
    types = [f"Ring({n}, {q})" for q in powers] + [f"ntt Ring({n}, {q})" for q in primes]
    arguments = ", ".join(f"x{i}: [{ring}; 2]" for i, ring in enumerate(types))
    products = ", ".join(f"x{i}[0] * x{i}[1]" for i in range(len(types)))
    path = source(f"export fn f({arguments}) -> ({', '.join(types)}) {{ return ({products}) }}")

    draw = random.Random(2)
    pairs = [
        [[q - 1] + [draw.randrange(q) for _ in range(n - 1)] for _ in range(2)]
        for q in powers + primes
    ]
    operands = {f"x{i}": pair for i, pair in enumerate(pairs)}
    results = Program(path).run("f", operands, *OPTIONS[target])
    for index, (q, (a, b), result) in enumerate(zip(powers + primes, pairs, results, strict=True)):
        entries = [x * y for x, y in zip(a, b, strict=True)]
        assert result == ref.reduce(ref.mul(a, b) if index < len(powers) else entries, q), q


@cpu_targets
def test_a_product_near_the_width_of_the_multiplier(target):
    program = Program(EXAMPLES / "polymul.he", N=64, q=4503599627370486)
    operands = {"a": constant(3780255914740878, 64), "b": constant(3724197286470134, 64)}
    assert program.run("polymul", operands, *OPTIONS[target]) == [constant(229641522601752, 64)]


@cpu_targets
@pytest.mark.parametrize("bits", [[30, 31], [50], [51], [62, 17]], ids=str)
def test_transforms_at_the_edges_of_prime_widths(target, bits):
    options = defines(N=2048, q=ref.primes(2048, bits))
    assert matches_gmp(EXAMPLES / "ntt.he", target, *options) == ""


@native_targets
def test_transforms_are_reduced_and_use_the_named_root(source, target):
    program = Program(
        source("""
let (Fermat, Smallest, Named) = (Ring(16, 65537), Ring(16, 97), Ring(16, 97, roots=[28]))
export fn f(a: Fermat, b: Smallest, c: Named) -> (ntt Fermat, ntt Smallest, ntt Named) {
  return (a, b, c)
}
""")
    )
    ramp, x = list(range(16)), [0, 1] + [0] * 14
    a, b, c = program.run("f", {"a": ramp, "b": x, "c": x}, *OPTIONS[target])
    assert a == ref.ntt(ramp, 65537, ref.smallest_root(16, 65537))
    assert b[:4] == [19, 78, 67, 30]
    assert c[:4] == [28, 69, 34, 63]


@native_targets
def test_a_chain_of_products_and_rescales(target):
    assert matches_gmp(EXAMPLES / "heaan_chain.he", target, *defines(N=64)) == ""


def emit(path, target, stage, **params):
    return hec("compile", path, f"--target={target}", f"--emit={stage}", *defines(**params))


@native_targets
def test_levels_share_their_kernels_and_their_key(target):
    chain = EXAMPLES / "heaan_chain.he"
    short, long = (emit(chain, target, "kernel", depth=depth).stdout for depth in (10, 40))
    assert 0 < long.count("kernel.tasks") <= short.count("kernel.tasks")
    # One preparer for each half of the key, and one value in each.
    assert long.count("rns.prepares") == long.count("rns.prepared") == 2


@native_targets
@pytest.mark.parametrize("example", ["heaan_mul", "polymul", "ntt"])
def test_the_examples_need_no_fallback(target, example):
    done = emit(EXAMPLES / f"{example}.he", target, "rns")
    assert done.stderr == ""
    assert "poly.fallback" not in done.stdout


FALLS_BACK = """let (R, Even) = (Ring(16, 97), Ring(16, [6, 7]))
export fn f(a: {qualifier} R, b: Even) {{
  let square = a * a
  let sum = Even(centered(square))
  return (sum * b, square + a)
}}
"""


def test_a_fallback_names_its_line(source):
    remarks = matches_gmp(source(FALLS_BACK.format(qualifier="")), "c")
    assert re.findall(r"prog\.he:(\d+):\d+: remark: .* runs on GMP", remarks) == ["4", "5"]


def test_a_secret_never_falls_back(source, tmp_path):
    path = source(FALLS_BACK.format(qualifier="secret"))
    done = hec("compile", path, "-o", tmp_path / "out", status=1)
    assert re.search(r'prog\.he:4:\d+: error: this depends on the secret "a"', done.stderr)
    assert not (tmp_path / "out").exists()
