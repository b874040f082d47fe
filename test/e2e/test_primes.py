"""`hec primes --one-correction` against the search of the Barrett paper's Theorem 1."""

import pytest
from harness import hec


def corrects_once(q):
    m = q.bit_length()
    mu = 4**m // q
    return all(j - ((j * q >> m - 1) * mu >> m + 1) <= 1 for j in range(q - 1))


@pytest.mark.parametrize("bits", [5, 9, 12, 13])
def test_the_search_agrees(bits):
    command = ["primes", "--degree=2", f"--bits={bits}", "--count=all"]
    primes = [int(line) for line in hec(*command).stdout.split()]
    kept = [int(line) for line in hec(*command, "--one-correction").stdout.split()]
    assert kept == [q for q in primes if corrects_once(q)]
