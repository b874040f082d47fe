"""Keys, ciphertexts and their files, from Python."""

import functools
import hashlib
import multiprocessing
import os
import pickle
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import EXAMPLES, execute

import hec

STORED = Path(__file__).with_name("stored")
X, Y = np.arange(-6, 6).reshape(3, 4), np.arange(12).reshape(3, 4) % 5
BLEND = X * Y + np.roll(X, -1, axis=1)


@functools.cache
def blend(scheme="CKKS", more="", target="gmp"):
    params = {"Vector": f"{scheme}(depth=1, slots=4, degree=16{more})"}
    return hec.application(EXAMPLES / "encrypted.he", params=params, target=target)


def session(program, **options):
    keys = program.keygen(insecure=True, **options)
    x, y = (program.encrypt(keys.public, rows, **options) for rows in (X, Y))
    return keys, x, y, program.run(keys.evaluation, x, y)


def refused(message):
    return pytest.raises(hec.DataError, match=message)


@pytest.mark.parametrize("scheme", ["CKKS", "BFV", "HEAAN"])
def test_files_of_version_1_still_work(scheme):
    """They were written on AVX-512, and must never be made again."""
    program, folder = blend(scheme), STORED / scheme.lower()
    secret, public, evaluation, x, result = (
        hec.load(folder / name)
        for name in ["secret.key", "public.key", "evaluation.key", "x.ct", "result.ct"]
    )
    assert np.allclose(program.decrypt(secret, result), X * X + np.roll(X, -1, 1), atol=1e-4)
    assert bytes(program.run(evaluation, x, x)) == (folder / "result.ct").read_bytes()
    fresh = program.run(evaluation, x, program.encrypt(public, Y))
    assert np.allclose(program.decrypt(secret, fresh), BLEND, atol=1e-4)


def test_a_file_is_laid_out_as_documented():
    data = (STORED / "ckks" / "evaluation.key").read_bytes()
    assert data[:8] == b"\x89HEC\r\n\x1a\n" and struct.unpack_from("<3Q", data, 8) == (
        1,
        len(data),
        3,
    )
    offset, part_bytes, parts, labels = struct.unpack_from("<4Q", data, 80)
    assert sorted(struct.unpack_from(f"<{labels}Q", data, 144)) == [1, 25]
    text = data[144 + 8 * labels : offset].rstrip(b"\0").decode()
    assert text == blend().parameters
    # Only one half of each key is there.
    scheme = hec.CKKS(depth=1, slots=4, degree=16).scheme
    assert part_bytes == scheme.digits * len(scheme.key_ring.moduli) * 16 * 8
    assert len(data) == offset + parts * part_bytes + 32
    assert data[-32:] == hashlib.blake2b(data[:-32], digest_size=32).digest()


def test_every_cut_and_every_changed_byte_is_refused():
    data = (STORED / "bfv" / "result.ct").read_bytes()
    for length in range(len(data)):
        with refused("is truncated"):
            hec.load(data[:length])
    for place in range(len(data)):
        with refused("altered|truncated" if place >= 8 else "no key or ciphertext"):
            hec.load(data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :])
    with refused("bytes follow its end"):
        hec.load(data + b"\n")
    with refused("has version 2 of the format"):
        hec.load(data[:8] + b"\2" + data[9:])


@pytest.mark.parametrize("name", ["secret.key", "public.key", "evaluation.key", "x.ct"])
def test_sizes_are_checked_even_under_a_right_checksum(name):
    program, files = blend(), {path.name: path.read_bytes() for path in (STORED / "ckks").iterdir()}
    fields = [80, 88, 96, 104] + [112, 120, 136, 144] * (name == "x.ct")
    for place in fields:
        for value in (0, 7, 2**40, 2**64 - 1):
            body = files[name][:place] + struct.pack("<Q", value) + files[name][place + 8 : -32]
            forged = files | {name: body + hashlib.blake2b(body, digest_size=32).digest()}
            if forged == files:
                continue
            with pytest.raises(hec.DataError):
                got = {each: hec.load(data) for each, data in forged.items()}
                program.decrypt(got["secret.key"], got["x.ct"])
                y = program.with_options().encrypt(got["public.key"], Y)
                program.run(got["evaluation.key"], got["x.ct"], y)


