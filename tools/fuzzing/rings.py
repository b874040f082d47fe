"""The rings of one module, with moduli at the edges of the multipliers and limbs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count
from math import gcd
from random import Random

from .settings import Settings
from .syntax import Ring

# A multiplier of w bits serves moduli up to 2^w / h, in classes of headroom h.
EDGES = [(1 << w) // h for w in (32, 52, 64) for h in (4, 4, 4, 8, 16, 32, 41, 64)]
LIMB_BITS = (26, 30, 32, 50, 52, 60, 64)


@cache
def is_prime(n: int) -> bool:
    """Miller and Rabin's test, with bases that make it exact below 2^64."""
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
    if n < 2 or any(n % base == 0 for base in bases):
        return n in bases
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    powers = (pow(base, n >> twos, n) for base in bases)
    return all(x == 1 or any(pow(x, 1 << k, n) == n - 1 for k in range(twos)) for x in powers)


class Rings:
    def __init__(self, random: Random, settings: Settings, degree: int):
        self.random, self.settings, self.degree = random, settings, degree
        self.falls_back = settings.has_fallback and random.random() < 0.15
        places = [self._place() for _ in range(random.choice([1, 1, 2, 2, 3]))]
        length = random.choice([2, 3, 3, 4, 4, 5, 6, 9] * 3 + [18, 35] * (degree <= 256))
        chain: list[int] = []
        while len(chain) < length:
            chain.append(self._prime(*random.choice(places), chain))
        self.chain = Ring("N", tuple(chain), own_roots=random.random() < 0.1)

        kinds = random.choice(["bases", "bases", "powers", "mixed", "mixed"])
        if settings.schedule.get("chunks", "off") != "off":
            kinds = "powers"
        self.all = [] if kinds == "powers" else [self.chain, self.part_of(self.chain)]
        makers: dict[str, list[Callable[[], Ring]]] = {
            "bases": [lambda: self.part_of(self.chain)],
            "powers": [self._power_of_two],
            "mixed": [self._power_of_two, self._plain, self._plain, self._basis, self._cyclic],
        }
        self.all += [random.choice(makers[kinds])() for _ in range(3)]
        if settings.target != "hls" and random.random() < 0.1:
            self.all.append(replace(random.choice(self.all), degree="M"))

    def has_ntt(self, ring: Ring) -> bool:
        order = self.degree * (1 if ring.cyclic else 2)
        most = 1 << (64 if self.falls_back else 62)
        return all(q < most and q % order == 1 and is_prime(q) for q in ring.moduli)

    def part_of(self, ring: Ring) -> Ring:
        size = self.random.randint(1, max(len(ring.moduli) - 1, 1))
        first = self.random.choice([0, self.random.randint(0, len(ring.moduli) - size)])
        if self.random.random() < 0.15:
            return replace(ring, moduli=tuple(self.random.sample(ring.moduli, size)))
        return replace(ring, moduli=ring.moduli[first : first + size])

    def width(self) -> int:
        """A number of bits, often next to a whole number of limbs."""
        random = self.random
        limbs = random.choice([1, 1, 2, 2, 3, 4, 6, 10] + [24] * (self.degree <= 256))
        near = limbs * random.choice(LIMB_BITS) + random.choice([-1, 0, 0, 1])
        return random.choice([near, near, random.randint(1, near)])

    def _place(self) -> tuple[int, int]:
        """Where primes are sought from, and in which direction."""
        random = self.random
        bits = random.randint(8, 62)
        start = random.choice([*EDGES, *[1 << bits, random.getrandbits(bits), 0] * 4])
        return (start, -1) if start >= 1 << 62 else (start, random.choice([-1, -1, 1]))

    def _prime(self, start: int, direction: int, taken: list[int]) -> int:
        step = 2 * self.degree
        if not self.settings.transforms_with(start + direction * step):
            start, direction = 1 << min(start.bit_length() - 2, 59), 1
        first = start // step * step + 1 + direction * step
        for candidate in count(first, direction * step):
            if candidate < step:
                return self._prime(0, 1, taken)
            suits = candidate not in taken and self.settings.transforms_with(candidate)
            if suits and is_prime(candidate):
                return candidate
        raise AssertionError("the primes do not end")

    def _power_of_two(self) -> Ring:
        return Ring("N", (1 << self.width(),))

    def _plain(self) -> Ring:
        """One modulus of any form."""
        random, bits = self.random, self.width()
        choices = [
            random.choice([2, 3, 4, 257, 65537, (1 << 62) - 1, (1 << 62) + 1, (1 << 64) - 59]),
            (1 << bits) + 1,
            (2 << bits) - 1,
            random.getrandbits(bits) + 2,
            random.getrandbits(bits) * 2 + 3 << random.randint(1, 70),
            self.part_of(self.chain).modulus,
        ]
        return Ring("N", (random.choice(choices),))

    def _basis(self) -> Ring:
        """NTT primes beside other moduli."""
        random = self.random
        moduli = list(self.part_of(self.chain).moduli[: random.randint(0, 3)])
        others = [3, 15, max(self._place()[0] - 1, 3) | 1, random.getrandbits(62) | 1]
        if self.falls_back:
            others += [2, 1 << 32, 1 << 64, (1 << 64) - 1, self._prime(1 << 64, -1, [])]
        for other in random.sample(others, random.randint(1, 3)):
            if all(gcd(other, q) == 1 for q in moduli):
                moduli.insert(random.randint(0, len(moduli)), other)
        return Ring("N", tuple(moduli))

    def _cyclic(self) -> Ring:
        if self.settings.target == "hls" and self.random.random() < 0.9:
            # One design cannot have both kinds of transform.
            return self._plain()
        ring = self._plain() if self.falls_back else self.part_of(self.chain)
        return replace(ring, cyclic=True)
