"""Each mistake in a kernel raises, and names the user's line."""

import inspect
import pickle

import pytest

import hec
from hec.std import heaan

R, S = hec.Ring(16, 97), hec.Ring(16, 193)
MISTAKES = {}


def mistake(message):
    """Registers a kernel whose last line is wrong."""
    return lambda function: MISTAKES.setdefault(function.__name__, (function, message))


@mistake("decided at compile time, when an element of Ring")
def branch(a: R):
    return a if a else -a


@mistake("when a run-time int has no value yet")
def comparison(a: R, n: int):
    return a if n > 0 else -a


@mistake("must be a compile-time integer, not a run-time int")
def loop_count(a: R, n: int):
    return sum(a for _ in range(n))


@mistake(r"cannot add an element of Ring\(16, 97\) and an element of Ring\(16, 193\)")
def other_ring(a: R, b: S):
    c = a * a
    return c + b


@mistake("use round_div")
def division(a: R):
    return a / 2


@mistake("and the real 0.5")
def real_factor(a: R):
    return a * 0.5


@mistake("only for an odd g")
def even_automorphism(a: R):
    return hec.automorphism(a, 4)


@mistake("cannot capture; pass it as an argument")
def captured_value(a: R):
    return a * R([1] * 16)


@mistake("cannot use a value of the type dict")
def strange_result(a: R):
    return {"a": a * a}


@mistake("not an integer polynomial of degree 16; reduce it")
def unreduced_result(a: R):
    z = hec.centered(a)
    return z


@mistake(r"result is declared as an element of Ring\(16, 193\)")
def wrong_result(a: R) -> S:
    return a * a


@mistake("(?s)HEAAN needs a power-of-two modulus.*in the standard library")
def library_requirement(a: R):
    return heaan.rescale(heaan.Ciphertext(a, a), 1)


@mistake("values nest more than")
def endless_list(a: R):
    items = [a * a]
    items.append(items)
    return items


@pytest.mark.parametrize(("function", "message"), MISTAKES.values(), ids=MISTAKES)
def test_mistake(function, message):
    lines, first = inspect.getsourcelines(function)
    with pytest.raises(hec.CompileError, match=message) as caught:
        hec.kernel(function)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.filename, error.lineno) == (__file__, first + len(lines) - 1)
    assert str(error).startswith(f"{__file__}:{error.lineno}:")


def test_bad_signatures():
    def float_argument(a: float):
        return a

    def no_ntt(a: hec.ntt(hec.Ring(16, 8))):
        return a

    def no_return(a: R):
        pass

    for function, message in [
        (lambda a: a, "the argument 'a' has no type"),
        (lambda *a: a, "take a hec.Array"),
        (float_argument, "expected a type"),
        (no_ntt, "has no NTT"),
        (no_return, "returns nothing"),
    ]:
        with pytest.raises(hec.CompileError, match=message) as caught:
            hec.kernel(function)
        assert caught.value.lineno == function.__code__.co_firstlineno


def test_a_traced_value_ends_with_its_kernel():
    kept = []

    def f(a: R):
        kept.append(a * a)
        return kept[0]

    def g(a: R):
        return a + kept[0]

    for use in (lambda: hec.compile([f, g]), lambda: hec.kernel(f), lambda: R(kept[0])):
        with pytest.raises(hec.CompileError, match="belongs to another kernel"):
            use()
    assert repr(kept[0]) == "<traced: an element of Ring(16, 97)>"


def test_he_files_show_the_line(source, tmp_path):
    path = source("export fn f(a: Ring(4, 5)) {\r\n  return a + b\r\n}", "né e.he")
    with pytest.raises(hec.CompileError, match=r"'b' is not defined.*\n  return a \+ b") as caught:
        hec.compile(path)
    assert (caught.value.filename, caught.value.lineno) == (str(path), 2)
    with pytest.raises(hec.CompileError, match="cannot read"):
        hec.compile(tmp_path / "missing.he")


def identity(a: R):
    return a


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target": "fpga"}, ValueError, "the targets are cpu, "),
        ({"schedule": {"radix": 3}}, ValueError, "cannot be '3'"),
        ({"word": 16}, ValueError, "32 or 64"),
        ({"threads": -1}, ValueError, "threads must be"),
        ({"tagret": "c"}, TypeError, "unknown option 'tagret'"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        hec.kernel(identity, **options)


def test_a_missing_c_compiler(monkeypatch, tmp_path):
    kernel = hec.kernel(identity)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.delenv("CC", raising=False)
        with pytest.raises(hec.BuildError, match="no C compiler was found; install clang or gcc"):
            kernel(R(1))
    assert kernel(R(1)) == R(1)


def test_a_fallback_warns_at_its_line():
    Even = hec.Ring(16, [6, 7])

    def slow(a: Even):
        return a * a

    with pytest.warns(hec.FallbackWarning, match="runs on GMP") as caught:
        hec.kernel(slow).ir("rns")
    assert (caught[0].filename, caught[0].lineno) == (__file__, slow.__code__.co_firstlineno + 1)


def test_a_schedule_file(tmp_path):
    def square(a: R):
        return a * a

    path = tmp_path / "square.schedule"
    path.write_text("radix = 2\n")
    chosen = hec.kernel(square, schedule=path).ir("kernel")
    assert chosen == hec.kernel(square, schedule={"radix": 2}).ir("kernel")
    assert chosen != hec.kernel(square).ir("kernel")
    path.write_text("# slower\nradix = 3\n")
    with pytest.raises(ValueError, match=r"square\.schedule:2: the schedule 'radix' cannot be '3'"):
        hec.kernel(square, schedule=str(path))
