"""The standard library, through decryption."""

from pathlib import Path

import pytest
import reference
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program
from plain_rlwe import Sampler, distance, phase, subtract, times

SCHEMES = Path(__file__).with_name("schemes")
N, LOG_Q, LOG_P = 32, 150, 40
# Far above the noise of these few operations, and far below the scale 2^LOG_P.
TOLERANCE = 2**22

ALL_TARGETS = TARGETS | {"cuda": EMULATED_CUDA}
WORDS = "fn(R, special) {{ return rlwe.word_digits(R, {}, special) }}"
LIFTED = 'fn(R, special) {{ return rlwe.hybrid_digits(R, special, lift="{}") }}'


def message(draw):
    return draw.between(-(2**LOG_P), 2**LOG_P)


def rotated(m, steps):
    return reference.automorphism(m, pow(5, steps, 2 * N))


def shared_results(x, y, divisor):
    """What the programs in schemes/ compute in all schemes. Products are divided by `divisor`."""
    linear = [reference.add(x, y), subtract(x, y)]
    product = reference.round_div(reference.mul(x, y), divisor)
    permuted = [rotated(x, -3), reference.automorphism(x, -1)]
    return [*linear, times(-1, x), *linear, product, product, *permuted]


def rns_results(x, y, divisor):
    products = reference.round_div(reference.mul(x, reference.add(x, y)), divisor)
    return [*shared_results(x, y, divisor), products, rotated(x, 1), rotated(x, -3)]


def runner(program, target, draw):
    def run(function, **given):
        results = program.run(function, draw.fill(program, function, **given), *ALL_TARGETS[target])
        assert "remark" not in program.remarks
        return results

    return run


def run_scheme(program, target, draw, x, y):
    run, s = runner(program, target, draw), draw.ternary()
    pk_a, pk_b, keys_a, keys_b = run("keygen", s=s)
    x_a, x_b, y_a, y_b = run("encrypt", m=[x, y], pk_a=pk_a, pk_b=pk_b, s=s)
    operands = {"x_a": x_a, "x_b": x_b, "y_a": y_a, "y_b": y_b, "m": y}
    (results,) = run("evaluate", **operands, keys_a=keys_a, keys_b=keys_b, s=s)
    return results


@pytest.mark.parametrize("target", TARGETS)
def test_the_heaan_example_multiplies_under_encryption(target):
    program = Program(EXAMPLES / "heaan.he", N=N, logQ=LOG_Q, logp=LOG_P, insecure="true")
    draw = Sampler(N)
    run = runner(program, target, draw)
    s, x, y, e0 = draw.ternary(), message(draw), message(draw), draw.error()
    pk_a, pk_b, evk_a, evk_b = run("keygen", s=s, e0=e0)
    assert phase(pk_a, pk_b, s, 2**LOG_Q) == e0

    (x_a, x_b), (y_a, y_b) = (run("encrypt", m=m, pk_a=pk_a, pk_b=pk_b) for m in (x, y))
    assert distance(x_b, x, 2**LOG_Q) > 2 ** (LOG_Q - 8)
    c_a, c_b = run("mul", x_a=x_a, x_b=x_b, y_a=y_a, y_b=y_b, evk_a=evk_a, evk_b=evk_b)
    (m,) = run("decrypt", c_a=c_a, c_b=c_b, s=s)
    product = reference.round_div(reference.mul(x, y), 2**LOG_P)
    assert distance(m, product, 2 ** (LOG_Q - LOG_P)) < TOLERANCE


@pytest.mark.parametrize("target", ["gmp", "c"])
def test_heaan(target):
    program, draw = Program(SCHEMES / "heaan.he", N=N, logQ=LOG_Q, logp=LOG_P), Sampler(N)
    x, y = message(draw), message(draw)
    (results,) = runner(program, target, draw)("run", m=[x, y])
    for decrypted, expected in zip(results, shared_results(x, y, 2**LOG_P), strict=True):
        assert 0 < distance(decrypted, expected, 2**LOG_Q) < TOLERANCE


@pytest.mark.parametrize(
    "target, levels, params",
    [
        ("gmp", [2, 3, 4, 5], {}),
        ("gmp", [2, 5], {"digits": "rlwe.rns_digits", "special": [50]}),
        ("gmp", [3], {"digits": LIFTED.format("unsigned")}),
        ("gmp", [3], {"digits": LIFTED.format("fast_lift")}),
        ("gmp", [2, 5], {"digits": WORDS.format(40), "special": [50]}),
        ("c", [2, 3], {"bits": [50, 40, 40]}),
        ("cuda", [2], {"bits": [50, 40], "special": [50]}),
    ],
)
def test_ckks(target, levels, params):
    program, draw = Program(SCHEMES / "ckks.he", N=N, levels=levels, **params), Sampler(N)
    moduli = program.arguments["keygen"]["u"].moduli
    x, y = message(draw), message(draw)
    # The scale after a product follows the prime that was dropped.
    expected = [m for count in levels for m in rns_results(x, y, moduli[count - 1])]
    results = run_scheme(program, target, draw, x, y)
    for decrypted, m in zip(results, [*expected, rotated(x, 1)], strict=True):
        assert 0 < distance(decrypted, m, 2**64) < 2**14


