"""Slots, through the standard library and back."""

import sys

import numpy as np
import pytest
from harness import EXAMPLES, execute

import hec
from hec.std import bfv, rlwe

N, T = 32, 193


def test_the_ckks_example():
    assert "largest error" in execute(sys.executable, EXAMPLES / "ckks.py", "gmp").stdout


def test_bfv_slots_rotate_and_swap():
    *q, p = hec.primes(N, [40, 40, 41])
    R, Plain = hec.Ring(N, q), hec.Ring(N, T)
    gadget = rlwe.rns_digits(R, [p])
    Uniforms, Errors = (hec.Array(ring, gadget.count) for ring in (gadget.key_ring, bfv.Noise(N)))

    @hec.kernel(target="gmp")
    def run(m: Plain, s: bfv.Ternary(N), u: R, w: Uniforms, e: Errors):
        c = bfv.encrypt_symmetric(m, s, u, e[0])
        turned = bfv.rotate(bfv.mul_plain(c, m), 1, bfv.rotation_key(s, 1, w, e, gadget), gadget)
        swapped = bfv.conjugate(c, bfv.conjugation_key(s, w, e, gadget), gadget)
        return bfv.decrypt(turned, s, T), bfv.decrypt(swapped, s, T)

    draw, values = hec.Sampler(1), np.arange(N) - 5
    w = [draw.uniform(gadget.key_ring) for _ in q]
    e = [draw.gaussian(bfv.Noise(N)) for _ in q]
    m = hec.encode_integers(values, Plain)
    assert m.numpy()[0, bfv.slot_positions(N)].tolist() == (values % T).tolist()
    results = run(m, draw.ternary(bfv.Ternary(N)), draw.uniform(R), w, e)
    turned, swapped = (hec.decode_integers(each).reshape(2, -1) for each in results)
    rows = values.reshape(2, -1)
    assert np.array_equal(turned, np.roll(rows * rows, -1, axis=1) % T)
    assert np.array_equal(swapped, rows[::-1] % T)


@pytest.mark.parametrize("values", [[-1, 2**70], (192, 2**70 % T), np.array([-1, 2**70 % T - T])])
def test_integers_are_reduced_and_padded(values):
    slots = hec.decode_integers(hec.encode_integers(values, hec.Ring(N, T)))
    assert slots.tolist() == [T - 1, 2**70 % T] + [0] * (N - 2)


@pytest.mark.parametrize("modulus", [2**100, hec.primes(N, [50, 50])])
def test_complex_slots_past_a_word(modulus):
    ring, values = hec.Ring(N, modulus), [2.0**20, -1j, 0.5]
    plaintext = hec.encode(values, ring, 2**70)
    assert plaintext.ring == ring
    assert np.allclose(hec.decode(plaintext, 2**70), values + [0] * 13, rtol=0, atol=1e-9)
    with pytest.raises(ValueError, match="does not fit"):
        hec.encode([2.0**40], ring, 2**70)


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda R: hec.encode([np.nan], R, 1), ValueError, "NaN"),
        (lambda R: hec.encode([1] * 17, R, 1), ValueError, "at most 16 slots"),
        (lambda R: hec.encode([[1]], R, 1), ValueError, r"shape \(1, 1\)"),
        (lambda R: hec.encode([1], R, 0), ValueError, "scale must be positive"),
        (lambda R: hec.encode([1], 2**40, R), TypeError, "must be a hec.Ring"),
        (lambda R: hec.decode([0] * N, 1), TypeError, "must be a hec.Poly"),
        (lambda R: hec.encode_integers([1], R), ValueError, "prime modulus = 1 mod 64"),
        (lambda R: hec.decode_integers(R(1)), ValueError, "prime modulus = 1 mod 64"),
        (lambda R: hec.encode_integers([0.5], hec.Ring(N, T)), TypeError, "integer"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(hec.Ring(N, 2**40))
