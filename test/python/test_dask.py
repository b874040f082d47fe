"""Batches on a cluster of two processes, which the test starts on the loopback address."""

import os
import signal

import distributed
import numpy as np
import pytest
from harness import EXAMPLES

import hec


class KillOnce(distributed.WorkerPlugin):
    """Kills the first worker to start its third task."""

    def __init__(self, folder):
        self.folder, self.started = folder, 0

    def transition(self, key, start, finish, **details):
        self.started += finish == "executing"
        if finish == "executing" and self.started == 3:
            try:
                os.mkdir(self.folder / "killed")
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_batch_gives_the_bits_of_a_serial_run_even_if_a_worker_dies(tmp_path, monkeypatch):
    params = {"Vector": "CKKS(depth=1, slots=4, degree=16)"}
    program = hec.application(EXAMPLES / "encrypted.he", params=params, target="c")
    keys = program.keygen(insecure=True)
    rows = np.random.default_rng(0).uniform(-1, 1, (2, 24, 3, 4))
    xs, ys = ([program.encrypt(keys.public, each) for each in batch] for batch in rows)
    serial = [bytes(program.run(keys.evaluation, x, y)) for x, y in zip(xs, ys, strict=True)]

    sent = []
    reduce = hec.EvaluationKeys.__reduce__
    monkeypatch.setattr(hec.EvaluationKeys, "__reduce__", lambda k: sent.append(k) or reduce(k))
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert [bytes(each) for each in program.map(client, keys.evaluation, xs, ys)] == serial
        assert len(sent) == 1

        client.register_plugin(KillOnce(tmp_path))
        assert [bytes(each) for each in program.map(client, keys.evaluation, xs, ys)] == serial
        assert (tmp_path / "killed").exists()

        for wrong in keys, keys.secret:
            with pytest.raises(TypeError, match="only the evaluation keys"):
                program.map(client, wrong, xs, ys)
        with pytest.raises(hec.DataError, match="wrong key"):
            program.map(client, program.keygen(insecure=True).evaluation, xs[:1], ys[:1])
        assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("hec")]
