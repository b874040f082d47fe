"""The types of encrypted vectors, and the functions of them. The standard library has the rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import std
from ._native import Traced


def CKKS(
    depth: int,
    slots: int,
    precision: int = 20,
    max_value: float = 1000,
    degree: int = 0,
    bits: Sequence[int] = (),
    special: Sequence[int] = (),
) -> Any:
    """The type of a vector of `slots` reals, for `depth` multiplications in a row.

    An operation's error is below 2^-precision. Inputs and results are at most `max_value` in
    magnitude. The rest overrides hec's choice of the degree and of the primes' lengths.
    """
    return std.encrypted.CKKS(depth, slots, precision, max_value, degree, [*bits], [*special])


def HEAAN(
    depth: int, slots: int, precision: int = 20, max_value: float = 1000, degree: int = 0
) -> Any:
    """The same as `CKKS`, with power-of-two moduli."""
    return std.encrypted.HEAAN(depth, slots, precision, max_value, degree)


def BFV(
    depth: int,
    slots: int,
    precision: int = 20,
    modulus: int = 0,
    degree: int = 0,
    bits: Sequence[int] = (),
    special: Sequence[int] = (),
) -> Any:
    """The type of a vector of `slots` integers, which are exact up to 2^precision in magnitude.

    Arithmetic is modulo a prime above twice that, or else modulo `modulus`.
    """
    return std.encrypted.BFV(depth, slots, precision, modulus, degree, [*bits], [*special])


def sized(type: Any, size: int) -> Any:
    """The type of a shorter vector under the same keys."""
    return std.encrypted.sized(type, size)


def rotate(x: Traced, steps: int) -> Any:
    """`np.roll(x, -steps)`."""
    return std.encrypted.rotate(x, steps)


def sum_slots(x: Traced) -> Any:
    """The sum of the numbers, as a vector of one, which combines with vectors of any size."""
    return std.encrypted.sum_slots(x)


def matvec(matrix: ArrayLike, x: Traced) -> Any:
    """`matrix @ x`, for a constant matrix."""
    return std.encrypted.matvec(matrix, x)


def polynomial(x: Traced, coefficients: ArrayLike) -> Any:
    """coefficients[0] + coefficients[1] * x + ..., for each number of x."""
    return std.encrypted.polynomial(x, coefficients)


def _matrix_times(x: Traced, other: Any) -> Any:
    is_matrix = not isinstance(other, Traced) and np.ndim(other) > 1
    return matvec(other, x) if is_matrix else sum_slots(x * other)


def _times_matrix(x: Traced, other: Any) -> Any:
    return _matrix_times(x, other if isinstance(other, Traced) else np.transpose(other))


Traced.__rmatmul__ = _matrix_times  # type: ignore[attr-defined]
Traced.__matmul__ = _times_matrix  # type: ignore[operator]
