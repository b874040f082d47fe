"""Full-RNS programs against plain integers, on the coefficients where a conversion could slip."""

import random
import re
from math import prod

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program, defines, hec

N = 64
OPTIONS = TARGETS | {"cuda": EMULATED_CUDA}
all_targets = pytest.mark.parametrize("target", [name for name in OPTIONS if name != "gmp"])
ONE = [1] + [0] * (N - 1)


def uniform(draw, q):
    return [draw.randrange(q) for _ in range(N)]


def edges(draw, q, *divisors):
    """At and beside 0, q / 2, and the multiples and ties of each divisor."""

    def near(d):
        return draw.randrange(q // d) * d + draw.choice([0, d // 2]) + draw.randint(-1, 2)

    return [near(draw.choice([q, *divisors])) % q for _ in range(N)]


def to_ntt(a, basis):
    q = prod(basis)
    rows = [ref.ntt(a, p, ref.smallest_root(N, p)) for p in basis]
    units = [q // p * pow(q // p, -1, p) for p in basis]
    return [
        sum(x * unit for x, unit in zip(xs, units, strict=True)) % q
        for xs in zip(*rows, strict=True)
    ]


def check_ckks(program, function, q, p, options):
    draw, top, wide = random.Random(len(q)), prod(q), prod(q + p)
    groups = [prod(q[i : i + len(p)]) for i in range(0, len(q), len(p))]
    zero, spare = [0] * N, [[0] * N] * (len(groups) - 1)

    def keys():
        return [uniform(draw, wide) for _ in groups]

    for a0, a1, b0, b1, k0, k1 in [
        (*(uniform(draw, top) for _ in range(4)), keys(), keys()),
        # The digits, then the mod-down, then the rescale meet their edges.
        (uniform(draw, top), edges(draw, top, *groups), uniform(draw, top), ONE, keys(), keys()),
        (zero, ONE, zero, ONE, *([edges(draw, wide, prod(p)), *spare] for _ in range(2))),
        (edges(draw, top, q[-1]), zero, ONE, ONE, keys(), keys()),
    ]:
        operands = {"k0": k0, "k1": k1}
        operands |= {name: to_ntt(x, q) for name, x in dict(a0=a0, a1=a1, b0=b0, b1=b1).items()}
        expected = ref.ckks_mul(a0, a1, b0, b1, k0, k1, q, p)
        assert program.run(function, operands, *options) == [to_ntt(c, q[:-1]) for c in expected]
        assert program.remarks == ""


@all_targets
def test_ckks_mul_with_an_uneven_last_digit(target):
    bits, special = [50] + [40] * 7, [46] * 3
    chain = ref.primes(N, bits + special)
    program = Program(EXAMPLES / "ckks_mul.he", N=N, bits=bits, special=special)
    check_ckks(program, "mul", chain[:8], chain[8:], OPTIONS[target])


@pytest.mark.parametrize("levels", [2, 3, 4, 5])
def test_ckks_mul_at_lower_levels(levels):
    bits, special = [60, 40, 40, 30, 40][:levels], [61] * 2
    chain = ref.primes(N, bits + special)
    program = Program(EXAMPLES / "ckks_mul.he", N=N, bits=bits, special=special)
    check_ckks(program, "mul", chain[:levels], chain[levels:], [])


@pytest.mark.parametrize(
    ("target", "conversion"),
    [*((name, "hps") for name in OPTIONS if name != "gmp"), ("c", "crt")],
)
def test_bfv_mul(target, conversion):
    basis, t, draw = ref.primes(N, [30] * 6), 65537, random.Random(1)
    q = prod(basis)
    program = Program(EXAMPLES / "bfv_mul.he", N=N, t=t)
    ties = [c * pow(t, -1, q) % q for c in edges(draw, q)]
    k0, k1 = ([uniform(draw, q) for _ in basis] for _ in range(2))
    for a0, a1, b0, b1 in [
        [uniform(draw, q) for _ in range(4)],
        [edges(draw, q) for _ in range(4)],
        [[q // 2] * N, [q // 2 + 1] * N, [q // 2 + 1] * N, [q // 2] * N],
        [ties, ties, ONE, ONE],
    ]:
        operands = dict(a0=a0, a1=a1, b0=b0, b1=b1, k0=k0, k1=k1)
        results = program.run(
            "mul", operands, *OPTIONS[target], f"--schedule=conversion={conversion}"
        )
        assert results == list(ref.bfv_mul(a0, a1, b0, b1, k0, k1, basis, t))
        assert program.remarks == ""


def test_bfv_scaling_from_many_long_primes(source):
    """A sum of doubles would round some of these quotients the wrong way."""
    basis, t, draw = ref.primes(N, [60] * 30), 65537, random.Random(1)
    q = prod(basis)
    text = f"""export fn f(a: Ring({N}, {basis}), b: Ring({N}, {basis})) {{
      return a.ring(round_div({t} * centered(a) * centered(b), {q})) }}"""
    program = Program(source(text))
    ties = [c * pow(t, -1, q) % q for c in edges(draw, q)]
    for a in ties, edges(draw, q), uniform(draw, q):
        scaled = ref.round_div([t * c for c in ref.centered(a, q)], q)
        assert program.run("f", {"a": a, "b": ONE}) == [ref.reduce(scaled, q)]
        assert program.remarks == ""


CONVERSIONS = """
let q = primes(64, [62, 62, 17, 30, 50, 50])
let (R, Other, Wide) = (Ring(64, q), Ring(64, primes(64, [29, 45])), Ring(64, 2**400))

export fn f(a: {qualifier} R) {{
  let (c, u) = (centered(a), unsigned(a))
  return (Other(c), Other(u), Other(fast_lift(a)), Wide(c), Wide(fast_lift(a)),
          R(round_div(c, q[1] * q[3])), Other(floor_div(c, q[4] * q[5])),
          Wide(round_div(3 * u, R.modulus)), Other(round_div(c, 10**9)))
}}
"""


@pytest.mark.parametrize(
    ("target", "qualifier"), [*((name, "") for name in OPTIONS if name != "gmp"), ("c", "secret")]
)
def test_conversions_from_primes_of_mixed_lengths(source, target, qualifier):
    basis, other, wide = (
        ref.primes(N, [62, 62, 17, 30, 50, 50]),
        prod(ref.primes(N, [29, 45])),
        2**400,
    )
    q, draw = prod(basis), random.Random(2)
    program = Program(source(CONVERSIONS.format(qualifier=qualifier)))
    for a in edges(draw, q), edges(draw, q, basis[1] * basis[3], basis[4] * basis[5], 10**9):
        c, fast = ref.centered(a, q), ref.fast_lift(a, basis)
        assert program.run("f", {"a": a}, *OPTIONS[target]) == [
            *(ref.reduce(z, other) for z in (c, a, fast)),
            *(ref.reduce(z, wide) for z in (c, fast)),
            ref.reduce(ref.round_div(c, basis[1] * basis[3]), q),
            ref.reduce(ref.floor_div(c, basis[4] * basis[5]), other),
            ref.reduce(ref.round_div([3 * x for x in a], q), wide),
            ref.reduce(ref.round_div(c, 10**9), other),
        ]
        assert program.remarks == ""


PERMUTATIONS = """
let (R, Wide) = (Ring({n}, primes({n}, [30, 29])), Ring({n}, 2**70))

export fn f(a: R, b: ntt R, c: Wide, g: int, k: int) -> (R, ntt R, Wide, R, ntt R, Wide, R) {{
  return (automorphism(a, g), automorphism(b, g), automorphism(c, -1),
          shift(a, k), shift(b, 3), shift(c, k), a * k + k)
}}
"""


@all_targets
def test_permutations_and_run_time_integers(source, target):
    program, draw = Program(source(PERMUTATIONS.format(n=N))), random.Random(3)
    basis = ref.primes(N, [30, 29])
    q = prod(basis)
    a, b, c = edges(draw, q), uniform(draw, q), edges(draw, 2**70)
    operands = {"a": a, "b": to_ntt(b, basis), "c": c}
    for g, k in (5, 0), (-3, N), (2**63 - 1, -(2**63) + 7):
        assert program.run("f", operands | {"g": g, "k": k}, *OPTIONS[target]) == [
            ref.reduce(ref.automorphism(a, g), q),
            to_ntt(ref.automorphism(b, g), basis),
            ref.reduce(ref.automorphism(c, -1), 2**70),
            ref.reduce(ref.shift(a, k), q),
            to_ntt(ref.shift(b, 3), basis),
            ref.reduce(ref.shift(c, k), 2**70),
            ref.reduce([(x + one) * k for x, one in zip(a, ONE, strict=True)], q),
        ]
        assert program.remarks == ""
    with pytest.raises(AssertionError, match="even"):
        program.run("f", operands | {"g": 4, "k": 0}, *OPTIONS[target])


@pytest.mark.parametrize(("n", "target"), [(2, "c"), (2**13, "cuda"), (2**17, "c")])
def test_permutations_at_other_degrees(source, n, target):
    path = source(
        f"let R = Ring({n}, primes({n}, [30]))\n"
        "export fn f(a: R, b: ntt R, k: int) -> (R, ntt R) {\n"
        "  return (shift(automorphism(a, 12345), k), automorphism(b, -5))\n}\n"
    )
    assert "matches gmp" in hec("run", path, *OPTIONS[target], "--check").stdout


@all_targets
def test_moduli_with_no_transform(source, target):
    moduli = [3329, 2**64, 10**30, 2**64 - 59, [15, 77, 3329]]
    arguments = ", ".join(f"x{i}: [Ring({N}, {q}); 2]" for i, q in enumerate(moduli))
    sums = ", ".join(f"x{i}[0] * x{i}[1] - x{i}[1] * x{i}[1] + x{i}[0]" for i in range(len(moduli)))
    program, draw = (
        Program(source(f"export fn f({arguments}) {{ return ({sums}) }}")),
        random.Random(4),
    )
    products = [prod(q) if isinstance(q, list) else q for q in moduli]
    pairs = [[edges(draw, q), uniform(draw, q)] for q in products]
    results = program.run("f", {f"x{i}": pair for i, pair in enumerate(pairs)}, *OPTIONS[target])
    for q, (a, b), result in zip(products, pairs, results, strict=True):
        assert result == ref.reduce(ref.add(ref.mul(ref.add(a, [-x for x in b]), b), a), q)
    assert program.remarks == ""


def rows_transformed(example, **params):
    """By the export `mul`, with its keys prepared."""
    ir = hec("compile", EXAMPLES / example, "--target=avx512", "--emit=rns", *defines(**params))
    body = re.search(r"func\.func @mul.*?\n  }", ir.stdout, re.DOTALL)[0]
    transformed = sum(map(int, re.findall(r"rns\.i?ntt .*-> .*#basis_(\d+)p", body)))
    own = re.findall(r"rns\.merge .* in\((\d+), (\d+)\)", body)
    return transformed - sum(int(last) - int(first) for first, last in own)


def test_the_fewest_transforms_run():
    # c2 back, four digits on the other rows, seven rows of each half back, and 23 forth again.
    assert rows_transformed("ckks_mul.he", N=N) == 24 + 4 * 24 + 2 * 7 + 2 * 23
    assert rows_transformed("bgv_mul.he", N=N) == 6 + 3 * 6 + 2 * 3 + 2 * 5
    # Four operands and three products on 6 + 5 primes, six digits, and two sums.
    assert rows_transformed("bfv_mul.he") == 7 * 11 + 6 * 6 + 2 * 6


def test_a_secret_is_no_amount(source):
    path = source("export fn f(a: Ring(8, 17), k: secret int) {\n  return shift(a, k)\n}\n")
    done = hec("compile", path, "--emit=rns", status=1)
    assert re.search(
        r'prog\.he:2:\d+: error: the addresses here would depend on the secret "k"', done.stderr
    )
