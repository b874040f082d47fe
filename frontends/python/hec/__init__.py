"""Compiles homomorphic-encryption kernels, written in Python or in .he files, and calls them.

>>> R = hec.Ring(4096, hec.primes(4096, [30] * 6))
>>> @hec.kernel
... def square(a: R):
...     return a * a
>>> square(R(3)).tolist()[0]
9
"""

import functools
from collections.abc import Callable
from typing import Any

from . import _native, std
from ._encoding import decode, decode_integers, encode, encode_integers
from ._errors import BuildError, CallError, CompileError, Error, FallbackWarning
from ._family import Family, family
from ._kernel import Kernel, kernel
from ._language import (
    automorphism,
    bound,
    centered,
    fast_lift,
    floor_div,
    fold,
    map,
    poly,
    primes,
    round_div,
    shift,
    unsigned,
)
from ._library import Library, library
from ._module import Module, compile
from ._native import Poly, Ring, Sampler, Traced, targets
from ._records import Record
from ._types import Array, key, ntt, secret

__version__ = _native.version

__all__ = [
    "Array",
    "BuildError",
    "CallError",
    "CompileError",
    "Error",
    "FallbackWarning",
    "Family",
    "Kernel",
    "Library",
    "Module",
    "Poly",
    "Record",
    "Ring",
    "Sampler",
    "Traced",
    "automorphism",
    "bound",
    "centered",
    "compile",
    "decode",
    "decode_integers",
    "encode",
    "encode_integers",
    "family",
    "fast_lift",
    "floor_div",
    "fold",
    "kernel",
    "key",
    "library",
    "map",
    "ntt",
    "poly",
    "primes",
    "round_div",
    "secret",
    "shift",
    "std",
    "targets",
    "unsigned",
]


def __getattr__(name: str) -> Callable[..., Any]:
    """The language's other functions, such as `product`, `gcd` and `inverse_mod`."""
    if name not in _native.builtin_names():
        raise AttributeError(f"module 'hec' has no attribute {name!r}")
    return functools.partial(_native.call_builtin, name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_native.builtin_names()})
