"""Ring-LWE in plain integers, for tests that decrypt."""

import random
from math import prod

import reference


class Sampler(random.Random):
    def __init__(self, degree, seed=1):
        super().__init__(seed)
        self.degree = degree

    def between(self, low, high):
        return [self.randint(low, high) for _ in range(self.degree)]

    def ternary(self):
        return self.between(-1, 1)

    def error(self):
        return [round(self.gauss(0, 3.19)) for _ in range(self.degree)]

    def uniform(self, modulus):
        return self.between(0, modulus - 1)

    def fill(self, program, function, **given):
        """Operands by their types: errors modulo 256, and uniform elements of other rings."""

        def one(type_):
            return self.error() if type_.modulus == 256 else self.uniform(type_.modulus)

        return given | {
            name: [one(type_) for _ in range(type_.count)] if type_.count else one(type_)
            for name, type_ in program.arguments[function].items()
            if name not in given
        }

    def encrypt(self, message, s, modulus, error_factor=1):
        """(a, b) with the phase message + error_factor * error."""
        a = self.uniform(modulus)
        masked = subtract(message, reference.mul(a, s))
        return a, reference.reduce(
            reference.add(masked, times(error_factor, self.error())), modulus
        )


def times(factor, z):
    return [factor * c for c in z]


def subtract(x, y):
    return reference.add(x, times(-1, y))


def phase(a, b, s, modulus):
    return reference.centered(reference.add(reference.mul(a, s), b), modulus)


def distance(x, y, modulus):
    return max(map(abs, reference.centered(subtract(x, y), modulus)))


def to_ntt(a, moduli):
    """The entries of a's NTT, each combined over the basis."""
    rows = [reference.ntt(a, p, reference.smallest_root(len(a), p)) for p in moduli]
    return combine(rows, moduli)


def from_ntt(entries, moduli):
    n, rows = len(entries), []
    for p in moduli:
        points = reference.ntt([0, 1] + [0] * (n - 2), p, reference.smallest_root(n, p))
        terms, inverses, row = (
            [e * pow(n, -1, p) for e in entries],
            [pow(x, -1, p) for x in points],
            [],
        )
        for _ in range(n):
            row.append(sum(terms))
            terms = [term * inverse % p for term, inverse in zip(terms, inverses, strict=True)]
        rows.append(row)
    return combine(rows, moduli)


def idempotent(factor, modulus):
    """1 modulo the factor, and 0 modulo the rest."""
    return modulus // factor * pow(modulus // factor, -1, factor)


def combine(rows, moduli):
    q = prod(moduli)
    terms = [times(idempotent(p, q), row) for p, row in zip(moduli, rows, strict=True)]
    return reference.reduce(reference.add(*terms), q)