@pytest.mark.parametrize(
    "target, levels, params",
    [
        ("gmp", [1, 2, 3], {}),
        ("gmp", [2, 3], {"special": [], "t": 2}),
        ("gmp", [1, 2, 3], {"digits": "rlwe.hybrid_digits", "special": [50, 50], "t": 1000}),
        ("gmp", [1, 2, 3], {"digits": WORDS.format(10), "special": []}),
        ("c", [1, 2], {"bits": [50, 30], "digits": WORDS.format(25), "special": []}),
        ("avx512", [2], {"bits": [40, 40], "special": [40]}),
    ],
)
def test_bfv(target, levels, params):
    program, draw = Program(SCHEMES / "bfv.he", N=N, levels=levels, **params), Sampler(N)
    t = program.arguments["evaluate"]["m"].modulus
    x, y = draw.uniform(t), draw.uniform(t)
    expected = [reference.reduce(m, t) for m in rns_results(x, y, 1)]
    assert run_scheme(program, target, draw, x, y) == expected * len(levels)


DIGITS = """
import rlwe

let R = Ring(4, 2**8)
export fn digits(x: R) {
  return [Ring(4, 101)(digit) for digit in rlwe.decompose(x, rlwe.word_digits(R, 4))]
}
"""


@pytest.mark.parametrize("target", ["gmp", "c"])
def test_the_last_signed_digit_keeps_its_carry(source, target):
    (digits,) = Program(source(DIGITS)).run("digits", {"x": [43, 39, 127, 128]}, *TARGETS[target])
    assert [reference.centered(digit, 101) for digit in digits] == [[-5, 7, -1, 0], [3, 2, 8, -8]]


def slot_positions():
    exponents = [sign * pow(5, j, 2 * N) % (2 * N) for sign in (1, -1) for j in range(N // 2)]
    return [int(f"{exponent // 2:05b}"[::-1], 2) for exponent in exponents]


def rotate_and_multiply(run, s, messages):
    pk_a, pk_b = run("public_key", s=s)
    x, y = (run("encrypt", m=m, pk_a=pk_a, pk_b=pk_b) for m in messages)
    rk_a, rk_b = run("rotation_key", s=s)
    rlk_a, rlk_b = run("relinearization_key", s=s)
    x = run("rotate", x_a=x[0], x_b=x[1], rk_a=rk_a, rk_b=rk_b)
    c_a, c_b = run("mul", x_a=x[0], x_b=x[1], y_a=y[0], y_b=y[1], rlk_a=rlk_a, rlk_b=rlk_b)
    return run("decrypt", c_a=c_a, c_b=c_b, s=s)[0]


def test_the_bfv_example_rotates_and_multiplies_slots(source):
    t, positions, draw = 193, slot_positions(), Sampler(N)
    listed = f"import bfv\nrequire bfv.slot_positions({N}) == {positions}\n"
    Program(source(listed + "export fn f(a: Ring(2, 2)) { return a }"))

    program = Program(EXAMPLES / "bfv.he", N=N, bits=[47, 47], t=t, steps=3, insecure="true")
    x, y = draw.uniform(t), draw.uniform(t)
    entries = [[slots[positions.index(i)] for i in range(N)] for slots in (x, y)]
    m = rotate_and_multiply(runner(program, "gmp", draw), draw.ternary(), entries)
    turned = [c for row in (x[: N // 2], x[N // 2 :]) for c in row[3:] + row[:3]]
    assert [m[i] for i in positions] == [a * b % t for a, b in zip(turned, y, strict=True)]


def test_the_ckks_example_rotates_and_multiplies():
    program = Program(EXAMPLES / "ckks.he", N=N, bits=[50, 40, 40], steps=3, insecure="true")
    draw = Sampler(N)
    x, y = message(draw), message(draw)
    m = rotate_and_multiply(runner(program, "gmp", draw), draw.ternary(), [x, y])
    dropped = program.arguments["mul"]["x_a"].moduli[-1]
    expected = reference.round_div(reference.mul(rotated(x, 3), y), dropped)
    assert 0 < distance(m, expected, program.results["decrypt"]["m"].modulus) < 2**16
