"""`--word=32`: rows of uint32_t, against plain Python integers."""

import random
import struct
from math import prod

import pytest
import reference as ref
from harness import EXAMPLES, TARGETS, Program, execute, hec
from test_folder import build_app

WORD = "--word=32"
N = 128
PRIMES = ref.primes(N, [32, 30, 20])

on_every_target = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


def sample(q, n=N):
    return [q - 1, 0] + [random.randrange(q) for _ in range(n - 2)]


@pytest.fixture(autouse=True)
def seed():
    random.seed(1)


@on_every_target
def test_ntt(target):
    program = Program(EXAMPLES / "ntt.he", WORD, N=N, q=PRIMES)
    assert program.arguments["forward"]["a"].width == 4
    a = sample(prod(PRIMES))
    [entries] = program.run("forward", {"a": a}, *target)
    for p in PRIMES:
        assert ref.reduce(entries, p) == ref.ntt(a, p, ref.smallest_root(N, p))
    assert program.run("inverse", {"a": entries}, *target) == [a]


@on_every_target
@pytest.mark.parametrize(
    "n, basis", [(N, PRIMES), (N, [2**32]), (N, [2**13]), (N, [3329]), (2, [2]), (8, [17, 97])]
)
def test_product(source, target, n, basis):
    text = f"let R = Ring({n}, {basis})\nexport fn f(a: R, b: R) -> R {{ return a * b }}"
    q = prod(basis)
    a, b = sample(q, n), sample(q, n)
    got = Program(source(text), WORD).run("f", {"a": a, "b": b}, *target)
    assert got == [ref.reduce(ref.mul(a, b), q)]


@on_every_target
def test_arrays_and_keys(source, target):
    text = f"""
    let R = Ring({N}, {PRIMES})
    export fn f(xs: [R; 3], ks: key [R; 2]) -> [R; 3] {{
      return [xs[0] * ks[0] + xs[2] * ks[1], xs[1], ks[1]]
    }}
    """
    q = prod(PRIMES)
    xs, ks = [sample(q) for _ in range(3)], [sample(q) for _ in range(2)]
    total = ref.reduce(ref.add(ref.mul(xs[0], ks[0]), ref.mul(xs[2], ks[1])), q)
    got = Program(source(text), WORD).run("f", {"xs": xs, "ks": ks}, *target)
    assert got == [[total, xs[1], ks[1]]]


@on_every_target
def test_fallback(source, target):
    text = f"""
    let (Even, R) = (Ring({N}, [2**32, 15]), Ring({N}, {PRIMES}))
    export fn f(a: Even, b: R) -> (Even, R) {{ return (a * a, R(centered(a)) * b) }}
    """
    even, q = 15 * 2**32, prod(PRIMES)
    a, b = sample(even), sample(q)
    program = Program(source(text), WORD)
    assert program.run("f", {"a": a, "b": b}, *target) == [
        ref.reduce(ref.mul(a, a), even),
        ref.reduce(ref.mul(ref.centered(a, even), b), q),
    ]
    assert target == TARGETS["gmp"] or "remark" in program.remarks


@on_every_target
def test_narrow_and_wide_rings(source, target):
    basis = PRIMES[:1] + ref.primes(N, [50])
    text = f"""
    let (Low, Mixed) = (Ring({N}, {basis[0]}), Ring({N}, {basis}))
    let (Small, Wide) = (Ring({N}, 2**32), Ring({N}, 2**100))
    export fn f(a: Low, b: Mixed, c: Small, d: Wide) -> (Low, Low, Mixed, Small, Wide) {{
      return (Low(b), a * Low(b), Mixed(centered(a)) * b, Small(d) + c, Wide(unsigned(c)) * d)
    }}
    """
    program = Program(source(text), WORD)
    types = program.arguments["f"]
    assert [each.width for each in types.values()] == [4, 8, 4, 16]
    operands = {name: sample(each.modulus) for name, each in types.items()}
    a, b, c, d = operands.values()
    assert program.run("f", operands, *target) == [
        ref.reduce(b, basis[0]),
        ref.reduce(ref.mul(a, b), basis[0]),
        ref.reduce(ref.mul(ref.centered(a, basis[0]), b), prod(basis)),
        ref.reduce(ref.add(d, c), 2**32),
        ref.reduce(ref.mul(c, d), 2**100),
    ]


