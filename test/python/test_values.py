"""Rings, and values with no kernel."""

import copy
import gc
import pickle
import random
import statistics

import numpy as np
import pytest
import reference as ref

import hec

R = hec.Ring(16, [97, 193])
MODULI = {
    "two": 2,
    "prime": 97,
    "word": 2**64,
    "below word": 2**64 - 1,
    "above word": 2**64 + 1,
    "power": 2**1200,
    "whole limbs": 2**128,
    "odd": 3**500,
    "small basis": [2, 3, 5, 7],
    "30-bit basis": ref.primes(128, [30] * 9),
    "64-bit basis": ref.primes(128, [64] * 21),
    "mixed basis": [3, 2**64 - 59, 2**64, 5, 2**61 - 1, 7, 11],
    "full groups": [2**32 - 1, 2**32 + 1, 2**63],
}


def words_of(ring, coefficients):
    if ring.moduli[0] <= 2**64:
        return [[c % modulus for c in coefficients] for modulus in ring.moduli]
    limbs = range(ring.shape[1])
    return [[c % ring.modulus >> 64 * i & 2**64 - 1 for i in limbs] for c in coefficients]


@pytest.mark.parametrize("q", MODULI.values(), ids=MODULI)
def test_integers_of_any_size_and_sign(q):
    ring, draw = hec.Ring(512, q), random.Random(1)
    q = ring.modulus
    values = [0, 1, -1, q - 1, q, q + 1, -q, 1 - q, q // 2, q // 2 + 1, (q - 1) // 2, -(7**2000)]
    values += [sign * 2**k + d for k in (30, 60, 64, 128, 960) for sign in (1, -1) for d in (0, -1)]
    values += [draw.randrange(q) for _ in range(200)]
    values += [draw.getrandbits(6 * i) * draw.choice([1, -1]) for i in range(512 - len(values))]
    poly = ring(values)
    assert poly.numpy().tolist() == words_of(ring, values)
    assert poly.tolist() == ref.reduce(values, q)
    assert poly.tolist(centered=True) == ref.centered(ref.reduce(values, q), q)
    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        assert pickle.loads(pickle.dumps(poly, protocol)) == poly


def test_other_sequences_and_constants():
    assert R(range(16)) == R(tuple(range(16))) == R(list(np.arange(16)))
    assert R(-1).tolist() == [R.modulus - 1] + [0] * 15
    assert R(np.int32(5)) == hec.Poly(R, 5) != R()


def test_a_poly_equals_what_stands_for_it():
    assert R(1) == 1 == R(1, word=32) and R(-1) == -1 and R(5) == np.int8(5)
    assert R(range(16)) == list(range(16)) and R(1) == (1,) + (0,) * 15
    for other in 2, [1], [1.0] * 16, "1", None, hec.Ring(16, 97)(1):
        assert R(1) != other


def test_numpys_scalars_stand_for_pythons():
    bits = np.arange(16) % 2 == 1
    assert R(list(bits)) == [0, 1] * 8 and R(np.True_) == 1

    @hec.kernel(target="gmp", threads=np.int64(1), word=np.int8(64), schedule={"fuse": np.False_})
    def masked(a: R, n: int):
        return a * R(hec.poly(bits)) * n + np.True_

    assert masked(R(2), np.True_) == [1] + [2, 0] * 7 + [2]
    assert "np." not in masked._program.command()


def test_an_object_that_was_never_initialised_is_refused():
    for use in repr, hec.Poly.tolist, hec.Poly.numpy, pickle.dumps, R(1).__eq__:
        with pytest.raises(TypeError, match="never initialised"):
            use(hec.Poly.__new__(hec.Poly))
    for each, use in (hec.Ring, repr), (hec.Sampler, repr), (hec.Ciphertext, bytes):
        with pytest.raises(TypeError, match="never initialised"):
            use(each.__new__(each))
    with pytest.raises(TypeError, match="never initialised"):
        hec.Kernel.__new__(hec.Kernel)(R(1))


def test_rings():
    assert (R.degree, R.modulus, R.moduli, R.shape) == (16, 97 * 193, [97, 193], (2, 16))
    assert repr(R) == "Ring(16, [97, 193])"
    assert len({hec.Ring(16, 97), hec.Ring(16, [97]), hec.Ring(16, 97, roots=[19])}) == 1
    assert hec.Ring(16, 97) != hec.Ring(16, 97, roots=[28]) != 97
    for ring in (R, hec.Ring(16, 97, roots=[28]), hec.Ring(2, 3**20000)):
        assert pickle.loads(pickle.dumps(ring)) == copy.deepcopy(ring) == ring
    assert hec.primes(64, [30, 40, 30]) == ref.primes(64, [30, 40, 30])
    assert hec.primes(64, [30], avoid=set(ref.primes(64, [30]))) == ref.primes(64, [30, 30])[1:]
    assert (hec.product([3, 4]), hec.gcd(12, 18), hec.inverse_mod(3, 7)) == (12, 6, 5)


def test_numpy_shares_memory_and_keeps_it_alive():
    poly = R(range(16))
    array = poly.numpy()
    array[:, 0] = 5
    assert poly.tolist()[0] == 5
    assert np.shares_memory(array, np.asarray(poly))
    assert np.shares_memory(array, np.from_dlpack(poly))
    assert np.shares_memory(array, R(array).numpy())
    for other in (np.array(poly), poly.copy(), R(poly), np.from_dlpack(poly, copy=True)):
        assert not np.shares_memory(array, np.asarray(other))
    del poly
    gc.collect()
    assert array[0].tolist() == [5, *range(1, 16)]


def test_an_unreduced_word_is_found_however_it_got_in():
    poly = R()
    array = poly.numpy()
    poly.tolist()
    array[1, 7] = 193
    del array
    for value in (poly, poly.copy(), pickle.loads(pickle.dumps(poly))):
        with pytest.raises(ValueError, match=r"not reduced .* coefficient 7 modulo 193"):
            value.tolist()
    with pytest.raises(ValueError, match="coefficient 0 modulo 97"):
        R(np.full((2, 16), 2**63 + 1, np.uint64))
    with pytest.raises(ValueError, match="coefficient 1;"):
        hec.Ring(2, 2**64 + 5)(np.array([[4, 1], [5, 1]], np.uint64))


def test_read_only_arrays_stay_so():
    array = np.ones((2, 16), np.uint64)
    array.flags.writeable = False
    assert not R(array).numpy().flags.writeable


def test_ntt_form():
    x = [0, 1] + [0] * 14
    assert hec.Ring(16, 97)(x, ntt=True).numpy()[0, :4].tolist() == [19, 78, 67, 30]
    ring = hec.Ring(16, 97, roots=[28])
    poly = ring(x, ntt=True)
    assert poly.numpy()[0, :4].tolist() == [28, 69, 34, 63]
    assert poly.tolist() == ring(poly.numpy(), ntt=True).tolist() == x
    assert poly == ring(x)
    assert pickle.loads(pickle.dumps(poly)).ntt


def test_narrow_words():
    poly = R(range(-8, 8), word=32)
    assert poly.numpy().dtype == np.uint32
    assert poly == R(range(-8, 8)) == R(poly.numpy())
    assert poly.tolist(centered=True) == list(range(-8, 8))
    assert (R(poly.numpy()).word, R(poly, word=64).word) == (32, 64)
    assert hec.Ring(16, 2**32 + 1)(word=32).word == 64


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: R([1, 2]), ValueError, "must have 16 coefficients, not 2"),
        (lambda: R([0.5] * 16), TypeError, "coefficient 0 of the value must be an integer"),
        (lambda: R("x" * 16), TypeError, "a list of integers or an array, not str"),
        (lambda: R(np.arange(16)), TypeError, "must hold uint64 words, not int64"),
        (lambda: R(np.zeros((2, 16), ">u8")), TypeError, "not >u8"),
        (lambda: R(np.zeros((16, 2), np.uint64)), ValueError, r"shape \(2, 16\).* not \(16, 2\)"),
        (lambda: R(hec.Ring(16, 97)()), TypeError, r"not of Ring\(16, 97\)"),
        (lambda: hec.Ring(16, 8)(ntt=True), ValueError, "has no NTT form"),
        (lambda: R(word=16), ValueError, "32 or 64"),
        (lambda: R() * R(), TypeError, "compute in a @hec.kernel"),
        (lambda: R().to("tpu"), ValueError, "unknown device"),
        (lambda: hec.Ring(16385, 97), hec.CompileError, r"test_values.py:\d+:\d+: .*power of two"),
        (lambda: hec.Ring(16, [6, 9]), hec.CompileError, "share a factor"),
        (lambda: copy.copy(hec.Sampler(seed=1)), TypeError, "would repeat its draws"),
        (lambda: hec.Sampler().ternary(R), ValueError, r"Ring\(N, 3\)"),
        (lambda: hec.Sampler().gaussian(R), ValueError, "from 6 to 64"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_reprs():
    assert repr(R(range(16))) == "<hec.Poly in Ring(16, [97, 193]): [0, 1, 2, 3, ...]>"
    assert repr(hec.Ring(2, 2**999)(-1)) == "<hec.Poly in Ring(2, 2**999): [<999 bits>, 0]>"
    assert (
        repr(hec.Sampler().ternary(hec.Ring(4, 3))) == "<hec.Poly in Ring(4, 3), contents hidden>"
    )


@pytest.mark.parametrize("q", [97, 2**100, 3**100, [2**64, 3, 2**61 - 1]])
def test_uniform_samples(q):
    ring = hec.Ring(4096, q)
    sample = hec.Sampler(seed=1).uniform(ring)
    assert sample == hec.Sampler(seed=1).uniform(ring) != hec.Sampler(seed=2).uniform(ring)
    assert statistics.mean(c / ring.modulus for c in sample.tolist()) == pytest.approx(
        0.5, abs=0.03
    )
    assert hec.Sampler().uniform(ring) != hec.Sampler().uniform(ring)


def test_small_samples():
    sampler = hec.Sampler(seed=3)
    assert set(sampler.ternary(hec.Ring(4096, 3)).tolist(centered=True)) == {-1, 0, 1}
    errors = sampler.gaussian(hec.Ring(4096, 256)).tolist(centered=True)
    assert statistics.pstdev(errors) == pytest.approx(3.19, abs=0.15)


def test_a_cyclic_ring_is_a_ring_of_its_own():
    cyclic = hec.Ring(16, [97, 193], cyclic=True)
    assert cyclic.cyclic
    assert cyclic != R
    assert pickle.loads(pickle.dumps(cyclic)) == cyclic
    assert cyclic.roots == [ref.smallest_root(8, 97), ref.smallest_root(8, 193)]

    # The entries of X are omega^bitreverse(i), which begin with 1 and -1.
    x = cyclic(cyclic([0, 1] + [0] * 14), ntt=True)
    assert x.numpy()[0, :2].tolist() == [1, 96]
