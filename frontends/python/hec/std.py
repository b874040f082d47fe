"""The standard library of .he files, as in `from hec.std import heaan, rlwe`."""

from ._library import Library
from ._native import standard_library as _files


def __getattr__(name: str) -> Library:
    if name not in _files:
        raise AttributeError(f"hec's standard library has no {name!r}; it has {', '.join(_files)}")
    return Library(_files[name])


def __dir__() -> list[str]:
    return list(_files)