def test_targets_and_schedules_write_the_same_bytes():
    Vector = "CKKS(depth=1, slots=4, degree=64)"
    oracle = hec.application(EXAMPLES / "encrypted.he", params={"Vector": Vector}, target="gmp")
    files = []
    for program in oracle, oracle.with_options(target="cpu", schedule={"radix": 2}):
        keys, *ciphertexts = session(program, seed=1)
        files.append([bytes(each) for each in (*keys[1:], *ciphertexts)])
    assert files[0] == files[1]


def test_wrong_and_missing_keys_are_named():
    program = blend()
    keys, x, y, result = session(program)
    other, other_x, *_ = session(program)
    with refused("wrong key: the ciphertext and the secret key"):
        program.decrypt(other.secret, result)
    with refused("wrong key: the ciphertext and the set of evaluation keys"):
        program.run(keys.evaluation, x, other_x)
    with refused("needs a secret key, and was given a public key"):
        program.decrypt(keys.public, result)
    with refused("the set of evaluation keys is missing"):
        program.run(None, x, y)
    with refused(r"other parameters \(CKKS, N = 16.*\) than the program \(BFV, N = 16"):
        blend("BFV").encrypt(keys.public, X)
    with refused("the ciphertext for 'y' is a result"):
        program.run(keys.evaluation, x, result)
    with refused("'y' has 2 rows, and an earlier input has 3"):
        program.run(keys.evaluation, x, program.encrypt(keys.public, Y[:2]))
    with pytest.raises(TypeError, match="missing a required argument: 'y'"):
        program.run(keys.evaluation, x)

    Vector = hec.CKKS(depth=1, slots=4, degree=16)

    @hec.application(target="gmp")
    def changed(x: Vector, y: hec.sized(Vector, 1)):
        return hec.rotate(x, 2) + y

    with refused("'y' has 1 x 1 numbers in 4 slots, but its ciphertext has 1 x 4"):
        changed.run(keys.evaluation, x, y)
    with pytest.raises(TypeError, match="name one of x, y"):
        changed.encrypt(keys.public, 1)
    one = changed.encrypt(keys.public, 1, "y")
    with refused("lack the key for a rotation by 2"):
        changed.run(keys.evaluation, x, one)
    renewed = changed.keygen(secret=keys.secret, insecure=True)
    found = changed.decrypt(keys.secret, changed.run(renewed.evaluation, x, one))
    assert np.allclose(found, np.roll(X, -2, axis=1) + 1, atol=1e-4)


@pytest.mark.parametrize(
    "Vector, bits",
    [
        # Here q is under the limit of 214 bits, and only the key modulus is over it.
        ("CKKS(3, 4, degree=8192, bits=[60, 40, 40, 40], special=[40])", 220),
        ("CKKS(43, 4, 20, 1, degree=65536, bits=[60] + [50] * 43, special=[43])", 2253),
        ("HEAAN(1, 4, degree=4096)", 196),
    ],
)
def test_insecure_parameters_are_refused(Vector, bits, source):
    text = f"export fn f(x: {Vector}) {{ return x }}"
    with refused(f"insecure: the key modulus has {bits} bits"):
        hec.application(source(text), target="gmp").keygen()


def draw(_):
    keys = blend().keygen(insecure=True)
    return bytes(keys.public), bytes(blend().encrypt(hec.load(STORED / "ckks/public.key"), X))


def test_randomness_is_fresh_after_a_fork_unless_a_seed_is_given():
    draws = [draw(None)]
    with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
        draws += pool.map(draw, range(3), chunksize=1)
    with ThreadPoolExecutor(2) as pool:
        draws += pool.map(draw, range(2))
    assert len({each[-100:] for pair in draws for each in pair}) == 12
    assert bytes(session(blend(), seed=5)[3]) == bytes(session(blend(), seed=5)[3])


def test_prepared_keys_follow_the_object():
    program = blend()
    for _ in range(2):
        secret = program.keygen(insecure=True).secret
        keys = program.keygen(secret=secret, insecure=True, seed=3)
        x, y = (program.encrypt(keys.public, rows) for rows in (X, Y))
        assert np.allclose(program.decrypt(secret, program.run(keys[2], x, y)), BLEND, atol=1e-4)


