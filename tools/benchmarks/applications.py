"""Times whole applications through the Python package: the classifiers, and the client's work."""

import json
import math
import os
import runpy
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import hec
from benchmarks.compare import Result, build_peers, report
from benchmarks.host import ROOT, CommandError, note
from benchmarks.peers import time_peer

SECONDS, ROUNDS = 0.2, 2

# The lengths of the primes, and of the special one.
CLIENTS = {
    "client/ckks/8192": ([60, 40, 40], 54),
    "client/ckks/32768": ([50] + [40] * 18, 50),
    "client/bfv/8192": ([43, 43, 42, 42], 44),
    "client/bfv/32768": ([50] * 16, 50),
}
CLASSIFIERS = ["logistic_regression", "neural_network"]
NAMES = [*CLASSIFIERS, *CLIENTS]

# The name and goal of a case, and for each contender a function that gives its time in seconds.
Contest = tuple[str, float, dict[str, Callable[[], float]]]


def least_time(call: Callable[[], object]) -> float:
    call()
    times: list[float] = []
    while len(times) < 2 or sum(times) < SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peer_timer(program: Path, operation: str, scheme: Any, *more: object) -> Callable[[], float]:
    groups = scheme.gadget.ring.moduli, scheme.gadget.special
    primes = [",".join(map(str, group)) for group in groups]
    return partial(
        time_peer, program, operation, scheme.degree, *primes, scheme.t, 64, SECONDS, *more
    )


@dataclass
class Layer:
    """The polynomial `activation`, if there is one, of matrix @ x + bias."""

    matrix: Any
    bias: Any
    activation: list[float]

    def __call__(self, rows: Any) -> Any:
        inner = rows @ self.matrix.T + self.bias
        return np.polynomial.polynomial.polyval(inner, self.activation or [0, 1])


def period(size: int) -> int:
    return 1 << (size - 1).bit_length()


