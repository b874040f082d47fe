"""Modules of kernels, and the function that makes them."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Unpack

from ._family import Family, entry_points
from ._kernel import Compiled, Kernel, define
from ._program import Definition, Options, Program, mistake_in, read_file, trace


class Module(Compiled):
    """The kernels of one program, which share tables and keys. Each is an attribute and an item."""

    __module__ = "hec"

    def __init__(self, program: Program, kernels: Iterable[Kernel | Family]):
        self._program = program
        self._kernels = {kernel.__name__: kernel for kernel in kernels}
        # An export wins over a method of its name, which stays reachable as `hec.Module.name`.
        vars(self).update({n: k for n, k in self._kernels.items() if not n.startswith("_")})

    def bind(self, /, **keys: Any) -> "Module":
        """Binds each key in all kernels that take it. It is prepared once for them all."""
        for name in keys.keys() - {name for kernel in self for name in kernel._free_keys()}:
            raise TypeError(f"no kernel of {self._program.source.name} has a key {name!r} to bind")
        return self._copy(self._program, keys)

    def with_options(self, **options: Unpack[Options]) -> "Module":
        """The same module with other options, such as `target="gmp"` for the oracle."""
        return self._copy(Program(self._program.source, self._program.options | options), {})

    def _copy(self, program: Program, keys: dict[str, Any]) -> "Module":
        shared: dict[Any, Any] = {}
        kernels: list[Kernel | Family] = []
        for kernel in self:
            own = {name: keys[name] for name in kernel._free_keys() if name in keys}
            kernels.append(kernel._copy(program, own, shared))
        return Module(program, kernels)

    def __getitem__(self, name: str) -> Any:
        return self._kernels[name]

    def __getattr__(self, name: str) -> Any:
        exports = ", ".join(vars(self).get("_kernels", ()))
        raise AttributeError(f"this module has no export {name!r}; it has {exports}")

    def __iter__(self) -> Iterator[Kernel | Family]:
        return iter(self._kernels.values())

    def __repr__(self) -> str:
        name, target = self._program.source.name, self._program.options["target"]
        return f"<hec.Module {name} with {', '.join(self._kernels)}, target={target!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self._program, list(self))


def _define_all(
    functions: Iterable[Callable[..., Any]], scope: Mapping[str, Any]
) -> list[Definition]:
    definitions: list[Definition] = []
    for function in functions:
        members = function.values() if isinstance(function, Family) else [function]
        own = [define(member, scope).pinned() for member in members]
        if any(each.name == own[0].name for each in definitions):
            message = f"there is already an export named '{own[0].name}'; rename one"
            raise mistake_in(own[0].function, message)
        definitions += own
    return definitions


def compile(
    program: str | os.PathLike[str] | Iterable[Callable[..., Any]],
    *,
    params: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Module:
    """Compiles the exports of a .he file, or a list of functions, kernels and families, together.

    `params` replaces a file's `param`s; a string is an expression, as after `-D`. The options are:

    target: one of `hec.targets`.
    schedule: such as `{"radix": 8, "fuse": False}`, or the path of a file from `hec tune`.
        No schedule changes a result.
    word: 32 gives rows of uint32 to each ring whose moduli all fit.
    threads: for each call. 0 takes HEC_NUM_THREADS, or else all CPUs.
    emulate: runs vector or `cuda` code on any CPU, slowly.

    Mistakes in the program raise here. The C compiler runs at the first call, or at `load()`.
    """
    definitions: list[Definition] = []
    if isinstance(program, str | os.PathLike):
        source = read_file(program, params or {})
    elif params:
        raise TypeError("params are for .he files; a Python function uses Python's variables")
    else:
        scope = sys._getframe(1).f_locals
        functions = [program] if callable(program) else program
        definitions = _define_all(functions, scope)
        if not definitions:
            raise ValueError("there is no function to compile")
        source = trace(definitions)
    made = Program(source, options)
    kernels = [
        Kernel(made, index, definitions[index] if definitions else None)
        for index in range(len(source.signatures))
    ]
    return Module(made, entry_points(kernels))
