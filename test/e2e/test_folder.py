"""The folder that `hec compile` writes: what is in it, and that it builds on its own."""

import os
import re
import shutil

import pytest
from harness import EXAMPLES, HAS_IFMA, HEC, build_app, cmake_build, execute, hec

POLYMUL = [EXAMPLES / "polymul.he", "-DN=16", "-Dq=97"]


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_c_example(tmp_path, compiler):
    folder = tmp_path / "with spaces"
    hec("compile", EXAMPLES / "heaan_mul.he", "-DN=256", "-DlogQ=150", "-o", folder / "heaan_mul")
    shutil.copy(EXAMPLES / "call_heaan_mul.c", folder)
    log = build_app(folder, "call_heaan_mul.c", ["heaan_mul"], f"-DCMAKE_C_COMPILER={compiler}")
    assert execute(folder / "build" / "app").stdout == "a = 29, b = 21\n"

    commands = [line for line in log.splitlines() if " -c " in line and "hec_heaan_mul.dir" in line]
    assert commands and all(" -O2 " in line for line in commands)
    for flag, files in {"-mavx512ifma": "512", "-mavx512": "512|512dq", "-mavx": r"\w+"}.items():
        assert all(re.search(rf"_avx({files})\.c", line) for line in commands if flag in line)


def test_demo(tmp_path):
    path = f"{HEC.parent}{os.pathsep}{os.environ['PATH']}"
    cmake_build(EXAMPLES / "heaan_demo", tmp_path, env={"PATH": path, "CC": "clang-22"})
    output = execute(tmp_path / "heaan_demo").stdout
    assert 0 < float(re.search(r"largest error .*: (.*)", output)[1]) < 1e-4


AWKWARD = """
let R = Ring(2, 97)
export fn create(class: R, context: R, errno: int, I: key R, i: key R) -> R {
  return class * errno + context * (I * i)
}
export fn square(uint64_t: R) -> R { return uint64_t * uint64_t }
export fn square_batch(count: R) -> R { return -count }
"""

CALLER = """
#include "program_2_odd.h"
#include "time.h"
#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) if (!(condition)) return std::printf("line %d\\n", __LINE__)

int main() {
  hec_context *context, *other;
  hec_key *key;
  uint64_t a[] = {1, 2, 3, 4}, one[] = {1, 0}, x[] = {0, 1}, out[4];
  EXPECT(program_2_odd_create(1, &context) == HEC_OK);
  std::puts(hec_context_variant(context)->name);

  EXPECT(program_2_odd_prepare_I_i(context, one, x, &key) == HEC_OK);
  EXPECT(program_2_odd_create_2(context, out, a, a + 2, -1, key) == HEC_OK);
  EXPECT(out[0] == 97 - 1 - 4 && out[1] == 3 - 2);
  EXPECT(program_2_odd_square_batch(context, out, a) == HEC_OK && out[0] == 96);
  EXPECT(program_2_odd_square_batch_2(context, 2, a, a) == HEC_OK);
  EXPECT(a[0] == 97 - 3 && a[1] == 4 && a[2] == 97 - 7 && a[3] == 24);

  EXPECT(time_create(1, &other) == HEC_OK);
  EXPECT(time_square(other, out, x) == HEC_OK && out[0] == 96);
  EXPECT(time_square(context, out, x) == HEC_ERROR_WRONG_CONTEXT);
  EXPECT(time_square(nullptr, out, x) == HEC_ERROR_NULL_POINTER);
  EXPECT(time_create_2(other, out, a, a, 1, key) == HEC_ERROR_WRONG_KEY);
  hec_key_destroy(key);
  time_destroy(other);
  program_2_odd_destroy(context);
}
"""


def test_awkward_names_from_cpp(tmp_path, source):
    """Two programs in one process, one of them named like a system header."""
    hec("compile", source(AWKWARD, "2 odd*é\n\\.he"), cwd=tmp_path)
    hec("compile", source(AWKWARD, "time.he"), "--target=gmp", cwd=tmp_path)
    (tmp_path / "main.cpp").write_text(CALLER)
    build_app(tmp_path, "main.cpp", ["program_2_odd", "time"], "-DHEC_EMULATE_AVX512=ON")
    assert execute(tmp_path / "build" / "app").stdout == "avx512\n"


@pytest.mark.skipif(HAS_IFMA, reason="needs a CPU without AVX-512 IFMA")
def test_avx512_target_refuses_this_cpu(tmp_path):
    options = ["-DN=16", "-DlogQ=40", "--target=avx512"]
    hec("compile", EXAMPLES / "heaan_mul.he", *options, cwd=tmp_path)
    build_app(tmp_path, EXAMPLES / "call_heaan_mul.c", ["heaan_mul"])
    assert "this CPU lacks" in execute(tmp_path / "build" / "app", status=1).stderr


def test_contents(tmp_path):
    hec("compile", *POLYMUL, "--schedule", "radix=2", cwd=tmp_path)
    files = contents(tmp_path / "polymul")
    generated = {"CMakeLists.txt", "polymul.h", "polymul.c"}
    generated |= {f"polymul_{path}.c" for path in ("avx512", "avx512dq", "avx2", "c")}
    assert {name.split("/")[0] for name in files} == generated | {"core", ".hec-files"}
    for name in generated:
        assert files[name].splitlines()[0].endswith(b"-DN=16 -Dq=97 --schedule radix=2`")
    header = files["polymul.h"].decode()
    assert "uint64_t[1][16] in R0" in header
    assert "R0: N = 16, modulus 97" in header
    assert re.search(r"avx512: tables [1-9]\d*, workspace \d+", header)


def test_compiling_again_keeps_the_users_files(tmp_path):
    hec("compile", *POLYMUL, "--target=gmp", "-o", tmp_path / "out")
    mine = {"notes.txt": b"mine", "core/extra.c": b"mine too"}
    for name, text in mine.items():
        (tmp_path / "out" / name).write_bytes(text)
    (tmp_path / "fresh").mkdir()
    for folder in ("out", "fresh"):
        hec("compile", *POLYMUL, "--target=c", "-o", ".", cwd=tmp_path / folder)
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh") | mine
    assert not (tmp_path / "out" / "bigint").exists()


@pytest.mark.parametrize("name, edited", [("CMakeLists.txt", 0), ("core", 0), ("polymul.c", 1)])
def test_a_file_in_the_way_stops_everything(tmp_path, name, edited):
    if edited:
        hec("compile", *POLYMUL, "--target=gmp", "-o", tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("// mine\n")
    before = contents(tmp_path)
    assert f"{name}' is in the way" in hec("compile", *POLYMUL, "-o", tmp_path, status=1).stderr
    assert contents(tmp_path) == before


def test_output_is_a_file(source):
    path = source("mine", "notes")
    assert "is not a folder" in hec("compile", *POLYMUL, "-o", path, status=1).stderr
    assert path.read_text() == "mine"
