"""Random and extreme operands, as arrays of boundary words."""

import re
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hec
from hec._types import Qualified

Words = NDArray[np.unsignedinteger[Any]]
INTS = [0, 1, -1, 2, 2**31, 2**32 - 1, 2**63 - 1, -(2**63)]
# The coefficients of a polynomial repeat after so many, which keeps large degrees cheap.
PERIOD = 67


def unqualified(type: Any) -> Any:
    return unqualified(type.type) if isinstance(type, Qualified) else type


def divisors_in(source: str, export: str) -> list[int]:
    body = re.split(rf"export fn {export}\b", source)[1].partition("export fn")[0]
    found = re.findall(r"_div\(\w+, (2\*\*)?(\d+)\)", body)
    return [1 << int(text) if power else int(text) for power, text in found]


@dataclass
class Operands:
    """Those of one call. They do not depend on the other arguments, so a shrunk program keeps them.

    Round 0 is random, 1 is all q - 1, 2 is next to q / 2, and later ones mix edges with rounding
    ties of the `divisors`.
    """

    seed: int
    word: int
    round: int
    divisors: list[int]

    def make(self, name: str, type: Any) -> Any:
        type = unqualified(type)
        if isinstance(type, hec.Array):
            items = [self.make(f"{name}.{i}", type.item) for i in range(min(type.size, 5))]
            items = (items * type.size)[: type.size]
            return items if isinstance(items[0], int | list) else np.stack(items)
        random = Random(f"{self.seed} {name} {self.round}")
        if type is int:
            value = random.choice([*INTS, *[random.getrandbits(64) - 2**63] * 6])
            return value | name.startswith("g")
        # Exports share keys, but not divisors.
        values = self._coefficients(random, type, [] if name.startswith("k") else self.divisors)
        values = (values * -(-type.degree // len(values)))[: type.degree]
        words = type(values, word=self.word).numpy()
        return np.array(words)

    def _coefficients(self, random: Random, ring: hec.Ring, divisors: list[int]) -> list[int]:
        q, count = ring.modulus, min(ring.degree, PERIOD)
        # Each term of a fast lift's sum is at its largest.
        widest = -sum(q // each for each in ring.moduli)
        edges = [0, 1, -1, q // 2, q // 2 - 1, q // 2 + 1, widest]

        def tie() -> int:
            tail = prod(ring.moduli[random.randrange(len(ring.moduli)) :])
            d = random.choice([*divisors * 3, tail, 1 << random.randint(0, q.bit_length())])
            multiple = random.choice([0, 1, random.randint(0, q // d)]) * random.choice([1, -1])
            return multiple * d + random.choice([0, d // 2, d // 2]) + random.randint(-1, 1)

        match self.round:
            case 0:
                return [random.randrange(q) for _ in range(count)]
            case 1:
                return [-1]
            case 2:
                return [random.choice([q // 2, q // 2, (q - 1) // 2, widest, 0])]
        if random.random() < 0.3:
            # A product with this keeps the other factor's ties.
            return [random.choice([1, 1, -1, 0])] + [0] * (ring.degree - 1)
        return [tie() if random.random() < 0.6 else random.choice(edges) for _ in range(count)]
