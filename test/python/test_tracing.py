"""What Python functions become. These tests need no C compiler."""

import functools
import inspect
import pickle
import runpy
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import harness
import numpy as np
import pytest
from harness import EXAMPLES

import hec
from hec.std import heaan, rlwe

R = hec.Ring(16, [97, 193])
HEADER = "let R = Ring(16, [97, 193])\n"


@pytest.mark.parametrize("stage", ["poly", "rns", "kernel", "loops"])
def test_he_mul_has_the_ir_of_the_he_file(stage):
    traced = runpy.run_path(str(EXAMPLES / "heaan_mul.py"))["heaan_mul"]()
    printed = harness.hec("compile", EXAMPLES / "heaan_mul.he", f"--emit={stage}").stdout
    assert traced.ir(stage) == hec.compile(EXAMPLES / "heaan_mul.he").ir(stage) == printed


def test_every_operation(source):
    @hec.kernel
    def f(a: hec.ntt(R), b: hec.secret(R), n: int, *, power=3) -> tuple[R, hec.ntt(R)]:
        z = hec.centered(a) * hec.fast_lift(b) - hec.unsigned(a)
        u = R(hec.floor_div(z, 7) + hec.round_div(z, hec.bound(z))) ** power
        v = 1 - hec.shift(hec.automorphism(-a, 5), n) * n + np.int64(2) * b.ring(b.degree)
        return u, v

    text = """export fn f(a: ntt R, b: secret R, n: int) -> (R, ntt R) {
      let z = centered(a) * fast_lift(b) - unsigned(a)
      let u = R(floor_div(z, 7) + round_div(z, bound(z)))**3
      let v = 1 - shift(automorphism(-a, 5), n) * n + 2 * b.ring(b.degree)
      return (u, v)
    }"""
    assert f.ir() == hec.compile(source(HEADER + text)).ir()


@dataclass(frozen=True)
class Pair:
    a: R
    b: "R"

    def __add__(self, other):
        return Pair(self.a + other.a, self.b + other.b)


class Named(NamedTuple):
    a: R
    b: R


@pytest.mark.parametrize("pair", [Pair, Pair(R, R), Named, rlwe.CiphertextOf(R), "Pair"])
def test_loops_helpers_and_records(pair, source):
    @hec.kernel
    def f(xs: hec.Array(pair, 3), weights: Annotated[list, hec.key(hec.Array(R, 3))]):
        total = functools.reduce(Pair.__add__, [Pair(x.a, x.b) for x in xs[:2]])
        dot = sum(x.b * w for x, w in zip(xs, weights, strict=True))
        return total, dot

    text = """record Pair { a, b }
    export fn f(xs: [Pair { a: R, b: R }; 3], weights: key [R; 3]) {
      let total = Pair { a: xs[0].a + xs[1].a, b: xs[0].b + xs[1].b }
      let dot = 0
      for (x, w) in zip(xs, weights) { dot = dot + x.b * w }
      return (total, dot)
    }"""
    assert f.ir() == hec.compile(source(HEADER + text)).ir()


def test_standard_library(source):
    Level, Key = (heaan.CiphertextOf(heaan.Level(16, bits)) for bits in (100, 200))

    @hec.kernel
    def f(x: Level, evk: hec.key(Key)) -> heaan.CiphertextOf(heaan.Level(16, 70)):
        a, b = heaan.mul(x, Pair(x.a, x.b), evk=evk)
        return heaan.rescale(heaan.rlwe.Ciphertext(a, b=b), 30)

    text = """import heaan
    fn T(bits) { return heaan.CiphertextOf(heaan.Level(16, bits)) }
    export fn f(x: T(100), evk: key T(200)) { return heaan.rescale(heaan.mul(x, x, evk), 30) }"""
    assert f.ir() == hec.compile(source(text)).ir()
    assert str(inspect.signature(heaan.mul)) == "(x, y, evk)"
    assert "rescale" in dir(heaan)
    assert not hasattr(heaan, "bootstrap")


def test_own_library_with_functions_in_both_directions(source):
    text = """let third = 1 / 3
    fn twice(f, x) { return f(f(x)) }
    fn times(n) { return fn(x) { return n * x } }
    fn forever(x) { return [forever(x) for _ in [1]] }"""
    library = hec.library(source(text))
    assert library.twice(library.times(3), 2) == 18
    assert float(library.third) == 1 / 3

    def f(a: R):
        return library.twice(lambda x: library.times(5)(x * a), a)

    assert hec.kernel(f).ir().count("poly.mul") == hec.kernel(f).ir().count("poly.scale") == 2
    with pytest.raises(hec.CompileError, match="give the recursion a base case"):
        library.forever(1)
    with pytest.raises(ZeroDivisionError):
        library.twice(lambda x: 1 // x, 0)


def test_a_kernel_inside_a_kernel_is_inlined():
    @hec.kernel
    def square(a: R):
        """Squares."""
        return a * a

    @hec.kernel(target="c")
    def fourth(a: R):
        return square(a=square(a))

    assert fourth.ir().count("poly.mul") == 2
    assert square.__doc__ == "Squares."
    assert repr(fourth) == f"<hec.Kernel fourth(a: {R}) -> {R}, target='c'>"
    assert repr(hec.compile([square, fourth])).startswith("<hec.Module square with square, fourth")


def test_annotations_in_text_see_local_variables():
    Local = hec.Ring(4, 5)

    @hec.kernel(target="gmp")
    def f(a: "Local") -> "hec.Array(Local, 1)":
        return [a]

    assert "!poly.element<4, [5]>" in pickle.loads(pickle.dumps(f)).ir()


def test_params(source):
    path = source(
        "param q = 5\nparam on = false\nrequire on\nexport fn f(a: Ring(4, q)) {return a}"
    )
    for q, spelt in [(7, "[7]"), ([3, np.int8(5)], "[3, 5]"), ("2 + 9", "[11]")]:
        assert f"element<4, {spelt}>" in hec.compile(path, params={"q": q, "on": True}).ir()
    huge = hec.compile(path, params={"q": 3**20000, "on": 1})
    assert inspect.signature(huge.f).return_annotation.modulus == 3**20000
    with pytest.raises(hec.CompileError, match="no param 'N'; its params are q, on"):
        hec.compile(path, params={"N": 4})


@pytest.mark.parametrize("target", hec.targets)
def test_every_target_writes_the_folder_of_the_command(target, tmp_path):
    program = EXAMPLES / "heaan_mul.he"
    options = ["-DN=64", "-DlogQ=100", f"--target={target}", "--schedule=radix=4,fuse=off"]
    harness.hec("compile", program, *options, "-o", tmp_path / "command")
    schedule = {"radix": "4", "fuse": False}
    module = hec.compile(program, params={"N": 64, "logQ": 100}, target=target, schedule=schedule)
    module.write(tmp_path / "python")

    def files(folder):
        paths = [path for path in folder.rglob("[!.]*") if path.is_file()]
        return {path.relative_to(folder): path.read_bytes().split(b"\n", 1)[1] for path in paths}

    assert files(tmp_path / "python") == files(tmp_path / "command")
    assert "hec.compile(" in (tmp_path / "python" / "heaan_mul.h").read_text()
    assert ("#pragma HLS" if target == "hls" else "hec_variant") in module.mul.source()
    with pytest.raises(OSError, match="not a folder"):
        module.write(tmp_path / "python" / "heaan_mul.h")
