"""Programs that unroll to thousands of operations."""

import pytest
from harness import hec

RING = "param n = 0\nlet R = Ring(64, primes(64, [40, 40]))\n"
STENCIL = """
export fn f(a: R) {
  return sum([shift(a, n * i + j) * (i * j + 2) for i in range(n) for j in range(n)])
}
"""
PRODUCTS = """
export fn f(a: [R; n * n], b: [R; n * n]) { return sum([x * y for (x, y) in zip(a, b)]) }
"""


@pytest.mark.parametrize("text", [STENCIL, PRODUCTS], ids=["stencil", "products"])
def test_4096_terms_share_a_few_kernels(source, tmp_path, text):
    """The C compiler's time goes to kernels, so those must not grow with the program."""
    hec("compile", source(RING + text), "-Dn=64", "--target=c", cwd=tmp_path)
    kernels = (tmp_path / "prog" / "prog_c.c").read_text().partition("HEC_UNOPTIMISED")[0]
    assert 0 < kernels.count("static void kernel_") < 20
    assert kernels.count("\n") < 10_000
