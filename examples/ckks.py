"""CKKS from the standard library: encrypts two vectors, and computes x * y + rotate(x * y, 1).

Usage: python ckks.py [target]
"""

import sys

import numpy as np

import hec
from hec import key, secret
from hec.std import ckks, rlwe

N, SCALE = 8192, 2**40
*q, p = hec.primes(N, [50, 40, 50])
R = hec.Ring(N, q)
gadget = rlwe.rns_digits(R, [p])
rlwe.require_secure(gadget.key_ring)

Ternary, Noise = ckks.Ternary(N), ckks.Noise(N)
Fresh, Result = ckks.CiphertextOf(R), ckks.CiphertextOf(ckks.Level(R, 1))
Key = ckks.SwitchingKey(gadget)
Uniforms = hec.Array(hec.Array(gadget.key_ring, gadget.count), 2)
Errors = hec.Array(hec.Array(Noise, gadget.count), 2)


def keygen(s: secret(Ternary), u: Uniforms, e: secret(Errors)) -> (Key, Key):
    rlk = ckks.relinearization_key(s, u[0], e[0], gadget)
    return rlk, ckks.rotation_key(s, 1, u[1], e[1], gadget)


def encrypt(m: secret(R), s: secret(Ternary), u: R, e: secret(Noise)) -> Fresh:
    return ckks.encrypt_symmetric(m, s, u, e)


def evaluate(x: Fresh, y: Fresh, rlk: key(Key), rk: key(Key)) -> Result:
    product = ckks.rescale(ckks.mul(x, y, rlk, gadget))
    return ckks.add(product, ckks.rotate(product, 1, rk, gadget))


def decrypt(c: Result, s: secret(Ternary)) -> ckks.Level(R, 1):
    return ckks.decrypt(c, s)


def main(target: str = "cpu") -> int:
    scheme = hec.compile([keygen, encrypt, evaluate, decrypt], target=target)
    draw = hec.Sampler()
    s = draw.ternary(Ternary)
    u = [[draw.uniform(gadget.key_ring) for _ in range(gadget.count)] for _ in range(2)]
    e = [[draw.gaussian(Noise) for _ in range(gadget.count)] for _ in range(2)]
    rlk, rk = scheme.keygen(s, u, e)

    x, y = np.linspace(-1, 1, N // 2), np.exp(1j * np.arange(N // 2))
    encrypted = [
        scheme.encrypt(hec.encode(values, R, SCALE), s, draw.uniform(R), draw.gaussian(Noise))
        for values in (x, y)
    ]
    c = scheme.evaluate(*encrypted, rlk, rk)
    slots = hec.decode(scheme.decrypt(c, s), SCALE * SCALE / q[-1])

    error = np.abs(slots - (x * y + np.roll(x * y, -1))).max()
    print(f"largest error in {N // 2} slots: {error:.1e}")
    return 0 if error < 1e-5 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
