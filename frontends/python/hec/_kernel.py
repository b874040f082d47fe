"""Kernels, and the decorator that makes them."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, Unpack, overload

from . import _native
from ._program import Definition, Options, Program, trace
from ._types import check_rings, has_key, holds_traced, items_of, spell

Stage = Literal["poly", "rns", "kernel", "loops"]


class Compiled:
    """What kernels, families and modules all offer. Each is about the whole program."""

    _program: Program

    @property
    def target(self) -> str:
        """The target that it was compiled for."""
        return self._program.options["target"]

    def ir(self, stage: Stage = "poly") -> str:
        """The IR at a stage: poly, rns, kernel or loops."""
        return self._program.native.ir(stage)

    def source(self) -> str:
        """The generated source, of the target's fastest path."""
        return self._program.native.source()

    def write(self, folder: str | os.PathLike[str], name: str | None = None) -> Path:
        """Writes the folder that `hec compile` would. `name` begins its C names and file names."""
        stem = os.fsencode(name or self._program.source.name)
        self._program.native.write(os.fsencode(folder), stem, os.fsencode(self._program.command()))
        return Path(folder)

    def load(self) -> Self:
        """Builds the code and its tables now, which the first call would do otherwise."""
        self._program.load()
        return self

    @property
    def was_cached(self) -> bool:
        """Whether the code came from the cache. It is loaded to find out."""
        return self._program.load().was_cached


def check_keys(owner: str, keys: Mapping[str, Any], free: list[str]) -> None:
    for name in keys.keys() - set(free):
        choices = ", ".join(free) or "none; declare one as hec.key(R)"
        raise TypeError(f"{owner} has no key {name!r} to bind; it has {choices}")


class Kernel(_native.Function, Compiled):
    """A compiled function. Call it with its arguments, and `out=` for where the results go.

    A ring element is a `hec.Poly`, a list of coefficients, or an array of boundary words. Calls
    release the GIL, and any number of threads may make them at once.
    """

    __module__ = "hec"

    def __init__(self, program: Program, index: int, definition: Definition | None = None):
        self._program, self._index, self._definition = program, index, definition
        name, self._arguments, self._result, _ = program.source.signatures[index]
        super().__init__(program.load, index, name, self._arguments, self._result)
        self._bound: frozenset[str] = frozenset()
        self.__name__ = name
        if definition:
            self.__doc__ = definition.function.__doc__

    def bind(self, /, **keys: Any) -> "Kernel":
        """A kernel that no longer takes these `key` arguments. They are copied and prepared now."""
        check_keys(self.__name__, keys, self._free_keys())
        return self._copy(self._program, keys, {})

    def with_options(self, **options: Unpack[Options]) -> "Kernel":
        """The same kernel with other options, such as `target="gmp"` for the oracle."""
        return self._copy(Program(self._program.source, self._program.options | options), {}, {})

    def check(self, /, *arguments: Any, **named: Any) -> Any:
        """Calls it, and raises AssertionError unless the `gmp` target gives the same result."""
        # The oracle goes first, since `out` may overwrite an argument.
        expected = self.with_options(target="gmp")(*arguments, **{**named, "out": None})
        result = self(*arguments, **named)
        pairs = zip(items_of(result, self._result), items_of(expected, self._result), strict=True)
        for (path, got, _), (_, wanted, _) in pairs:
            if wanted.ring(got, ntt=wanted.ntt) != wanted:
                raise AssertionError(f"{self.__name__}: result{path} differs from that of gmp")
        return result

    def _free_keys(self) -> list[str]:
        return [n for n, type in self._arguments.items() if has_key(type) and n not in self._bound]

    def _copy(self, program: Program, keys: dict[str, Any], shared: dict[Any, Any]) -> "Kernel":
        copy = Kernel(program, self._index, self._definition)
        copy.__setstate__(self._bound_values() | keys, shared)
        return copy

    def _inline(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        """A call while another kernel is traced. With traced arguments, it joins that kernel."""
        if not holds_traced([*arguments, *named.values()]):
            return NotImplemented
        if self._definition is None or self._bound:
            raise TypeError(
                f"{self.__name__} is compiled code, which another kernel cannot call; call the "
                "Python function itself, or open a .he file with hec.library"
            )
        definition = self._definition.pinned()
        given = inspect.signature(definition.function).bind(*arguments, **named).arguments
        for name, type in definition.arguments:
            check_rings(given[name], type, f"{self.__name__}: {name}")
        return definition.function(*arguments, **named)

    @property
    def __signature__(self) -> inspect.Signature:
        parameters = [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=type)
            for name, type in self._arguments.items()
            if name not in self._bound
        ]
        return inspect.Signature(parameters, return_annotation=self._result)

    def __repr__(self) -> str:
        arguments = (
            f"{name}=<bound>" if name in self._bound else f"{name}: {spell(type)}"
            for name, type in self._arguments.items()
        )
        call = f"{self.__name__}({', '.join(arguments)})"
        return f"<hec.Kernel {call} -> {spell(self._result)}, target={self.target!r}>"

    # The IR travels, and not the Python function, so the other side needs none of its code.
    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self._program, self._index), self._bound_values()

    def __setstate__(self, keys: dict[str, Any], shared: dict[Any, Any] | None = None) -> None:
        if keys:
            self._bind(keys, {} if shared is None else shared)
            self._bound = frozenset(keys)


def define(function: Callable[..., Any], scope: Mapping[str, Any]) -> Definition:
    if not isinstance(function, Kernel):
        return Definition.of(function, scope)
    if function._definition is None:
        raise TypeError(f"{function.__name__} has no Python function to trace")
    if function._bound:
        raise TypeError(f"{function.__name__} has bound keys, which would be lost; bind afterwards")
    return function._definition


@overload
def kernel(function: Callable[..., Any], /, **options: Unpack[Options]) -> Kernel: ...
@overload
def kernel(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
    """Traces a Python function into a `Kernel`. The options are those of `hec.compile`.

    The function runs once, now, on `hec.Traced` values. Each argument is annotated with its type: a
    ring, `int`, `hec.Array(T, n)`, a tuple or record of types, or one of those in `hec.ntt`,
    `hec.key` or `hec.secret`. An argument with a default is a compile-time constant.
    """
    if function is None:
        return functools.partial(kernel, **options)
    definition = define(function, sys._getframe(1).f_locals)
    source = trace([definition])
    return Kernel(Program(source, options), 0, replace(definition, traced=source.ir))