def lattigo_model(layers: list[Layer], samples: Any, expected: Any, scheme: Any) -> str:
    """In hec's layout of the slots, with hec's diagonals and folds."""
    lanes = scheme.degree // 2 // scheme.slots

    def in_slots(rows: Any) -> Any:
        padded = np.pad(rows, [(0, 0), (0, period(rows.shape[1]) - rows.shape[1])])
        tiled = np.tile(padded, scheme.slots // padded.shape[1])
        return np.resize(tiled, (lanes, scheme.slots)).T.ravel().tolist()

    def describe(layer: Layer) -> dict[str, Any]:
        height, width = map(period, layer.matrix.shape)
        matrix = np.zeros((height, width))
        matrix[: len(layer.matrix), : layer.matrix.shape[1]] = layer.matrix
        j = np.arange(width)
        return {
            "Diagonals": {
                k * lanes: in_slots(matrix[None, j % height, (j + k) % width])
                for k in range(height)
            },
            "Folds": [lanes * height << i for i in range((width // height).bit_length() - 1)],
            "Bias": in_slots(np.reshape(layer.bias, (1, -1))),
            "Activation": layer.activation,
        }

    def blocks(rows: Any) -> list[Any]:
        return [in_slots(rows[i : i + lanes]) for i in range(0, len(rows), lanes)]

    model = {"Inputs": blocks(samples), "Expected": blocks(expected)}
    return json.dumps(model | {"Layers": [describe(layer) for layer in layers]})


def time_tenseal(layers: list[Layer], samples: Any, expected: Any, scheme: Any) -> float:
    """With a ciphertext for each feature. Its products with matrices take one sample at a time."""
    import tenseal  # type: ignore[import-untyped]

    bits = [prime.bit_length() for prime in scheme.key_ring.moduli]
    context = tenseal.context(tenseal.SCHEME_TYPE.CKKS, scheme.degree, -1, bits, n_threads=1)
    context.global_scale = 2 ** bits[-2]
    inputs = [tenseal.ckks_vector(context, column) for column in samples.T]
    start, columns = time.perf_counter(), inputs
    for layer in layers:
        outputs = []
        for row, bias in zip(layer.matrix, np.ravel(layer.bias), strict=True):
            total = columns[0] * float(row[0])
            for column, weight in zip(columns[1:], row[1:], strict=True):
                total += column * float(weight)
            total += float(bias)
            if len(layer.activation) == 3:
                total = total.square()
            elif layer.activation:
                total = total.polyval(layer.activation)
            outputs.append(total)
        columns = outputs
    seconds = time.perf_counter() - start
    if not np.allclose(np.transpose([each.decrypt() for each in columns]), expected, atol=0.1):
        raise CommandError("TenSEAL's result is not the plain model's")
    return seconds


def classifier(name: str, peers: dict[str, Path], options: Any, folder: Path) -> Iterator[Contest]:
    example = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    if name == "logistic_regression":
        program, scheme = example["probability"], example["Features"].scheme
        layers = [Layer(example["weights"][None], example["bias"], example["sigmoid"].tolist())]
    else:
        program, scheme = example["scores"], example["Pixels"].scheme
        w1, b1, w2, b2 = example["weights"]
        layers = [Layer(w1.T, b1, [0, 0, 1]), Layer(w2.T, b2, [])]
    samples = expected = example["samples"]
    for layer in layers:
        expected = layer(expected)
    program = program.with_options(**options)
    keys = program.keygen()
    run = partial(program.run, keys.evaluation, program.encrypt(keys.public, samples))
    own = {"hec": partial(least_time, run)}
    if "tenseal" in peers:
        timer = partial(time_tenseal, layers, samples, expected, scheme)
        yield f"{name}/tenseal", 3, own | {"tenseal": timer}
    if "lattigo" in peers:
        (folder / name).write_text(lattigo_model(layers, samples, expected, scheme))
        peer = peer_timer(peers["lattigo"], "classify", scheme, folder / name)
        yield f"{name}/lattigo", 2, own | {"lattigo": peer}


def ckks_steps(scheme: Any, values: Any) -> dict[str, Callable[[], object]]:
    """As SEAL has them: plaintexts are at the top level, in NTT form."""
    R, ckks, scale, draw = scheme.levels[-1], hec.std.ckks, 2**40, hec.Sampler()
    Ternary = ckks.Ternary(scheme.degree)

    @hec.kernel
    def decrypt(
        c: hec.ntt(ckks.CiphertextOf(R)),  # type: ignore[valid-type]
        s: hec.key(hec.secret(Ternary)),  # type: ignore[valid-type]
    ) -> hec.ntt(R):  # type: ignore[valid-type]
        return ckks.decrypt(c, s)

    plaintext = hec.encode(values, R, scale, ntt=True)
    c = [R(draw.uniform(R), ntt=True) for _ in range(2)]
    return {
        "encode": partial(hec.encode, values, R, scale, ntt=True),
        "decrypt": partial(decrypt.bind(s=draw.ternary(Ternary)), c),
        "decode": partial(hec.decode, plaintext, scale),
    }


def client(name: str, peers: dict[str, Path], options: Any) -> Iterator[Contest]:
    _, kind, degree = name.split("/")
    bits, special = CLIENTS[name]
    shape: Any = {
        "slots": int(degree) // 2,
        "degree": int(degree),
        "bits": bits,
        "special": [special],
    }
    if kind == "ckks":
        Vector = hec.CKKS(len(bits) - 1, max_value=10, **shape)
        values: Any = np.random.default_rng(0).uniform(-1, 1, int(degree) // 2)
    else:
        Vector = hec.BFV(len(bits) - 1, modulus=65537, **shape)
        values = np.random.default_rng(0).integers(-999, 999, (2, int(degree) // 2))

    @hec.application(**options)
    def program(x: Vector) -> Any:  # type: ignore[valid-type]
        return hec.rotate(x * x, 1)  # type: ignore[operator]

    keys = program.keygen()
    steps: dict[str, Callable[[], object]] = {
        "keygen": program.keygen,
        # hec's includes the encoding, and SEAL's does not.
        "encrypt": partial(program.encrypt, keys.public, values),
        "decrypt+decode": partial(
            program.decrypt, keys.secret, program.encrypt(keys.public, values)
        ),
    }
    if kind == "ckks":
        steps |= ckks_steps(Vector.scheme, values)
    for step, call in steps.items():
        timers: dict[str, Callable[[], float]] = {"hec": partial(least_time, call)}
        if "seal" in peers:
            timers |= {"seal": peer_timer(peers["seal"], f"{kind}_client_{step}", Vector.scheme)}
        yield f"{name}/{step}", 1, timers


def compare_applications(names: list[str], allowed: list[str], target: str, as_json: bool) -> None:
    os.environ["HEC_NUM_THREADS"] = "1"
    needed = {"lattigo" if name in CLASSIFIERS else "seal" for name in names}
    peers, missing = build_peers(needed & set(allowed))
    if "tenseal" in allowed:
        peers["tenseal"] = Path()
    options, results = {"target": target}, []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            note(name)
            contests = (
                client(name, peers, options)
                if name in CLIENTS
                else classifier(name, peers, options, Path(folder))
            )
            for case, goal, timers in contests:
                result = Result(case, goal, target)
                for contender, timer in [*timers.items()] * ROUNDS:
                    result.ms[contender] = min(timer() * 1e3, result.ms.get(contender, math.inf))
                results.append(result.rated())
    report(results, missing, as_json)
