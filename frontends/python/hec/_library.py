"""The functions and constants of .he files, for Python to call."""

import inspect
import keyword
import os
from typing import Any

from . import _native


class Library:
    """The top-level names of a .he file. Each kernel that uses it reads the file anew."""

    __module__ = "hec"

    def __init__(self, path: str):
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name == "_path" or name not in dir(self):
            raise AttributeError(f"{vars(self).get('_path')} has no {name!r}", name=name, obj=self)
        value = _native.library_member(self._path, name)
        if isinstance(value, _native.HeFunction):
            return LibraryFunction(self._path, name, value.parameters)
        return value

    def __dir__(self) -> list[str]:
        return _native.library_names(self._path)

    def __repr__(self) -> str:
        return f"<hec.Library {self._path}>"


class LibraryFunction:
    """A .he function. It is looked up at each call, since each kernel has its own builder."""

    def __init__(self, path: str, name: str, parameters: list[str]):
        self._path = path
        self.__name__ = name
        self._parameters = parameters

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return _native.library_member(self._path, self.__name__)(*arguments, **named)

    @property
    def __signature__(self) -> inspect.Signature:
        names = (name + "_" * keyword.iskeyword(name) for name in self._parameters)
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __repr__(self) -> str:
        return f"<fn {self.__name__}({', '.join(self._parameters)}) of {self._path}>"


def library(path: str | os.PathLike[str]) -> Library:
    """Opens a .he file, so that kernels can call its functions. `hec.std` has the standard ones."""
    opened = Library(os.path.abspath(path))
    dir(opened)  # Its mistakes show here, and not at the first use.
    return opened