@pytest.mark.parametrize("fill", ["random", "max"])
def test_generated_inputs_do_not_depend_on_the_word(source, tmp_path, fill):
    path = source("let R = Ring(8, [2**32, 97])\nexport fn f(a: R) -> R { return -a }")
    words = []
    for bits, code in ((32, "I"), (64, "Q")):
        done = hec("run", path, f"--word={bits}", f"--fill={fill}", "--check", "-o", tmp_path)
        assert "matches gmp" in done.stdout
        words.append(struct.unpack(f"<16{code}", (tmp_path / "f.result.bin").read_bytes()))
    assert words[0] == words[1] and any(words[0])


@pytest.mark.parametrize(
    "data, message",
    [
        (bytes(64), "has 64 bytes, but the argument 'a' is uint32_t[2][4], which has 32"),
        (struct.pack("<8I", 0, 0, 0, 0, 0, 17, 0, 0), "coefficient 1 modulo 17 is not below"),
    ],
    ids=["wide", "unreduced"],
)
def test_bad_input(source, tmp_path, data, message):
    path = source("let R = Ring(4, [97, 17])\nexport fn f(a: R) -> R { return -a }")
    (tmp_path / "a").write_bytes(data)
    assert message in hec("run", path, WORD, f"--input=a={tmp_path / 'a'}", status=1).stderr


CALLED = f"""
let (R, Wide) = (Ring({N}, {PRIMES[0]}), Ring({N}, 2**40))
export fn times(a: R, k: key R) -> R {{ return a * k }}
export fn widen(a: R) -> Wide {{ return Wide(unsigned(a)) }}
"""

CALLER = """
#include "prog.h"
#include <stdio.h>

#define EXPECT(condition) if (!(condition)) return fprintf(stderr, "line %d\\n", __LINE__)

enum { N = PROG_TIMES_A_WORDS };

int main(void) {
  // Each buffer starts 4 bytes past an 8-byte boundary, between words that must stay zero.
  static _Alignas(8) uint32_t words[2 * N + 2], key_words[N + 1];
  static uint64_t wide[N + 1];
  uint32_t *a = words + 1, *k = key_words + 1;
  for (uint32_t i = 0; i < 2 * N; ++i) a[i] = 1000000 * i;
  k[0] = 3;

  hec_context *context;
  hec_key *key;
  EXPECT(prog_create(1, &context) == HEC_OK);
  EXPECT(prog_prepare_k(context, k, &key) == HEC_OK);
  EXPECT(prog_times_batch(context, 2, a, a, key) == HEC_OK);
  for (uint32_t i = 0; i < 2 * N; ++i) EXPECT(a[i] == 3000000 * i);
  EXPECT(words[0] == 0 && words[2 * N + 1] == 0);
  EXPECT(prog_widen(context, wide, a) == HEC_OK && wide[N - 1] == a[N - 1]);

  EXPECT(prog_widen(context, wide, (void *)((char *)a + 2)) == HEC_ERROR_MISALIGNED);
  EXPECT(prog_widen(context, (void *)((char *)wide + 4), a) == HEC_ERROR_MISALIGNED);
  hec_key_destroy(key);
  prog_destroy(context);
  return 0;
}
"""


@pytest.mark.parametrize("target", TARGETS)
def test_c_caller(source, tmp_path, target):
    hec("compile", source(CALLED), WORD, f"--target={target}", cwd=tmp_path)
    header = (tmp_path / "prog" / "prog.h").read_text()
    assert f"uint32_t[1][{N}] in R0" in header and f"uint64_t[1][{N}] in R1" in header
    source(CALLER, "main.c")
    build_app(tmp_path, "main.c", ["prog"], "-DHEC_EMULATE_AVX512=ON", "-DHEC_EMULATE_AVX2=ON")
    execute(tmp_path / "build" / "app")
