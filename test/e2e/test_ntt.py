"""The NTT's algorithms, reductions and scalings, and cyclic rings, against plain integers."""

import random
from math import isqrt

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program, defines, hec

OPTIONS = TARGETS | {"cuda": EMULATED_CUDA}


def schedule(text):
    return [f"--schedule={choice}" for choice in text.split()]


def prime_below(limit, order):
    return next(p for p in range((limit - 2) // order * order + 1, 2, -order) if ref.is_prime(p))


def lazy_prime(bits, order):
    """The largest that a lazy Barrett butterfly can take, which is the hardest."""
    return prime_below(isqrt(2 ** (2 * bits - 1)) + 1, order)


def cyclic_ntt(a, p, omega):
    """Entry i is a(omega^bitreverse(i)): those of X^(N/2) - 1, and then those of X^(N/2) + 1."""
    if len(a) == 1:
        return [a[0] % p]
    pairs = list(zip(a[: len(a) // 2], a[len(a) // 2 :], strict=True))
    sums, differences = [x + y for x, y in pairs], [x - y for x, y in pairs]
    return cyclic_ntt(sums, p, omega * omega % p) + ref.ntt(differences, p, omega)


def check_transforms(source, rings, *options):
    """Both directions of each (N, bits, cyclic) in one call, with a root of the caller's."""
    draw = random.Random(1)
    parameters, results, operands, expected = [], [], {}, []
    for i, (n, bits, cyclic) in enumerate(rings):
        order = n if cyclic else 2 * n
        p = lazy_prime(bits, order)
        root = next(
            r for g in range(2, p) if pow(r := pow(g, p // order, p), order // 2, p) == p - 1
        )
        ring = f"Ring({n}, {p}, roots=[{root}], cyclic={str(cyclic).lower()})"
        parameters += [f"a{i}: {ring}", f"b{i}: ntt {ring}"]
        results += [f"ntt {ring}", ring]
        # The first half has the largest words, which press on the bounds.
        a = [p - 1] * (n // 2) + [draw.randrange(p) for _ in range(n // 2)]
        entries = (cyclic_ntt if cyclic else ref.ntt)(a, p, root)
        operands |= {f"a{i}": a, f"b{i}": entries}
        expected += [entries, a]
    path = source(
        f"export fn both({', '.join(parameters)}) -> ({', '.join(results)}) {{\n"
        f"  return ({', '.join(operands)})\n}}\n"
    )
    assert Program(path).run("both", operands, *options) == expected


# Each target meets every algorithm, reduction, butterfly and scaling, in other company each time.
ALGORITHMS = ["merged", "dit", "dif", "flat", "pease", "pease_nc", "stockham", "six_step"]
REDUCTIONS = ["barrett", "dhem_quisquater", "better_barrett", "montgomery", "shoup", "builtin"]
BUTTERFLIES = ["lazy", "eager", "delayed"]
SCALINGS = ["folded", "final", "butterfly", "twiddle"]
RADICES = ["4", "2x4", "4x2"]
RINGS = {
    "c": [(2, 4, True), (2, 60, False), (32, 60, False), (16, 30, True)],
    "avx512": [(128, 46, False)],
    "cuda": [(256, 28, False)],
}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("target", RINGS)
def test_algorithms(source, target, algorithm):
    i, turn = ALGORITHMS.index(algorithm), list(RINGS).index(target)
    choices = (
        f"ntt={algorithm} reduction={REDUCTIONS[(i + 2 * turn) % 6]} radix={RADICES[turn]}"
        f" butterfly={BUTTERFLIES[(i // 2 + turn) % 3]} scaling={SCALINGS[(i + turn) % 4]}"
    )
    check_transforms(source, RINGS[target], *OPTIONS[target], *schedule(choices))


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:])
def test_algorithms_on_doubles(source, algorithm):
    check_transforms(
        source, [(128, 50, False)], *OPTIONS["avx2"], *schedule(f"ntt={algorithm} radix=2")
    )


@pytest.mark.parametrize(
    ("target", "n", "choices"),
    [
        ("c", 256, "ntt=six_step reduction=barrett butterfly=lazy scaling=twiddle"),
        ("c", 64, "ntt=pease reduction=better_barrett butterfly=lazy delay_modulo=off"),
        ("c", 64, "ntt=dif reduction=montgomery butterfly=eager scaling=butterfly"),
        ("cuda", 64, "ntt=stockham reduction=dhem_quisquater radix=4"),
    ],
)
def test_no_choice_changes_a_product(target, n, choices):
    program = [EXAMPLES / "heaan_mul.he", *defines(N=n, logQ=100)]
    assert (
        "matches gmp"
        in hec("run", *program, *OPTIONS[target], "--check", *schedule(choices)).stdout
    )


def cyclic_product(a, b):
    n = len(a)
    return [sum(a[j] * b[(i - j) % n] for j in range(n)) for i in range(n)]


@pytest.mark.parametrize("target", ["c", "avx512", "gmp"])
def test_cyclic_rings(source, target):
    # 193 is 1 modulo N but not 2N, and 2^40 has no NTT.
    path = source("""
let R = Ring(64, [193, 257], cyclic=true)
let (Part, Wide) = (Ring(64, 193, cyclic=true), Ring(64, 2**40, cyclic=true))
export fn f(a: R, b: R, c: ntt Part, w: Wide) -> (R, ntt Part, Wide) {
  return (a * b - 3, Part(a) * c, w * w + w)
}
""")
    draw = random.Random(2)
    a, b, c, w = (
        [draw.randrange(q) for _ in range(64)] for q in (193 * 257, 193 * 257, 193, 2**40)
    )
    omega = ref.smallest_root(32, 193)
    program = Program(path)
    operands = {"a": a, "b": b, "c": cyclic_ntt(c, 193, omega), "w": w}
    assert program.run("f", operands, *OPTIONS[target]) == [
        ref.reduce(ref.add(cyclic_product(a, b), [-3] + [0] * 63), 193 * 257),
        cyclic_ntt(cyclic_product(a, c), 193, omega),
        ref.reduce(ref.add(cyclic_product(w, w), w), 2**40),
    ]
    assert ("a cyclic product without NTT primes" in program.remarks) == (target != "gmp")
