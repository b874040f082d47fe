"""Loops, constants, families and batches."""

import pickle

import numpy as np
import pytest
import reference as ref
from harness import EXAMPLES

import hec

N = 16
CHAIN = hec.primes(N, [30, 30])
Top = hec.Ring(N, CHAIN)
XS = [ref.reduce(ref.seeded(f"x{i}", N, 64), Top.modulus) for i in range(6)]


def level(count):
    return hec.Ring(N, CHAIN[:count])


@hec.family([1, 2], target="c")
def lookup(count):
    R = level(count)

    def member(query: hec.Array(R, 2), factor: R, table: hec.key(hec.Array(Top, 2))):
        total = sum(hec.map(lambda x, y: x * R(y), query, table))
        return total, hec.fold(lambda acc, x: acc * x, factor * R(hec.poly(range(N))), query)

    return member


def expected(count, query, factor):
    product = ref.mul(ref.mul(factor, list(range(N))), ref.mul(*query))
    return [ref.reduce(each, level(count).modulus) for each in (ref.dot(query, XS[4:]), product)]


def lists(results):
    return [each.tolist() for each in results]


@pytest.fixture(scope="module")
def bound():
    return lookup.bind(table=XS[4:])


def test_members(bound):
    assert list(lookup) == [1, 2]
    assert lookup.ir().count("poly.loop") == 4
    assert lists(lookup(1, XS[:2], XS[2], XS[4:])) == expected(1, XS[:2], XS[2])
    for family in [bound, pickle.loads(pickle.dumps(bound))]:
        for count in family:
            assert lists(family(count, XS[:2], factor=XS[2])) == expected(count, XS[:2], XS[2])


def test_bad_index(bound):
    with pytest.raises(ValueError, match="lookup has no count = 3; it has 1, 2"):
        bound(3, XS[:2], XS[2])
    with pytest.raises(TypeError, match="takes the integer count first, not list"):
        bound(XS[:2], XS[2])


def test_families_in_modules():
    tour = hec.compile(EXAMPLES / "tour.he", params={"N": N})
    assert repr(tour.masked) == "<hec.Family masked[l in [1, 2, 3]], target='cpu'>"
    module = hec.compile([lookup], target="c").bind(table=XS[4:])
    assert lists(module.lookup(2, XS[:2], XS[2])) == expected(2, XS[:2], XS[2])
    with pytest.raises(hec.CompileError, match="already an export named 'lookup'"):
        hec.compile([lookup, lookup])


def test_batch(bound):
    queries, factors = [XS[:2], XS[1:3], XS[2:4]], XS[3:]
    wanted = [expected(2, *call) for call in zip(queries, factors, strict=True)]
    assert [lists(each) for each in bound.batch(2, queries, factors)] == wanted
    assert [lists(each) for each in lookup[2].batch(queries, factors, XS[4:])] == wanted

    stacked = np.stack([Top(each).numpy() for each in factors])
    out = [(Top(), words) for words in stacked]
    assert bound.batch(2, queries, stacked, out=out) is out
    assert [[total.tolist(), Top(words).tolist()] for total, words in out] == wanted
    assert bound.batch(2, [], []) == []


def test_bad_batch(bound):
    with pytest.raises(ValueError, match="the batch has 1 item, but factor has 2"):
        bound.batch(2, [XS[:2]], XS[:2])
    with pytest.raises(TypeError, match="a sequence of values for 'factor', not int"):
        bound.batch(2, [XS[:2]], 1)
    with pytest.raises(ValueError, match=r"query\[1\] must have 2 items, not 1"):
        bound.batch(2, [XS[:2], XS[:1]], XS[:2])


def test_value_that_escapes_a_loop():
    def leaks(xs: hec.Array(Top, 2)):
        seen = []
        hec.map(lambda x: seen.append(x * x) or x, xs)
        return seen[0] + xs[0]

    with pytest.raises(hec.CompileError, match="belongs to the body of a loop") as caught:
        hec.kernel(leaks)
    assert caught.value.lineno == leaks.__code__.co_firstlineno + 3
