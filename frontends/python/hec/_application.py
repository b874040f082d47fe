"""Programs over encrypted vectors, from their keys to their plain results."""

import functools
import inspect
import itertools
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from typing import Any, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._kernel import Compiled
from ._native import Ciphertext, EvaluationKeys, PublicKey, SecretKey
from ._program import Definition, Options, Program, read_file, trace

Path = str | os.PathLike[str]


class Keys(NamedTuple):
    """The client keeps `secret`. Anyone may have the other two."""

    secret: SecretKey
    public: PublicKey
    evaluation: EvaluationKeys

    def save(self, folder: Path) -> None:
        """Writes secret.key, public.key and evaluation.key, unless the first is there already."""
        _native.save_keys(folder, *self)


def load(source: Path | bytes) -> Any:
    """The key or ciphertext in a file, or in the `bytes` of one."""
    return _native.read_object(source) if isinstance(source, bytes) else _native.load_object(source)


class Application(Compiled):
    """A compiled program over encrypted vectors. Threads may share it, and take turns.

    Work that lasts is reported on standard error, unless `progress` is set to False.
    """

    __module__ = "hec"

    def __init__(self, program: Program):
        self._program = program
        self.progress = True
        # For each process, since a fork may copy these in the middle of a call.
        self._locks: dict[int, threading.Lock] = {}
        self._natives: dict[int, _native.Application] = {}

    def _reporting(self, activity: str) -> Any:
        return closing(_native.Progress(activity)) if self.progress else nullcontext()

    @contextmanager
    def _turn(self) -> Iterator[_native.Application]:
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._natives:
                with self._reporting("compiling"):
                    self._natives[process] = _native.Application(self._program.load())
            native = self._natives[process]
            native.configure(self.progress, threading.current_thread() is threading.main_thread())
            yield native

    def keygen(
        self, *, secret: SecretKey | None = None, insecure: bool = False, seed: int | None = None
    ) -> Keys:
        """Makes the keys that the program needs, for a new secret key or for `secret`.

        Parameters under 128-bit security need `insecure`. A `seed` is for tests: it is the secret.
        """
        with self._turn() as native:
            return Keys(*native.keygen(secret, insecure, seed))

    def encrypt(
        self,
        key: PublicKey,
        values: ArrayLike,
        argument: str | None = None,
        *,
        seed: int | None = None,
    ) -> Ciphertext:
        """Encrypts one row or any number of them. Name the `argument` if their sizes differ."""
        if np.iscomplexobj(values):
            raise TypeError("encrypted vectors hold real numbers, not complex ones")
        # Masked numbers are missing, and so are refused.
        numbers: Any = np.ma.asarray(values, dtype=float).filled(np.nan)
        with self._turn() as native:
            return native.encrypt(key, numbers, argument, seed)

    def run(self, keys: EvaluationKeys, /, *inputs: Ciphertext, **named: Ciphertext) -> Ciphertext:
        """Runs the program on each row. An input of one row serves for all rows."""
        with self._turn() as native:
            kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
            if named or len(inputs) != len(native.inputs):
                parameters = [inspect.Parameter(name, kind) for name in native.inputs]
                inputs = inspect.Signature(parameters).bind(*inputs, **named).args
            return native.run(keys, inputs)

    def decrypt(self, key: SecretKey, ciphertext: Ciphertext) -> Any:
        """An array with a row for each row, or a tuple of them if the rows have several vectors.

        The error in decrypted reals can reveal the secret key, so show others only those from
        `decrypt_flooded`.
        """
        return self._decrypt(key, ciphertext, None)

    def decrypt_flooded(self, key: SecretKey, ciphertext: Ciphertext, precision: int) -> Any:
        """`decrypt` for reals that others will see. It adds noise of deviation 2^-precision."""
        return self._decrypt(key, ciphertext, operator.index(precision))

    def _decrypt(self, key: SecretKey, ciphertext: Ciphertext, precision: int | None) -> Any:
        with self._turn() as native:
            table = native.decrypt(key, ciphertext, precision)
            numbers = table.astype(np.int64) if native.is_exact else table
        ends = itertools.accumulate(ciphertext.sizes, initial=0)
        vectors = [numbers[:, start:end] for start, end in itertools.pairwise(ends)]
        arrays = tuple(each[:, 0] if each.shape[1] == 1 else each for each in vectors)
        return arrays[0] if len(arrays) == 1 else arrays

    def map(
        self, client: Any, keys: EvaluationKeys, /, *inputs: Iterable[Ciphertext]
    ) -> list[Ciphertext]:
        """`run` on the workers of a `distributed.Client`, for each item of the sequences."""
        from ._dask import run_on_workers

        with self._reporting("running on Dask") as progress:
            return run_on_workers(client, self._program, keys, inputs, progress)

    def with_options(self, **options: Unpack[Options]) -> "Application":
        """The same program with other options. Its keys and ciphertexts stay good."""
        return Application(Program(self._program.source, self._program.options | options))

    @property
    def parameters(self) -> str:
        """The scheme, degree and moduli, in words."""
        return self._program.source.parameters

    def __repr__(self) -> str:
        return f"<hec.Application {self._program.source.name}: {self.parameters.split(';')[0]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Application, (self._program,)


@overload
def application(
    program: Callable[..., Any] | Path,
    /,
    *,
    params: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Application: ...
@overload
def application(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Application]: ...
def application(
    program: Callable[..., Any] | Path | None = None,
    /,
    *,
    params: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Any:
    """Compiles a function over encrypted vectors, or a .he file that exports one.

    Each argument is annotated with `hec.CKKS(...)`, `hec.BFV(...)` or `hec.HEAAN(...)`, or with a
    `hec.Array` of that. `params` and the options are those of `hec.compile`.
    """
    if program is None:
        return functools.partial(application, params=params, **options)
    if isinstance(program, str | os.PathLike):
        source = read_file(program, params or {})
    elif params:
        raise TypeError("params are for .he files; a Python function uses Python's variables")
    else:
        source = trace([Definition.of(program, sys._getframe(1).f_locals)])
    if not source.parameters:
        raise TypeError(f"{source.name} takes no encrypted vector, such as hec.CKKS(1, slots=8)")
    return Application(Program(source, options))
