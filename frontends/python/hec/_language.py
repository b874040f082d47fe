"""The language's operations on polynomials. Each hands its arguments to the builder."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from ._native import Traced, call_builtin

_Dividend = TypeVar("_Dividend", Traced, int)
_Value = TypeVar("_Value")


def primes(N: int, bits: Iterable[int], avoid: Iterable[int] = ()) -> list[int]:
    """For each length in `bits`, the largest prime = 1 mod 2N that is not avoided or taken."""
    lengths = iter(bits) if isinstance(bits, Iterable) else bits
    return cast(list[int], call_builtin("primes", N, lengths, iter(avoid)))


def centered(a: Traced) -> Traced:
    """The integer polynomial of a ring element, with coefficients in [-q/2, q/2)."""
    return cast(Traced, call_builtin("centered", a))


def unsigned(a: Traced) -> Traced:
    """The integer polynomial of a ring element, with coefficients in [0, q)."""
    return cast(Traced, call_builtin("unsigned", a))


def fast_lift(a: Traced) -> Traced:
    """The integer polynomial of fast base conversion: the CRT sum, with no correction."""
    return cast(Traced, call_builtin("fast_lift", a))


def round_div(z: _Dividend, d: int) -> _Dividend:
    """The nearest quotient of an integer polynomial by d > 0. Ties round up."""
    return cast(_Dividend, call_builtin("round_div", z, d))


def floor_div(z: _Dividend, d: int) -> _Dividend:
    """The quotient of an integer polynomial by d > 0, rounded down."""
    return cast(_Dividend, call_builtin("floor_div", z, d))


def automorphism(a: Traced, g: int | Traced) -> Traced:
    """a(X^g), for an odd g modulo 2N."""
    return cast(Traced, call_builtin("automorphism", a, g))


def shift(a: Traced, k: int | Traced) -> Traced:
    """a * X^k, for k modulo 2N."""
    return cast(Traced, call_builtin("shift", a, k))


def bound(z: Traced | int) -> int:
    """The largest magnitude that a coefficient of an integer polynomial can have."""
    return cast(int, call_builtin("bound", z))


def poly(coefficients: Iterable[int]) -> Traced:
    """The constant integer polynomial with these N coefficients. Call it inside a kernel."""
    return cast(Traced, call_builtin("poly", iter(coefficients)))


def map(function: Callable[..., _Value], /, *arrays: Iterable[Any]) -> list[_Value]:
    """`[function(*items) for items in zip(*arrays)]`, as a loop whose body is traced once."""
    return cast(list[_Value], call_builtin("map", function, *arrays))


def fold(function: Callable[..., _Value], start: _Value, /, *arrays: Iterable[Any]) -> _Value:
    """Repeats `start = function(start, *items)`, as a loop whose body is traced once."""
    return cast(_Value, call_builtin("fold", function, start, *arrays))
