"""Between slots and plaintexts."""

import functools
import math
import operator
import sys
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import std
from ._kernel import Kernel, kernel
from ._native import Encoder, Poly, Ring, Traced
from ._types import ntt, secret

_encoder = functools.lru_cache(maxsize=8)(Encoder)


def _is_power_of_two(ring: Ring) -> bool:
    return ring.modulus.bit_count() == 1


@functools.lru_cache(maxsize=64)
def _from_encoded(encoded: Ring, ring: Ring, in_ntt: bool) -> Kernel:
    def from_encoded(plaintext: Traced) -> Any:
        return std.ckks.from_encoded(ring, plaintext)

    result = ntt(ring) if in_ntt else ring
    from_encoded.__annotations__ = {"plaintext": secret(encoded), "return": result}
    return kernel(from_encoded)


@functools.lru_cache(maxsize=64)
def _to_encoded(ring: Ring, in_ntt: bool) -> Kernel:
    def to_encoded(plaintext: Traced) -> Any:
        return std.ckks.to_encoded(plaintext)

    to_encoded.__annotations__ = {"plaintext": secret(ntt(ring) if in_ntt else ring)}
    return kernel(to_encoded)


@functools.lru_cache(maxsize=64)
def _encoded_rings(ring: Ring) -> list[Ring]:
    """That of one word, which is quickest, and the widest that fits `ring`."""
    widest = ring.modulus.bit_length() - 1
    return [Ring(ring.degree, 2**bits) for bits in (min(64, widest), widest)]


def _check_type(value: object, expected: type, role: str) -> None:
    if not isinstance(value, expected):
        raise TypeError(f"{role} must be a hec.{expected.__name__}, not {type(value).__name__}")


def _check_slots(values: NDArray[Any], slots: int) -> None:
    if values.ndim != 1 or len(values) > slots:
        raise ValueError(
            f"expected a vector of at most {slots} slots, not the shape {values.shape}"
        )


def _checked_scale(scale: SupportsFloat) -> float:
    if not sys.float_info.min <= float(scale) < math.inf:
        raise ValueError(f"the scale must be positive and finite, not {scale}")
    return float(scale)


def encode(values: ArrayLike, ring: Ring, scale: SupportsFloat, *, ntt: bool = False) -> Poly:
    """The CKKS plaintext in `ring` whose first slots are `values`. It has N / 2 complex slots."""
    _check_type(ring, Ring, "the ring")
    slots = np.asarray(values, dtype=np.complex128)
    _check_slots(slots, ring.degree // 2)
    if _is_power_of_two(ring) and not ntt:
        return _encoder(ring.degree).encode(slots, ring, _checked_scale(scale))
    narrow, wide = _encoded_rings(ring)
    try:
        encoded = encode(slots, narrow, scale)
    except ValueError:
        encoded = None
    encoded = encode(slots, wide, scale) if encoded is None else encoded
    plaintext: Poly = _from_encoded(encoded.ring, ring, ntt)(encoded)
    return plaintext


def decode(plaintext: Poly, scale: SupportsFloat) -> NDArray[np.complex128]:
    """The N / 2 complex slots of a CKKS plaintext."""
    _check_type(plaintext, Poly, "the plaintext")
    ring = plaintext.ring
    encoded = plaintext if _is_power_of_two(ring) else _to_encoded(ring, plaintext.ntt)(plaintext)
    return _encoder(ring.degree).decode(encoded, _checked_scale(scale))


def encode_integers(values: ArrayLike, ring: Ring) -> Poly:
    """The BFV plaintext in Ring(N, t) whose first slots are `values` modulo t. It has N slots."""
    _check_type(ring, Ring, "the ring")
    # NumPy would make floats of a list with both large and negative integers.
    slots = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    _check_slots(slots, ring.degree)
    if slots.dtype.kind in "iu" and ring.modulus < 2**63:
        wide = np.int64 if slots.dtype.kind == "i" else np.uint64
        residues = (slots.astype(wide) % ring.modulus).astype(np.uint64)
    else:
        # The encoder refuses a ring whose residues need more than a word.
        modulus = min(ring.modulus, 2**64)
        residues = np.array([operator.index(each) % modulus for each in slots.tolist()], np.uint64)
    return _encoder(ring.degree).encode_integers(residues, ring)


def decode_integers(plaintext: Poly) -> NDArray[np.uint64]:
    """The N slots of a BFV plaintext, in [0, t)."""
    _check_type(plaintext, Poly, "the plaintext")
    return _encoder(plaintext.ring.degree).decode_integers(plaintext)
