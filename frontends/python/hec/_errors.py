"""hec's exceptions and warnings. A bad argument is a plain TypeError or ValueError."""

import warnings


class Error(Exception):
    """The base class of hec's own exceptions."""

    __module__ = "hec"


class CompileError(Error):
    """A mistake in a kernel or a .he file, at `filename` and `lineno`."""

    __module__ = "hec"

    def __init__(self, message: str, filename: str | None = None, lineno: int | None = None):
        super().__init__(message)
        self.filename = filename
        self.lineno = lineno


class BuildError(Error):
    """A correct program could not be built or loaded here, as when there is no C compiler."""

    __module__ = "hec"


class CallError(Error):
    """Compiled code refused a call or failed, as on an even run-time automorphism."""

    __module__ = "hec"


class DataError(Error, ValueError):
    """A key, ciphertext or number was refused: wrong, missing, damaged, insecure or too large."""

    __module__ = "hec"


class FallbackWarning(UserWarning):
    """A line has no word-level lowering, so it runs slowly on GMP."""

    __module__ = "hec"


def warn_at(message: str, filename: str | None, lineno: int | None) -> None:
    warnings.warn_explicit(message, FallbackWarning, filename or "hec", lineno or 0)
