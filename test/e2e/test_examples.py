"""What the examples of other schemes mean."""

from math import prod

import pytest
import reference
from harness import EXAMPLES, TARGETS, Program, hec
from plain_rlwe import Sampler, distance, from_ntt, idempotent, phase, subtract, times, to_ntt

N = 32


def run(program, function, **operands):
    results = program.run(function, operands, *TARGETS["c"])
    assert "remark" not in program.remarks
    return results


def hybrid_key(draw, source, s, q, p, error_factor=1):
    """The halves a and b of a key with digits of len(p) primes."""
    groups = [q[i : i + len(p)] for i in range(0, len(q), len(p))]
    factors = [prod(p) * idempotent(prod(group), prod(q)) for group in groups]
    parts = [draw.encrypt(times(f, source), s, prod(q + p), error_factor) for f in factors]
    return zip(*parts, strict=True)


def test_bgv_multiplies_exactly():
    t, draw, chain = 65537, Sampler(N), reference.primes(N, [45] * 3 + [46] * 2)
    q, p = chain[:3], chain[3:]
    s, x, y = draw.ternary(), draw.uniform(t), draw.uniform(t)
    a1, a0, b1, b0 = (to_ntt(c, q) for m in (x, y) for c in draw.encrypt(m, s, prod(q), t))
    k1, k0 = hybrid_key(draw, reference.mul(s, s), s, q, p, t)
    program = Program(EXAMPLES / "bgv_mul.he", N=N, bits=[45] * 3)
    c0, c1 = (
        from_ntt(c, q[:-1]) for c in run(program, "mul", a0=a0, a1=a1, b0=b0, b1=b1, k0=k0, k1=k1)
    )
    decrypted = phase(c1, c0, s, prod(q[:-1]))
    assert distance(times(q[-1], decrypted), reference.mul(x, y), t) == 0
    assert max(map(abs, decrypted)) < 2**24


def test_klss_gives_the_words_of_hybrid_key_switching():
    draw, chain = Sampler(N), reference.primes(N, [36] * 7)
    q, p = chain[:5], chain[5:]
    s, source, x = draw.ternary(), draw.ternary(), draw.uniform(prod(q))
    k_a, k_b = hybrid_key(draw, source, s, q, p)
    program = Program(EXAMPLES / "klss.he", N=N, bits=[36] * 5, key_width=3)
    a, b = (from_ntt(c, q) for c in run(program, "switch_key", x=to_ntt(x, q), k_a=k_a, k_b=k_b))
    assert distance(phase(a, b, s, prod(q)), reference.mul(x, source), prod(q)) < 2**10

    digits = [reference.centered(x, prod(q[i : i + 2])) for i in (0, 2, 4)]
    for half, k in ((a, k_a), (b, k_b)):
        assert half == reference.reduce(
            reference.round_div(reference.dot(digits, k), prod(p)), prod(q)
        )


def test_blind_rotation_turns_the_table_by_the_phase():
    n, q, levels, w, draw = 630, 2**32, 3, 7, Sampler(N)
    s, z = draw.ternary(), [draw.getrandbits(1) for _ in range(n)]
    factors = [2 ** (32 - (levels - j) * w) for j in range(levels)]
    rows = [times(f, m) for m in (s, [1] + [0] * (N - 1)) for f in factors]
    key = [draw.encrypt(times(bit, row), s, q) for bit in z for row in rows]
    bsk_a, bsk_b = zip(*key, strict=True)
    a, b = [draw.randrange(2 * N) for _ in range(n)], draw.randrange(2 * N)
    table = times(q // 16, draw.uniform(16))

    program = Program(EXAMPLES / "tfhe_blind_rotation.he", N=N)
    c = run(program, "blind_rotate", table=table, a=a, b=b, bsk_a=bsk_a, bsk_b=bsk_b)
    turned = reference.shift(table, b + sum(k * bit for k, bit in zip(a, z, strict=True)))
    assert 0 < distance(phase(*c, s, q), turned, q) < 2**21


def test_ml_dsa_recovers_the_commitment():
    q, rows, columns, draw = 8380417, 6, 5, Sampler(256)
    matrix = [[draw.uniform(q) for _ in range(columns)] for _ in range(rows)]
    transformed = [reference.ntt(a, q, 1753) for row in matrix for a in row]
    s1, s2 = ([draw.between(-4, 4) for _ in range(count)] for count in (columns, rows))
    y, c = [draw.between(-(2**19), 2**19) for _ in range(columns)], draw.ternary()
    program = Program(EXAMPLES / "ml_dsa.he")

    (t,) = run(program, "public_vector", A=transformed, s1=s1, s2=s2)
    (w,) = run(program, "commit", A=transformed, y=y)
    t1 = [reference.round_div(each, 2**13) for each in t]
    z = [reference.add(mask, reference.mul(c, s)) for mask, s in zip(y, s1, strict=True)]
    (recovered,) = run(program, "recover", A=transformed, t1=t1, z=z, c=c)
    for i, row in enumerate(matrix):
        assert t[i] == reference.reduce(reference.add(reference.dot(row, s1), s2[i]), q)
        assert w[i] == reference.reduce(reference.dot(row, y), q)
        t0 = subtract(t[i], times(2**13, t1[i]))
        assert distance(subtract(recovered[i], w[i]), reference.mul(c, subtract(t0, s2[i])), q) == 0


@pytest.mark.parametrize("name", ["bfv", "ckks", "bgv_mul", "klss", "tfhe_blind_rotation"])
def test_default_sizes_need_no_fallback(name):
    assert hec("compile", EXAMPLES / f"{name}.he", "--target=c", "--emit=rns").stderr == ""