def test_a_secret_key_is_private_and_never_overwritten(tmp_path):
    keys, x, _, result = session(blend())
    keys.save(tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert sorted(before) == ["evaluation.key", "public.key", "secret.key"]
    assert os.stat(tmp_path / "secret.key").st_mode & 0o777 == 0o600
    with pytest.raises(FileExistsError, match="never overwritten"):
        blend().keygen(insecure=True).save(tmp_path)
    with pytest.raises(FileExistsError, match="never overwritten"):
        x.save(tmp_path / "secret.key")
    with pytest.raises(OSError, match="File exists"):
        keys.secret.save(tmp_path / "public.key")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before

    secret = hec.load(tmp_path / "secret.key")
    assert repr(secret) == "<hec.SecretKey for " + blend().parameters.split(";")[0] + ">"
    for leak in pickle.dumps, bytes:
        with pytest.raises(TypeError, match="never pickled"):
            leak(secret)
    program, result = pickle.loads(pickle.dumps((blend(), result)))
    assert np.allclose(program.decrypt(secret, result), BLEND, atol=1e-4)


def test_numbers_that_cannot_be_encrypted_are_refused():
    program, exact = blend(), blend("BFV")
    keys, exact_keys = program.keygen(insecure=True), exact.keygen(insecure=True)
    for values, message in [
        ([1, 2, np.nan, 4], "row 1, column 3 is NaN"),
        (np.ma.masked_equal(X, 0), "row 2, column 3 is NaN"),
        ([[0] * 4, [0, -1001, 0, 0]], "row 2, column 2 is over 1000 in magnitude"),
        (X.T, r"takes rows of 4 numbers, but the data has the shape \(4, 3\)"),
        (X[:0], r"has the shape \(0, 4\)"),
    ]:
        with refused(message):
            program.encrypt(keys.public, values)
    with pytest.raises(TypeError, match="not complex"):
        program.encrypt(keys.public, X * 1j)
    with refused("column 2 is no integer"):
        exact.encrypt(exact_keys.public, [1, 1.5, 2, 3])
    with refused("raise the program's precision"):
        exact.encrypt(exact_keys.public, [2**63 - 1, 0, 0, 0])
    strided = program.encrypt(keys.public, np.asfortranarray(X, dtype=np.float32)[::-1])
    assert np.allclose(program.decrypt(keys.secret, strided), X[::-1], atol=1e-4)


@pytest.mark.parametrize("scheme", ["CKKS", "HEAAN"])
def test_a_result_out_of_range_is_refused(scheme):
    program = blend(scheme)
    keys = program.keygen(insecure=True)
    for values in [100, 0, 0, 0], [1000, -1000, 999, 3]:
        x = program.encrypt(keys.public, values)
        with refused("a result is over 1000 in magnitude"):
            program.decrypt(keys.secret, program.run(keys.evaluation, x, x))


def test_an_exhausted_noise_budget_is_reported():
    @hec.application(target="gmp")
    def program(x: hec.BFV(depth=0, slots=4, degree=64)):
        for _ in range(6):
            x = x * 255
        return x

    keys = program.keygen(insecure=True)
    with refused("noise budget is exhausted"):
        program.decrypt(keys.secret, program.run(keys[2], program.encrypt(keys.public, X)))


def test_flooding_adds_fresh_noise_far_above_the_error():
    program = blend("CKKS", ", precision=40")
    keys = program.keygen(insecure=True)
    zeros = program.encrypt(keys.public, np.zeros((500, 4)))
    first, second = (program.decrypt_flooded(keys.secret, zeros, 15) * 2**15 for _ in range(2))
    assert 0.9 < first.std() < 1.1 and abs(first.mean()) < 0.15 and np.abs(first).max() > 2.5
    assert abs(np.mean(first * second)) < 0.15
    assert np.array_equal(first * 256, np.round(first * 256))
    with refused(r"leaves a precision of 2\d bits, not 30"):
        program.decrypt_flooded(keys.secret, zeros, 30)


@pytest.mark.parametrize("name", ["logistic_regression", "neural_network", "lookup"])
def test_examples_agree_with_the_plain_computation(name):
    execute(sys.executable, EXAMPLES / f"{name}.py", env={"OPENBLAS_NUM_THREADS": 1})
