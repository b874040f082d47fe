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
from ._application import Application, Keys, application, load
from ._encoding import decode, decode_integers, encode, encode_integers
from ._errors import BuildError, CallError, CompileError, DataError, Error, FallbackWarning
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
from ._native import (
    Ciphertext,
    EvaluationKeys,
    Poly,
    PublicKey,
    Ring,
    Sampler,
    SecretKey,
    Traced,
    targets,
)
from ._records import Record
from ._types import Array, key, ntt, secret
from ._vectors import BFV, CKKS, HEAAN, matvec, polynomial, rotate, sized, sum_slots

__version__ = _native.version

__all__ = [
    "BFV",
    "CKKS",
    "HEAAN",
    "Application",
    "Array",
    "BuildError",
    "CallError",
    "Ciphertext",
    "CompileError",
    "DataError",
    "Error",
    "EvaluationKeys",
    "FallbackWarning",
    "Family",
    "Kernel",
    "Keys",
    "Library",
    "Module",
    "Poly",
    "PublicKey",
    "Record",
    "Ring",
    "Sampler",
    "SecretKey",
    "Traced",
    "application",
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
    "load",
    "map",
    "matvec",
    "ntt",
    "poly",
    "polynomial",
    "primes",
    "rotate",
    "round_div",
    "secret",
    "shift",
    "sized",
    "std",
    "sum_slots",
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
