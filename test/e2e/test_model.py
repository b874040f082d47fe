"""tools/model-cycles counts what the machine code really runs."""

import platform

import pytest
from harness import EXAMPLES, HEC, ROOT, execute

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64 assembly")

MODEL = [ROOT / "tools" / "model-cycles", "--hec", HEC, EXAMPLES / "ntt.he"]


@pytest.mark.parametrize("compiler", ["clang-22", "gcc"])
def test_counts_the_products_of_an_ntt(compiler):
    rows, degree, stages = 40, 2**15, 15
    options = [f"-DN={degree}", f"-Dq=primes(N, [40 for i in range({rows})])"]
    lines = execute(*MODEL, "--cc", compiler, "--caches", *options).stdout.splitlines()
    [totals] = [line.split()[1:-1] for line in lines if line.startswith("ntt ")][1:]
    _, products, _, _, zen5, _, _, _, dram = (1e6 * float(cell) for cell in totals)

    # Three for each butterfly; in each square, 7 for twiddles and 16 for the last reduction.
    expected = rows * (3 * stages * degree // 16 + 23 * degree // 64)
    assert products == pytest.approx(expected, abs=1e4)
    assert zen5 >= products / 2
    assert dram >= 2 * 8 * rows * degree


def test_names_the_exports():
    error = execute(*MODEL, "--function=backward", status=1).stderr
    assert "no export 'backward'; the exports are forward, inverse" in error
