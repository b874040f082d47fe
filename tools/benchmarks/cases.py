"""Reads cases.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.host import HEC, run


def lengths(counts: dict[str, int]) -> list[int]:
    return [int(bits) for bits, count in counts.items() for _ in range(count)]


@dataclass
class Case:
    name: str
    operation: str
    function: str
    degree: int
    program: str
    params: dict[str, str]
    bits: dict[str, int]
    peers: list[str]
    goal: float
    special: dict[str, int] = field(default_factory=dict)
    t: int = 0
    word: int = 64
    in_place: bool = False
    seconds: float = 0.5
    rounds: int = 2
    ciphertexts: int | None = None
    level: int | None = None

    def settings(self) -> dict[str, str]:
        """The program's params."""
        values = {"bits": lengths(self.bits), "special": lengths(self.special)}
        return {
            name: text.format(N=self.degree, t=self.t, **values)
            for name, text in self.params.items()
        } | ({"level": str(self.level)} if self.level else {})

    def options(self) -> list[str]:
        """For `hec bench`."""
        return [
            *[f"-D{name}={text}" for name, text in self.settings().items()],
            *[f"--function={self.function}", f"--word={self.word}"],
            *(["--in-place"] if self.in_place else []),
        ]

    def arguments(self) -> list[object]:
        """For a peer, up to its seconds. The primes are those that `primes` gives the program."""
        own = lengths(self.bits)
        chain = own + lengths(self.special)
        command = [HEC, "primes", f"--degree={self.degree}"]
        lists = {
            bits: run(*command, f"--bits={bits}", f"--count={chain.count(bits)}").split()
            for bits in set(chain)
        }
        primes = [lists[bits].pop(0) for bits in chain]
        groups = [",".join(primes[: self.level or len(own)]), ",".join(primes[len(own) :])]
        return [self.operation, self.degree, *groups, self.t, self.word]

    def ciphertext_bytes(self) -> int:
        return 2 * self.degree * len(lengths(self.bits)) * self.word // 8


def read_cases() -> list[Case]:
    tables: dict[str, dict[str, Any]] = {}
    cases = []
    for name, table in tomllib.loads(Path(__file__).with_name("cases.toml").read_text()).items():
        tables[name] = (tables[table.pop("like")] if "like" in table else {}) | table
        values = dict(tables[name])
        operations, degrees = values.pop("operations"), values.pop("N")
        levels, changes = values.pop("levels", [None]), values.pop("except", {})
        cases += [
            Case(
                f"{name}/{function}/{degree}" + (f"/{level}" if level else ""),
                operation,
                function,
                degree,
                level=level,
                **values | changes.get(function, {}),
            )
            for degree in degrees
            for level in levels
            for operation, function in operations.items()
        ]
    return cases
