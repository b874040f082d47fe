"""The standard library, through decryption."""

import random

import pytest
import reference
from harness import EXAMPLES, TARGETS, Program

N, LOG_Q, LOG_P = 32, 150, 40
# Far above the noise of these few operations, and far below the scale 2^LOG_P.
TOLERANCE = 2**22

LEVELS = f"""
import heaan

let (N, logQ, logp) = ({N}, {LOG_Q}, {LOG_P})
let (R, K) = (heaan.Level(N, logQ), heaan.KeyRing(N, logQ))
let (Ternary, Noise) = (heaan.Ternary(N), heaan.Noise(N))

export fn levels(m: [R; 2], s: secret Ternary, v: secret [Ternary; 2], e: secret [Noise; 6],
                 u0: R, u1: K) {{
  let (pk, evk) = (heaan.public_key(s, u0, e[0]), heaan.evaluation_key(s, u1, e[1]))
  let x = heaan.mod_down(heaan.encrypt(m[0], pk, v[0], e[2], e[3]), logQ - 20)
  let y = heaan.encrypt(x.a.ring(m[1]), pk, v[1], e[4], e[5])
  let product = heaan.rescale(heaan.mul(x, y, evk), logp)
  let results = [heaan.add(x, y), heaan.sub(x, y), product]
  return [R(centered(heaan.decrypt(c, s))) for c in results]
}}
"""


class Sampler(random.Random):
    def between(self, low, high):
        return [self.randint(low, high) for _ in range(N)]

    def ternary(self):
        return self.between(-1, 1)

    def error(self):
        return [round(self.gauss(0, 3.19)) for _ in range(N)]

    def uniform(self, bits):
        return self.between(0, 2**bits - 1)

    def message(self):
        return self.between(-(2**LOG_P), 2**LOG_P)


def distance(decrypted, expected, bits):
    difference = [a - b for a, b in zip(decrypted, expected, strict=True)]
    return max(map(abs, reference.centered(difference, 2**bits)))


def scaled_product(x, y):
    return reference.round_div(reference.mul(x, y), 2**LOG_P)


@pytest.mark.parametrize("target", TARGETS)
def test_the_example_multiplies_under_encryption(target):
    program = Program(EXAMPLES / "heaan.he", N=N, logQ=LOG_Q, logp=LOG_P, insecure="true")
    draw = Sampler(1)

    def run(function, **operands):
        return program.run(function, operands, *TARGETS[target])

    def encrypt(m):
        fresh = {"v": draw.ternary(), "e0": draw.error(), "e1": draw.error()}
        return run("encrypt", m=m, pk_a=pk_a, pk_b=pk_b, **fresh)

    s, x, y, e0 = draw.ternary(), draw.message(), draw.message(), draw.error()
    u0, u1 = draw.uniform(LOG_Q), draw.uniform(2 * LOG_Q)
    pk_a, pk_b, evk_a, evk_b = run("keygen", s=s, u0=u0, e0=e0, u1=u1, e1=draw.error())
    assert distance(reference.add(reference.mul(pk_a, s), pk_b), e0, LOG_Q) == 0

    (x_a, x_b), (y_a, y_b) = encrypt(x), encrypt(y)
    assert distance(x_b, x, LOG_Q) > 2 ** (LOG_Q - 8)
    c_a, c_b = run("mul", x_a=x_a, x_b=x_b, y_a=y_a, y_b=y_b, evk_a=evk_a, evk_b=evk_b)
    (m,) = run("decrypt", c_a=c_a, c_b=c_b, s=s)
    assert distance(m, scaled_product(x, y), LOG_Q - LOG_P) < TOLERANCE


@pytest.mark.parametrize("target", TARGETS)
def test_operations_below_the_top_level(source, target):
    draw = Sampler(2)
    x, y = draw.message(), draw.message()
    operands = {
        "m": [x, y],
        "s": draw.ternary(),
        "v": [draw.ternary() for _ in range(2)],
        "e": [draw.error() for _ in range(6)],
        "u0": draw.uniform(LOG_Q),
        "u1": draw.uniform(2 * LOG_Q),
    }
    (results,) = Program(source(LEVELS)).run("levels", operands, *TARGETS[target])
    expected = [reference.add(x, y), reference.add(x, [-c for c in y]), scaled_product(x, y)]
    for decrypted, message in zip(results, expected, strict=True):
        assert 0 < distance(decrypted, message, LOG_Q) < TOLERANCE
