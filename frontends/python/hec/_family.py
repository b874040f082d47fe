"""Families of kernels: one entry point that takes an index, such as a level, at run time."""

import inspect
import itertools
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, ValuesView
from dataclasses import replace
from typing import Any, Unpack

from ._kernel import Compiled, Kernel, check_keys
from ._native import most_exports
from ._program import Definition, Options, Program, trace


class Family(Compiled):
    """Kernels that share code and keys. `f(l, ...)` calls the member `f[l]`."""

    __module__ = "hec"

    def __init__(self, members: Iterable[Kernel]):
        self._members: dict[int, Kernel] = {}
        for kernel in members:
            member = kernel._program.source.signatures[kernel._index].member
            assert member
            self.__name__, self._index_name, value = member
            self._program, self._members[value] = kernel._program, kernel
        self._first = next(iter(self._members.values()))

    def __getitem__(self, index: int) -> Kernel:
        try:
            return self._members[operator.index(index)]
        except TypeError:
            given = type(index).__name__
            message = f"{self.__name__} takes the integer {self._index_name} first, not {given}"
            raise TypeError(message) from None
        except KeyError:
            choices = ", ".join(map(str, self._members))
            message = f"{self.__name__} has no {self._index_name} = {index}; it has {choices}"
            raise ValueError(message) from None

    def __iter__(self) -> Iterator[int]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def values(self) -> ValuesView[Kernel]:
        """The members, in order."""
        return self._members.values()

    def __call__(self, index: int, /, *arguments: Any, **named: Any) -> Any:
        return self[index](*arguments, **named)

    def batch(self, index: int, /, *arguments: Any, **named: Any) -> Any:
        """A batch of calls of one member."""
        return self[index].batch(*arguments, **named)

    def check(self, index: int, /, *arguments: Any, **named: Any) -> Any:
        """Calls a member, and raises AssertionError unless the `gmp` target agrees."""
        return self[index].check(*arguments, **named)

    def bind(self, /, **keys: Any) -> "Family":
        """A family that no longer takes these keys. They are prepared once for all members."""
        check_keys(self.__name__, keys, self._free_keys())
        return self._copy(self._program, keys, {})

    def with_options(self, **options: Unpack[Options]) -> "Family":
        """The same family with other options, such as `target="gmp"` for the oracle."""
        return self._copy(Program(self._program.source, self._program.options | options), {}, {})

    def _free_keys(self) -> list[str]:
        return self._first._free_keys()

    def _copy(self, program: Program, keys: dict[str, Any], shared: dict[Any, Any]) -> "Family":
        return Family(kernel._copy(program, keys, shared) for kernel in self.values())

    def __repr__(self) -> str:
        members = f"{self._index_name} in {list(self)}"
        return f"<hec.Family {self.__name__}[{members}], target={self.target!r}>"

    # Each key travels once.
    def __reduce__(self) -> tuple[Any, ...]:
        members = [Kernel(self._program, kernel._index) for kernel in self.values()]
        return Family, (members,), self._first._bound_values()

    def __setstate__(self, keys: dict[str, Any]) -> None:
        shared: dict[Any, Any] = {}
        for kernel in self.values():
            kernel.__setstate__(keys, shared)


def entry_points(kernels: Iterable[Kernel]) -> Iterator[Kernel | Family]:
    """A program's kernels, with the members of each family as one."""

    def family_of(kernel: Kernel) -> str | None:
        member = kernel._program.source.signatures[kernel._index].member
        return member[0] if member else None

    for name, group in itertools.groupby(kernels, family_of):
        members = list(group)
        yield from [Family(members)] if name else members


def family(
    values: Iterable[int], /, **options: Unpack[Options]
) -> Callable[[Callable[[int], Callable[..., Any]]], Family]:
    """Makes a `Family` of a function that takes each of `values`, and returns that member's
    annotated function. The options are those of `hec.compile`."""
    indices = [operator.index(value) for value in itertools.islice(values, most_exports + 1)]
    if len(indices) > most_exports:
        raise ValueError(f"a family has at most {most_exports} members")
    if not indices:
        raise ValueError("a family needs at least one member")

    def decorate(make: Callable[[int], Callable[..., Any]]) -> Family:
        scope, definitions = sys._getframe(1).f_locals, []
        name = next(iter(inspect.signature(make).parameters), "index")
        for index in indices:
            definition = Definition.of(make(index), {**scope, name: index})
            definitions.append(replace(definition, member=(make.__name__, name, index)).pinned())
        program = Program(trace(definitions), options)
        return Family(Kernel(program, number, each) for number, each in enumerate(definitions))

    return decorate
