"""The `gmp` target, which all others are compared with, against plain Python integers."""

import random
from math import prod

import pytest
import reference as ref
from harness import EXAMPLES, Program

N = 16
GMP = "--target=gmp"
BASES = {
    "two": [2],
    "prime": [97],
    "full word": [2**64],
    "just wide": [2**64 + 1],
    "wide power": [2**200],
    "wide odd": [3**100],
    "rns": ref.primes(N, [62, 30, 50]),
    "rns without ntt": [2**64, 3329, 15],
}

OPERATIONS = """
param N = 16
param q = 97
let R = Ring(N, q)
let W = Ring(N, 2**700)

export fn ring(a: R, b: R) -> (R, R, R, R, R, R) {
  return (a + b, a - b, a * b, -a, a * -(2**70 + 3) + 5, sum([a, b, a]))
}
export fn lifts(a: R) -> (W, W, W) {
  return (W(centered(a)), W(unsigned(a)), W(fast_lift(a)))
}
export fn integers(a: R, b: R) -> (W, W, W, W, R) {
  let z = centered(a) * unsigned(b) - centered(b)
  let (half, sixth) = (round_div(centered(a), 2), round_div(centered(a), 6))
  return (W(floor_div(z, 3**9)), W(round_div(z, 3**9)), W(half), W(sixth), R(z))
}
export fn permute(a: R, g: int, k: int) -> (R, R, R, R, R) {
  return (automorphism(a, g), automorphism(a, -3), shift(a, k), shift(a, N + 1), a * k)
}
export fn arrays(xs: [R; 3], ks: [int; 2], y: key R) -> [R; 2] {
  return [xs[0] * y + xs[2], shift(xs[1], ks[1]) * ks[0]]
}
"""


def sample(q, n=N):
    """The values at the ends and the middle of the range, among random ones."""
    edges = [c % q for c in (0, 1, -1, q // 2, q // 2 - 1, q // 2 + 1)]
    return random.sample(edges + [random.randrange(q) for _ in range(n - len(edges))], n)


def times(a, factor):
    return [c * factor for c in a]


def reduced(q, *polys):
    return [ref.reduce(z, q) for z in polys]


@pytest.fixture(autouse=True)
def seed():
    random.seed(1)


@pytest.mark.parametrize("basis", BASES.values(), ids=BASES)
def test_operations(source, basis):
    q, wide = prod(basis), 2**700
    program = Program(source(OPERATIONS), q=basis if len(basis) > 1 else q)
    a, b, c = sample(q), sample(q), sample(q)

    assert program.run("ring", {"a": a, "b": b}, GMP) == reduced(
        q,
        ref.add(a, b),
        ref.add(a, times(b, -1)),
        ref.mul(a, b),
        times(a, -1),
        ref.add(times(a, -(2**70 + 3)), [5] + [0] * (N - 1)),
        ref.add(a, b, a),
    )

    lifted = ref.centered(a, q)
    assert program.run("lifts", {"a": a}, GMP) == reduced(wide, lifted, a, ref.fast_lift(a, basis))

    z = ref.add(ref.mul(lifted, b), times(ref.centered(b, q), -1))
    quotients = [ref.floor_div(z, 3**9), ref.round_div(z, 3**9)]
    quotients += [ref.round_div(lifted, 2), ref.round_div(lifted, 6)]
    assert program.run("integers", {"a": a, "b": b}, GMP) == reduced(wide, *quotients) + reduced(
        q, z
    )

    g, k = 2**63 - 3, -(2**63) + 5
    assert program.run("permute", {"a": a, "g": g, "k": k}, GMP) == reduced(
        q,
        ref.automorphism(a, g),
        ref.automorphism(a, -3),
        ref.shift(a, k),
        ref.shift(a, N + 1),
        times(a, k),
    )

    assert program.run("arrays", {"xs": [a, b, c], "ks": [-7, 21], "y": b}, GMP) == [
        reduced(q, ref.add(ref.mul(a, b), c), times(ref.shift(b, 21), -7))
    ]


def test_reduction_to_a_divisor(source):
    text = """
    let (R, Low) = (Ring(16, [97, 193, 256]), Ring(16, [16, 97]))
    export fn drop(a: R) -> Low { return Low(a) }
    """
    a = sample(97 * 193 * 256)
    assert Program(source(text)).run("drop", {"a": a}, GMP) == reduced(16 * 97, a)


@pytest.mark.parametrize("n, bits", [(8, [17]), (64, [62, 30, 50])])
def test_ntt_form(n, bits):
    basis = ref.primes(n, bits)
    program = Program(EXAMPLES / "ntt.he", N=n, q=basis)
    a = sample(prod(basis), n)
    [entries] = program.run("forward", {"a": a}, GMP)
    for p in basis:
        assert ref.reduce(entries, p) == ref.ntt(a, p, ref.smallest_root(n, p))
    assert program.run("inverse", {"a": entries}, GMP) == [a]


@pytest.mark.parametrize(
    "ring, start",
    [("Ring(16, 97)", [19, 78, 67, 30]), ("Ring(16, [97], roots=[28])", [28, 69, 34, 63])],
)
def test_roots(source, ring, start):
    program = Program(source(f"let R = {ring}\nexport fn f(a: R) -> ntt R {{ return a }}"))
    assert program.run("f", {"a": [0, 1] + [0] * 14}, GMP)[0][:4] == start


@pytest.mark.parametrize("log_q", [130, 64])
def test_heaan_mul(log_q):
    program = Program(EXAMPLES / "heaan_mul.he", N=N, logQ=130, logq=log_q)
    operands = {name: sample(ring.modulus) for name, ring in program.arguments["mul"].items()}
    expected = ref.heaan_mul(**operands, log_q=log_q, log_top=130)
    assert program.run("mul", operands, GMP) == list(expected)
