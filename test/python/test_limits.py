"""Sizes far past real use are refused from Python as they are in .he files."""

import itertools
import os
import struct
import sys
from pathlib import Path

import pytest
from harness import execute

import hec

R = hec.Ring(16, 97)


def nested(levels):
    value = [1]
    for _ in range(levels):
        value = [value]
    return value


def traced(body, type=R):
    def kernel(a):
        return body(a)

    kernel.__annotations__ = {"a": type}
    return hec.kernel(kernel)


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: hec.Ring(2**18, 97), "from 2 to 131072"),
        (lambda: hec.Ring(16, 2**65536 + 1), "needs 65537 bits, and the limit is 65536"),
        (lambda: hec.Ring(16, range(10**12)), "1000000000000 items"),
        (lambda: hec.Ring(16, hec.primes(16, [30] * 1025)), "1025 moduli"),
        (lambda: hec.Ring(16, nested(1000)), "nest more than 100"),
        (lambda: hec.primes(16, itertools.repeat(60, 2**20)), r"more than 2\*\*28 steps"),
        (lambda: hec.primes(16, [60], avoid=range(10**12)), "1000000000000 items"),
        (lambda: traced(lambda a: a * (1 << 2**25)), "limit is 16777216"),
        (lambda: traced(lambda a: R(hec.centered(a) ** 2**40)), "limit is 262144"),
        (lambda: traced(lambda a: a[0], hec.Array(R, 10**12)), "1000000000000 items"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(hec.CompileError, match=message):
        make()


def test_an_endless_family():
    with pytest.raises(ValueError, match="at most 4096 members"):
        hec.family(itertools.count())


def test_each_call_of_a_library_has_its_own_steps_and_returns_its_memory(source):
    """Together the calls take more of both than one program may."""
    text = """
    let big = 2**2**22
    fn work() { return len([big] * 256) + gcd(big, big) % 5 }
    """
    work = hec.library(source(text)).work
    assert [work() for _ in range(20)] == [257] * 20


def test_a_key_that_claims_a_huge_size_takes_no_memory():
    """Through a pipe, which has no size to compare the claim with."""
    key = (Path(__file__).with_name("stored") / "ckks" / "secret.key").read_bytes()
    read, write = os.pipe()
    os.write(write, key[:16] + struct.pack("<Q", 2**31) + key[24:])
    os.close(write)
    script = """
import hec, re
try:
    hec.load("/dev/stdin")
except hec.DataError as error:
    print(error, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    message, kilobytes = execute(sys.executable, "-c", script, stdin=read).stdout.rsplit(" ", 1)
    os.close(read)
    assert message == "'/dev/stdin' is truncated: it has 480 of 2147483648 bytes"
    assert int(kilobytes) < 2**19
