"""Maps an application over ciphertexts on a Dask cluster."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

try:
    import distributed
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("map needs Dask; install hec with its extra, as hec[dask]") from error

from ._application import Application
from ._native import Ciphertext, EvaluationKeys, Progress
from ._program import Program


class _Server(distributed.WorkerPlugin):
    """The scheduler sends a plugin once to each worker, also to those that join or restart.

    Scattered keys would be lost with the workers that held them.
    """

    def __init__(self, program: Program, keys: EvaluationKeys):
        self.program, self.keys = program, keys

    def setup(self, worker: Any) -> None:
        threads = self.program.options["threads"] or worker.state.nthreads
        self.application = Application(self.program).with_options(threads=threads)
        self.application.progress = False


def _run(name: str, *inputs: Ciphertext) -> Ciphertext:
    server: Any = distributed.get_worker().plugins[name]
    application: Application = server.application
    return application.run(server.keys, *inputs)


def run_on_workers(
    client: Any,
    program: Program,
    keys: EvaluationKeys,
    inputs: Sequence[Iterable[Ciphertext]],
    progress: Progress | None,
) -> list[Ciphertext]:
    calls = list(zip(*inputs, strict=True))
    if not isinstance(keys, EvaluationKeys):
        raise TypeError(f"workers take only the evaluation keys, not {type(keys).__name__}")
    for wrong in (each for call in calls for each in call if not isinstance(each, Ciphertext)):
        raise TypeError(f"workers take only ciphertexts, not {type(wrong).__name__}")

    name = f"hec-{uuid.uuid4().hex}"
    client.register_plugin(_Server(program, keys), name=name)
    futures: list[Any] = []
    try:
        # As parts of their tasks, ciphertexts stay with the scheduler, and outlive any worker.
        futures += (client.submit(_run, name, *call, pure=False) for call in calls)
        results = []
        for future in futures:
            results.append(future.result())
            if progress:
                progress.set(len(results), len(futures))
        return results
    finally:
        client.cancel(futures)
        client.unregister_worker_plugin(name)
