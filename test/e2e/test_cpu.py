"""What only some CPU paths have: doubles, 32-bit lanes and pieced products."""

import pytest
import reference as ref
from harness import AVX512DQ, CPU_FLAGS, TARGETS, execute, hec
from test_folder import build_app

# The largest prime of each class, whose bounds are the tightest.
EVERY_CLASS = """
param N = 256
param bits = [30, 50]
let R = Ring(N, primes(N, bits))
let Limbs = Ring(N, 2**110)

export fn f(a: [ntt R; 5], k: key [R; 5], b: R, c: Limbs) -> (R, Limbs) {
  return (sum([x * y for (x, y) in zip(a, k)]) + R(centered(c)), Limbs(centered(b)))
}
"""


@pytest.mark.parametrize(
    "options",
    [
        [*TARGETS["avx2"], "-Dbits=[30, 47, 50, 62]", "-DN=64"],
        [*TARGETS["avx2"], "-Dbits=[40]", "-DN=64", "--schedule=multiplier=pieced"],
        [*AVX512DQ, "--schedule=radix=4"],
        [*TARGETS["avx512"], "-Dbits=[30, 29]", "--word=32", "--schedule=radix=4"],
    ],
    ids=["avx2", "pieced", "avx512dq", "16 lanes"],
)
def test_every_class_of_prime(source, options):
    for fill in ["random", "max"]:
        done = hec("run", source(EVERY_CLASS), *options, "--check", f"--fill={fill}")
        assert "matches gmp" in done.stdout and done.stderr == ""


def test_the_largest_sum_that_stays_in_doubles(source):
    # 16 terms of 48 by 48 bits reach 2^100. The small prime has the largest quotient.
    path = source("""
        let q = primes(64, [48] * 16 + [31])
        export fn f(a: Ring(64, q[:15])) { return Ring(64, q[15:])(centered(a)) }""")
    assert "matches gmp" in hec("run", path, *TARGETS["avx2"], "--check").stdout


CALLER = """
#include "prog.h"
#include <stdio.h>
#include <xmmintrin.h>

int main(void) {
  // Rounds upwards, flushes to zero, and traps on every exception.
  const unsigned mode = _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
  uint64_t a[64], square[64];
  hec_context *context;
  for (uint64_t i = 0; i < 64; ++i) a[i] = i * i * i << 30;
  if (prog_create(1, &context) != HEC_OK) return 1;
  _mm_setcsr(mode);
  if (prog_square(context, square, a) != HEC_OK || _mm_getcsr() != mode) return 2;
  for (int i = 0; i < 64; ++i) printf("%lu\\n", square[i]);
  prog_destroy(context);
}
"""


@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2")
@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_the_callers_floating_point_settings_change_nothing(tmp_path, source, compiler):
    q = ref.primes(64, [50])[0]
    path = source(f"export fn square(a: Ring(64, {q})) {{ return a * a }}")
    hec("compile", path, "--target=avx2", cwd=tmp_path)
    (tmp_path / "main.c").write_text(CALLER)
    flags = [f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_C_FLAGS=-ffast-math -ffp-contract=fast"]
    build_app(tmp_path, "main.c", ["prog"], *flags)
    a = [i**3 << 30 for i in range(64)]
    words = execute(tmp_path / "build" / "app").stdout.split()
    assert list(map(int, words)) == ref.reduce(ref.mul(a, a), q)
