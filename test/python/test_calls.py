"""Arguments, results, `out=` and keys."""

import inspect
import itertools
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
import reference as ref
from harness import EXAMPLES, HAS_IFMA

import hec

R = hec.Ring(16, [97, 193])
Q = R.modulus
pytestmark = pytest.mark.filterwarnings("ignore::hec.FallbackWarning")
A, B, C = (ref.reduce(ref.seeded(label, 16, 20), Q) for label in "abc")
AB = ref.reduce(ref.mul(A, B), Q)


@dataclass(kw_only=True)
class Pair:
    a: R
    b: R


def mul(a: R, b: R):
    return a * b


def both(a: R, b: R):
    return a * b, b


def spectrum(a: hec.ntt(R), b: R) -> hec.ntt(R):
    return a * b


def rotate(a: R, gs: hec.Array(int, 2)):
    return hec.shift(hec.automorphism(a, gs[0]), gs[1])


def swap(pairs: hec.Array(Pair, 2)):
    return [Pair(a=pair.b, b=pair.a) for pair in reversed(pairs)]


def reverse(items: hec.Array(R, 3)):
    return items[::-1]


def keyed(a: R, j: hec.key(R), k: hec.key(R)):
    return a * (j * k)


def half_keyed(j: hec.key(R), a: R):
    return a * j


@pytest.fixture(scope="module")
def m():
    return hec.compile([mul, both, spectrum, rotate, swap, reverse, keyed, half_keyed])


@pytest.mark.parametrize("target", ["cpu", "avx512", "c", "gmp"])
def test_he_mul(target):
    params = {"N": 64, "logQ": 200, "logq": 130}
    emulate = target == "avx512" and not HAS_IFMA
    module = hec.compile(EXAMPLES / "heaan_mul.he", target=target, params=params, emulate=emulate)
    operands = [ref.seeded(f"x{i}", 64, 130) for i in range(4)]
    ka, kb = (ref.seeded(f"k{i}", 64, 400) for i in range(2))
    expected = list(ref.heaan_mul(*operands, ka, kb, 130, 200))
    for results in (
        module.mul(*operands, ka, kb),
        module.mul.bind(ka=ka, kb=kb)(*operands),
        module["mul"].bind(kb=kb)(*operands, ka=ka),
    ):
        assert [each.tolist() for each in results] == expected


def test_records_of_a_he_file(source):
    text = "record P { x, in_ }\nlet R = Ring(4, 17)\nexport fn f(p: P { x: R, in_: R }) {"
    f = hec.compile(source(text + "return P { x: p.in_, in_: p.x } }")).f
    p = f(([1] * 4, [2] * 4))
    assert (p.x.tolist(), p.in_.tolist()) == ([2] * 4, [1] * 4)
    assert list(f(p)) == [p.in_, p.x]
    assert pickle.loads(pickle.dumps(f))(f(p)) == pickle.loads(pickle.dumps(p)) == p
    assert repr(p).startswith("P(x=<hec.Poly")


def misaligned(words):
    array = np.zeros(words.nbytes + 1, np.uint8)[1:].view(np.uint64).reshape(words.shape)
    array[:] = words
    return array


class OnlyDLPack:
    """A CPU tensor of a library from before DLPack 1.0."""

    def __init__(self, words):
        self.words = words.view(np.int64)

    def __dlpack__(self, stream=None):
        return self.words.__dlpack__()

    def __dlpack_device__(self):
        return (1, 0)

    def __array__(self, dtype=None, copy=None):
        return self.words.view(np.uint64)


