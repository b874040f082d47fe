"""Small kernels that values themselves need. The native module asks for them."""

import functools

from ._kernel import Kernel, kernel
from ._native import Poly, Ring, Traced
from ._types import ntt


def _identity(argument: object, result: object, target: str, word: int) -> Kernel:
    def convert(a: Traced) -> Traced:
        return a

    convert.__annotations__ = {"a": argument, "return": result}
    return kernel(convert, target=target, word=word, threads=1)


@functools.lru_cache(maxsize=32)
def _transform(ring: Ring, from_ntt: bool, word: int) -> Kernel:
    argument, result = (ntt(ring), ring) if from_ntt else (ring, ntt(ring))
    return _identity(argument, result, "cpu", word)


def change_form(poly: Poly) -> Poly:
    """The NTT of coefficients, or the coefficients of an NTT."""
    changed: Poly = _transform(poly.ring, poly.ntt, poly.word)(poly)
    return changed


def start_gpu() -> None:
    """Loads some program for `cuda`, whose runtime then serves all values on the GPU."""
    ring = Ring(16, 97)
    _identity(ring, ring, "cuda", 64).load()
