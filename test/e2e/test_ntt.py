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
    """Both directions of each (N, bits, cyclic) in one call, with a root that is not the default."""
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