LAYOUTS = {
    "dense": np.array,
    "fortran": np.asfortranarray,
    "strided": lambda words: np.repeat(words, 3, axis=1)[:, ::3],
    "backwards": lambda words: words[::-1, ::-1].copy()[::-1, ::-1],
    "misaligned": misaligned,
    "memoryview": lambda words: memoryview(words.copy()),
    "dlpack": lambda words: OnlyDLPack(np.asfortranarray(words)),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_arrays_in_and_out(m, layout):
    a = layout(R(A).numpy())
    assert m.mul(a, B).tolist() == AB
    assert m.mul(a, B, out=a) is a
    assert np.array_equal(a, R(AB).numpy())


def test_out(m):
    x, y = R(A), R(B)
    assert m.mul(x, x, out=(x,)) is x
    assert x == R(ref.mul(A, A))
    x = R(A)
    assert m.both(x, y, out=(y, x)) == (R(AB), R(B)) == (y, x)
    first, second = m.both(A, B, out=(None, y))
    assert (first, second is y, y) == (R(AB), True, R(B))


def test_results_do_not_share_memory(m):
    results = [m.mul(A, R(i)) for i in range(6)]
    del results[::2]
    results += [m.mul(A, R(i)) for i in (7, 9, 11)]
    assert results == [R([i * c for c in A]) for i in range(1, 12, 2)]


def test_forms_are_converted(m):
    result = m.spectrum(A, B)
    assert result.ntt
    assert result.tolist() == AB
    assert m.spectrum(R(A), R(B, ntt=True)) == m.spectrum(R(A, ntt=True).numpy(), B) == result
    assert m.mul(result, R(1, word=32)).tolist() == AB


def test_narrow_words():
    narrow = hec.kernel(mul, word=32)
    result = narrow(R(A), R(B, word=32).numpy())
    assert (result.word, result.tolist()) == (32, AB)
    with pytest.raises(TypeError, match="must hold uint32 words, not uint64"):
        narrow(A, R(B).numpy())


def test_run_time_integers(m):
    assert m.rotate(A, [5, np.int8(-3)]) == R(ref.shift(ref.automorphism(A, 5), -3))
    with pytest.raises(hec.CallError, match=r"even|odd"):
        m.rotate(A, [2, 0])


def test_arrays_of_elements(m):
    items = m.reverse([A, R(B), R(C).numpy()])
    assert items == [R(C), R(B), R(A)]
    stacked = np.stack(m.reverse(items))
    m.reverse(stacked, out=stacked)
    assert [R(each) for each in stacked] == items
    m.reverse(items, out=items[1:] + items[:1])
    assert items == [R(C), R(A), R(B)]
    pairs = m.swap([Pair(a=A, b=B), (C, A)])
    assert pairs == [Pair(a=R(A), b=R(C)), Pair(a=R(B), b=R(A))]


def test_keys(m):
    abc, key = R(ref.mul(AB, C)), R(B)
    half = m.keyed.bind(j=key)
    key.numpy()[:] = 0
    assert half(A, C) == half.bind(k=C)(A) == m.keyed(A, B, C) == abc
    assert list(inspect.signature(half).parameters) == ["a", "k"]
    assert m.half_keyed(B, A) == m.half_keyed.bind(j=B)(A) == R(AB)
    bound = m.bind(j=B, k=C)
    for module in (bound, pickle.loads(pickle.dumps(bound))):
        assert (module.keyed(A), module.half_keyed(A)) == (abc, R(AB))
    assert half.check(A, k=C) == abc


def test_check_reports_a_difference(m, monkeypatch):
    monkeypatch.setattr(m.both, "with_options", lambda target: lambda a, b, out: (R(AB), R(a)))
    with pytest.raises(AssertionError, match=r"both: result\[1\] differs"):
        m.both.check(A, B)


def read_only():
    return np.broadcast_to(np.uint64(1), (2, 16))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.mul(A), TypeError, r"mul\(a, b\) needs a value for 'b'"),
        (lambda m: m.mul(A, A, A), TypeError, "takes 2 arguments, not 3"),
        (lambda m: m.mul(A, A, a=A), TypeError, "already has a value for 'a'"),
        (lambda m: m.mul(A, c=A), TypeError, "has no argument 'c'"),
        (lambda m: m.mul(A, None), TypeError, "mul: b must be a hec.Poly, .* not NoneType"),
        (lambda m: m.mul(A, hec.Ring(16, 97)()), TypeError, "b must be an element of Ring"),
        (lambda m: m.mul(A, np.zeros((2, 16))), TypeError, "uint64 words, not float64"),
        (lambda m: m.mul(A, np.zeros(32, np.uint64)), ValueError, r"\(2, 16\).* not \(32,\)"),
        (lambda m: m.mul(A, read_only() * 97), ValueError, "mul: b is not reduced"),
        (lambda m: m.mul(A, A, out=A), TypeError, "must be a hec.Poly or an array, not list"),
        (lambda m: m.mul(A, A, out=read_only()), ValueError, "is read-only"),
        (lambda m: m.mul(A, A, out=R(word=32)), ValueError, "word=64, not ntt=False, word=32"),
        (lambda m: m.both(A, A, out=R()), TypeError, "out must be a tuple of 2"),
        (lambda m: m.both(A, A, out=(R(),) * 2), ValueError, "one value for two results"),
        (lambda m: m.rotate(A, [1, 2**63]), OverflowError, r"gs\[1\] must fit"),
        (lambda m: m.rotate(A, [1, 0.5]), TypeError, "must be an integer, not float"),
        (lambda m: m.reverse([A, A]), ValueError, "items must have 3 items, not 2"),
        (lambda m: m.swap([(A, A), R()]), TypeError, r"pairs\[1\] must be a Pair record"),
        (lambda m: m.swap([(A, A), (A, [])]), ValueError, "must have 16 coefficients, not 0"),
        (lambda m: m.keyed.bind(a=A), TypeError, "no key 'a' to bind; it has j, k"),
        (lambda m: m.keyed.bind(j=A)(A, A, j=A), TypeError, "already has a value for 'j'"),
        (lambda m: m.bind(z=A), TypeError, "has a key 'z'"),
        (lambda m: m.divide, AttributeError, "no export 'divide'; it has mul, both"),
        (lambda m: m.ir("llvm"), ValueError, "the stages are poly, rns, kernel, loops"),
    ],
)
def test_refusals(m, call, error, message):
    with pytest.raises(error, match=message):
        call(m)


def test_any_result_may_lie_over_any_operand():
    M = hec.Ring(64, hec.primes(64, [60, 30, 30]))

    @hec.kernel(target="avx512" if HAS_IFMA else "c")
    def mixed(a: M, b: M, c: M):
        return a + c, b * c + hec.automorphism(a, 5), c

    values = [ref.reduce(ref.seeded(label, 64, 120), M.modulus) for label in "abc"]
    expected = mixed(*values)
    for places in itertools.permutations(range(3)):
        operands = [M(value) for value in values]
        assert mixed(*operands, out=tuple(operands[place] for place in places)) == expected
