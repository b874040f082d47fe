"""The calls that a module is tested with, and how they run in this process."""

import inspect
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

import hec

from .operands import Operands, Words, divisors_in

ROUNDS = 5


class Mismatch(Exception):
    pass


@dataclass
class Call:
    export: str
    # The index, in a family.
    member: int | None
    round: int
    operands: dict[str, Any]
    expected: list[Words]

    def compare(self, results: list[Words], how: str = "") -> None:
        for index, (got, wanted) in enumerate(zip(results, self.expected, strict=True)):
            if not np.array_equal(got, wanted):
                place = tuple(np.argwhere(got != wanted)[0].tolist())
                raise Mismatch(
                    f"a result differs from gmp's{how}\n{self.export}, round {self.round}, result "
                    f"{index} at {place}: {got[place]}, not {wanted[place]}"
                )


def words_of(value: Any) -> Words:
    if isinstance(value, hec.Poly):
        return value.to("cpu").numpy()
    return value if isinstance(value, np.ndarray) else np.stack([words_of(item) for item in value])


def members_of(export: hec.Kernel | hec.Family) -> dict[int | None, hec.Kernel]:
    if isinstance(export, hec.Family):
        return {index: export[index] for index in export}
    return {None: export}


def calls_of(oracle: hec.Module, source: str, seed: int, word: int) -> Iterator[Call]:
    for export in oracle:
        # After a crash, the last such line names the export.
        print(f"calling {export.__name__}", file=sys.stderr, flush=True)
        divisors = divisors_in(source, export.__name__)
        for member, kernel in members_of(export).items():
            parameters = inspect.signature(kernel).parameters
            for round in range(ROUNDS):
                make = Operands(seed, word, round, divisors).make
                operands = {name: make(name, each.annotation) for name, each in parameters.items()}
                expected = [words_of(result) for result in kernel(**operands)]
                yield Call(export.__name__, member, round, operands, expected)


def run_here(module: hec.Module, call: Call) -> None:
    kernel = members_of(module[call.export])[call.member]
    results = kernel(**call.operands)
    call.compare([words_of(result) for result in results])
    if module.target == "cuda":
        operands, out = _overlaid_on_device(kernel, call, results)
    else:
        operands, out = _overlaid(call)
    if any(each is not None for each in out):
        results = kernel(**operands, out=tuple(out))
        call.compare([words_of(result) for result in results], " where it lies over an operand")


def _arrays_of(call: Call) -> list[str]:
    """The operands that a result may overwrite, in an order that depends on the round."""
    names = [n for n, x in call.operands.items() if isinstance(x, np.ndarray) and n[0] != "k"]
    return Random(call.round).sample(names, len(names))


def _overlaid(call: Call) -> tuple[dict[str, Any], list[Any]]:
    """Each result takes an operand of its size, whatever the ring."""
    operands, free = dict(call.operands), _arrays_of(call)
    out: list[Any] = [None] * len(call.expected)
    for index, result in enumerate(call.expected):
        if name := next((each for each in free if operands[each].nbytes == result.nbytes), None):
            free.remove(name)
            operands[name] = operands[name].copy()
            out[index] = operands[name].view(result.dtype).reshape(result.shape)
    return operands, out


def _overlaid_on_device(
    kernel: hec.Kernel, call: Call, results: list[Any]
) -> tuple[dict[str, Any], list[Any]]:
    """Arrays would be copied apart, so each element takes an operand of its own type."""
    operands, free = dict(call.operands), _arrays_of(call)
    types = {name: each.annotation for name, each in inspect.signature(kernel).parameters.items()}
    out: list[Any] = [None] * len(results)
    for index, result in enumerate(results):
        if not isinstance(result, hec.Poly):
            continue
        type = hec.ntt(result.ring) if result.ntt else result.ring
        if name := next((each for each in free if types[each] == type), None):
            free.remove(name)
            value = result.ring(operands[name], ntt=result.ntt, word=result.word)
            operands[name] = out[index] = value.to("cuda")
    return operands, out
