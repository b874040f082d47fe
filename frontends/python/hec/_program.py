"""From Python functions or a .he file to a program, and from a program to loaded code."""

import inspect
import operator
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex, TypedDict

from . import _native
from ._errors import CompileError
from ._types import resolve


class Options(TypedDict, total=False):
    """The keywords of `hec.compile` and `hec.kernel`."""

    target: str
    schedule: Mapping[str, str | int | bool] | str | os.PathLike[str]
    word: int
    threads: int
    emulate: bool


DEFAULTS: Options = {
    "target": _native.targets[0],
    "schedule": {},
    "word": 64,
    "threads": 0,
    "emulate": False,
}


# By their spelling, which NumPy's truth values share.
SWITCHES = {"True": "on", "False": "off"}


class Signature(NamedTuple):
    name: str
    arguments: dict[str, Any]
    result: Any
    # In a family: its name, the name of its index, and the value of that.
    member: tuple[str, str, int] | None


@dataclass(frozen=True)
class Source:
    """A program's `poly` IR, which is the same for all options."""

    name: str
    # What to say at the top of generated files.
    origin: str
    ir: bytes = field(repr=False)
    signatures: list[Signature]
    # Those of a program over encrypted vectors, in words; else empty.
    parameters: str

    @classmethod
    def of(cls, name: str, origin: str, session: _native.Session) -> "Source":
        ir, signatures = session.finish()
        parameters = session.description.partition("\n")[0].removeprefix("parameters ")
        return cls(name, origin, ir, [Signature(*each) for each in signatures], parameters)


def read_file(path: str | os.PathLike[str], params: Mapping[str, Any]) -> Source:
    session = _native.Session()
    session.run_file(os.fsencode(path), dict(params))
    # Python refuses to print very long integers in decimal.
    shown = {n: hex(v) if isinstance(v, int) and abs(v) >> 4096 else v for n, v in params.items()}
    origin = repr(os.fspath(path)) + (f", params={shown!r}" if params else "")
    return Source.of(Path(path).stem, origin, session)


def mistake_in(function: Callable[..., Any], message: str) -> CompileError:
    code = inspect.unwrap(function).__code__
    file, line = code.co_filename, code.co_firstlineno
    return CompileError(f"{file}:{line}:1: error: {message}", file, line)


@dataclass(frozen=True)
class Definition:
    """A Python function, and the types that its annotations stand for."""

    function: Callable[..., Any]
    arguments: list[tuple[str, Any]]
    result: Any
    # The IR that it gave when it became a kernel.
    traced: bytes | None = field(default=None, repr=False)
    # As in `Signature`.
    member: tuple[str, str, int] | None = None

    @property
    def name(self) -> str:
        """That of its entry point."""
        return self.member[0] if self.member else self.function.__name__

    @classmethod
    def of(cls, function: Callable[..., Any], scope: Mapping[str, Any]) -> "Definition":
        """`scope` holds the local variables that annotations in text may name."""
        plain = inspect.unwrap(function)
        if not inspect.isfunction(getattr(plain, "__func__", plain)):
            raise TypeError(f"a kernel is made from a function, not {type(function).__name__}")
        signature, names = inspect.signature(function), {**plain.__globals__, **scope}
        arguments = []
        for name, parameter in signature.parameters.items():
            if parameter.default is not parameter.empty:
                continue
            is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if is_variadic or parameter.annotation is parameter.empty:
                remedy = "take a hec.Array(R, n)" if is_variadic else f"write '{name}: R'"
                raise mistake_in(plain, f"the argument '{name}' has no type; {remedy}")
            if name == "out":
                raise mistake_in(plain, "calls use 'out' for their results; rename that argument")
            arguments.append((name, resolve(parameter.annotation, names)))
        result = signature.return_annotation
        return cls(
            function, arguments, None if result is signature.empty else resolve(result, names)
        )

    def pinned(self) -> "Definition":
        """The same, sure to trace to what it first did: Python's variables may change meanwhile."""
        traced = trace([self]).ir
        if self.traced not in (None, traced):
            raise mistake_in(
                self.function,
                f"'{self.function.__name__}' uses a variable that has changed since it became a "
                "kernel; define the kernel again, or give that variable its old value",
            )
        return replace(self, traced=traced)

    def run(self, values: dict[str, Any]) -> Any:
        call = inspect.signature(self.function).bind_partial()
        call.arguments.update(values)
        return self.function(*call.args, **call.kwargs)


def trace(definitions: Sequence[Definition]) -> Source:
    session = _native.Session()
    for each in definitions:
        code = inspect.unwrap(each.function).__code__
        index = each.member[1:] if each.member else None
        session.trace(each.name, code, each.arguments, each.result, each.run, index)
    names = list(dict.fromkeys(each.name for each in definitions))
    return Source.of(names[0], f"[{', '.join(names)}]", session)


class Program:
    """A source with its options. It builds its code when that is first needed."""

    def __init__(self, source: Source, options: Options):
        if unknown := sorted(options.keys() - DEFAULTS.keys()):
            raise TypeError(f"unknown option {unknown[0]!r}; the options are {', '.join(DEFAULTS)}")
        self.source = source
        self.options = options = DEFAULTS | options
        threads: object = options["threads"]
        if not isinstance(threads, SupportsIndex) or not 0 <= operator.index(threads) < 2**32:
            raise ValueError(f"threads must be a count, or 0 for all, not {threads!r}")
        if options["word"] not in (32, 64):
            raise ValueError(f"word must be 32 or 64, not {options['word']!r}")
        # NumPy's numbers would show in the call that generated files name.
        options["threads"], options["word"] = operator.index(threads), int(options["word"])
        options["emulate"] = bool(options["emulate"])
        settings = options["schedule"]
        if isinstance(settings, str | os.PathLike):
            settings = _native.read_schedule(os.fsencode(settings))
        options["schedule"] = schedule = {
            name: SWITCHES.get(str(value), str(value)) for name, value in settings.items()
        }
        self.native = _native.Program(source.ir, options["target"], schedule, options["word"] == 32)
        self._loaded: _native.Loaded | None = None
        # One for each process, since a fork may copy a lock that another thread holds.
        self._locks: dict[int, threading.Lock] = {}

    def load(self) -> _native.Loaded:
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            if self._loaded is None:
                self._loaded = self.native.load(self.options["emulate"], self.options["threads"])
            return self._loaded

    def command(self) -> str:
        """The call that makes this program."""
        defaults: Mapping[str, object] = DEFAULTS
        chosen = [f"{name}={v!r}" for name, v in self.options.items() if v != defaults[name]]
        return f"hec.compile({', '.join([self.source.origin, *chosen])})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.source, self.options)
