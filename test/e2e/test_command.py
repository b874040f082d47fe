"""The options, output and errors of `hec`."""

import hashlib
import json
import re
import struct

import pytest
from harness import EXAMPLES, HAS_IFMA, TARGETS, hec

POLYMUL = [EXAMPLES / "polymul.he", "-DN=16", "-Dq=97"]
COPY = """
param q = 97
let R = Ring(4, q)
export fn copy(a: R) -> R { let b = a
  return b }
export fn hide(s: secret R) -> R { let t = s + s
  return t }
"""


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def test_help_and_version():
    assert re.fullmatch(r"hec \d+\.\d+\.\d+\n", hec("--version").stdout)
    assert all(command in hec("--help").stdout for command in ("compile", "run", "bench"))
    options = re.findall(r"^  --?([\w-]+)", hec("compile", "--help").stdout, re.MULTILINE)
    assert set(options) == {
        "help",
        "help-list",
        "D",
        "emit",
        "o",
        "output",
        "schedule",
        "schedule-file",
        "target",
        "word",
    }


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "name a command"),
        (["build"], "Unknown subcommand 'build'"),
        (["compile"], "name one .he file"),
        (["compile", "missing.he"], "missing.he"),
        (["compile", *POLYMUL, "--fast"], "Unknown command line argument '--fast'"),
        (["compile", *POLYMUL, "--target=arm"], "unknown target 'arm'; the targets are cpu, "),
        (["compile", *POLYMUL, "--schedule", "unroll=on"], "no schedule 'unroll'"),
        (["compile", *POLYMUL, "--schedule", "radix=3"], "'radix' cannot be '3'"),
        (["compile", *POLYMUL, "--schedule", "radix"], "--schedule takes name=value"),
        (["compile", *POLYMUL, "--emit=asm"], "the choices are poly, rns, kernel, loops"),
        (["compile", *POLYMUL, "--emit=poly", "-o", "out"], "leave out -o"),
        (["compile", *POLYMUL, "-D", "logq=3"], "logq"),
        (["compile", EXAMPLES / "polymul.he", "-DN=16385"], "16385"),
        (["run", *POLYMUL, "--function=f"], "no export 'f'; the exports are polymul"),
        (["run", *POLYMUL, "--fill=ones"], "the choices are random, max, zero"),
        (["run", *POLYMUL, "--input", "c=c.bin"], "no argument 'c'; the arguments are a, b"),
        (["run", *POLYMUL, "--input", "a=a.bin"], "cannot read 'a.bin'"),
        (["run", *POLYMUL, "--threads=5000"], "thread count"),
        (["bench", *POLYMUL, "--seconds=-1"], "--seconds"),
    ],
)
def test_bad_command(tmp_path, arguments, message):
    done = hec(*arguments, status=1, cwd=tmp_path)
    assert message in done.stderr
    assert done.stdout == ""
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("body, place", [("a * ", "3:1"), ("a * b", "2:41")])
def test_bad_program(tmp_path, source, body, place):
    rings = "let (R, S) = (Ring(4, 7), Ring(4, 9))"
    path = source(f"{rings}\nexport fn f(a: R, b: S) -> R {{ return {body}\n}}")
    lines = hec("compile", path.name, status=1, cwd=tmp_path).stderr.splitlines()
    assert lines[0].startswith(f"prog.he:{place}: error: ")
    assert lines[2].strip() == "^"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "compiler, message", [("no-such-cc", "'no-such-cc', which CC names"), ("false", "failed")]
)
def test_bad_compiler(compiler, message):
    assert message in hec("run", *POLYMUL, env={"CC": compiler}, status=1).stderr


def test_no_compiler(tmp_path):
    done = hec("run", *POLYMUL, env={"CC": "", "PATH": tmp_path}, status=1)
    assert "no C compiler was found" in done.stderr


@pytest.mark.skipif(HAS_IFMA, reason="needs a CPU without AVX-512 IFMA")
def test_missing_instructions():
    assert "--emulate" in hec("run", *POLYMUL, "--target=avx512", status=1).stderr


def test_emit_shows_each_stage():
    stages = ("poly", "rns", "kernel", "loops")
    poly, rns, kernel, loops = (hec("compile", *POLYMUL, f"--emit={s}").stdout for s in stages)
    assert "poly.mul" in poly
    assert "rns." in rns and "poly.mul" not in rns
    assert "kernel." in kernel and "rns." not in kernel
    assert "scf." in loops and loops != kernel


def test_seed_decides_the_operands():
    first = hec("run", *POLYMUL, "--check").stdout
    assert re.fullmatch(r"polymul: sha256 [0-9a-f]{64}, matches gmp\n", first)
    assert hec("run", *POLYMUL, "--check", "--seed=0").stdout == first
    assert hec("run", *POLYMUL, "--check", "--seed=1").stdout != first


@pytest.mark.parametrize(
    "q, fill, expected",
    [
        ("[97, 2**64]", "max", words(*[96] * 4, *[2**64 - 1] * 4)),
        ("2**64 + 6", "max", words(5, 1) * 4),
        ("97", "zero", words(0) * 4),
    ],
)
def test_fill_and_output(tmp_path, source, q, fill, expected):
    options = [f"-Dq={q}", f"--fill={fill}", "--function=copy", "--target=gmp"]
    done = hec("run", source(COPY), *options, "-o", tmp_path / "new" / "out")
    assert (tmp_path / "new" / "out" / "copy.b.bin").read_bytes() == expected
    assert done.stdout == f"copy: sha256 {hashlib.sha256(expected).hexdigest()}\n"


@pytest.mark.parametrize(
    "q, raw, message",
    [
        (
            "97",
            words(1, 2, 3),
            "has 24 bytes, but the argument 'a' is uint64_t[1][4], which has 32",
        ),
        ("[193, 97]", words(0, 97, 0, 0, 0, 0, 97, 0), "coefficient 2 modulo 97 is not below"),
        ("2**64 + 6", words(9, 0, 5, 1, 0, 0, 6, 1), "coefficient 3 is not below"),
    ],
)
def test_bad_input(tmp_path, source, q, raw, message):
    (tmp_path / "a.bin").write_bytes(raw)
    done = hec("run", source(COPY), f"-Dq={q}", "--input=a=a.bin", status=1, cwd=tmp_path)
    assert message in done.stderr


def test_secrets_stay_private(tmp_path, source):
    (tmp_path / "s.bin").write_bytes(words(1, 2, 3, 96))
    done = hec("run", source(COPY), "--function=hide", "--input=s=s.bin", "-o", ".", cwd=tmp_path)
    assert done.stdout == "hide: secret, so no digest\n"
    assert (tmp_path / "hide.t.bin").read_bytes() == words(2, 4, 6, 95)
    assert (tmp_path / "hide.t.bin").stat().st_mode & 0o077 == 0


def test_key_that_is_secret_anywhere_stays_private(tmp_path, source):
    path = source("""
    let R = Ring(4, 97)
    export fn marked(x: R, s: secret key R) -> R { return x + s }
    export fn unmarked(x: R, s: key R) -> R { return x - s }
    """)
    (tmp_path / "s.bin").write_bytes(words(1, 2, 3, 96))
    done = hec("run", path, "--function=unmarked", "--input=s=s.bin", "-o", ".", cwd=tmp_path)
    assert done.stdout == "unmarked: secret, so no digest\n"
    assert (tmp_path / "unmarked.result.bin").stat().st_mode & 0o077 == 0


def test_failed_call_writes_nothing(tmp_path, source):
    path = source(COPY + "export fn turn(a: R, g: int) -> R { return automorphism(a, g) }")
    done = hec("run", path, "--fill=zero", "--target=gmp", "-o", tmp_path / "out", status=1)
    assert "'turn' failed: the exponent of an automorphism is even" in done.stderr
    assert not (tmp_path / "out").exists()


def test_check_finds_a_wrong_word(tmp_path):
    """The C compiler here is faulty: it makes the portable path's calls flip one bit."""
    (tmp_path / "fault.c").write_text("""
    #include <stddef.h>
    #include <stdint.h>
    #include <string.h>
    const char *const *hec_context_variant(void *);
    int __real_hec_call_batch(void *, size_t, size_t, uint64_t **);
    int faulty_call(void *context, size_t function, size_t count, uint64_t **arguments) {
      int status = __real_hec_call_batch(context, function, count, arguments);
      arguments[0][5] ^= strcmp(*hec_context_variant(context), "c") == 0;
      return status;
    }
    """)
    faulty = tmp_path / "cc"
    faulty.write_text("""#!/bin/sh
    case "$*" in
      *-shared*) exec cc "$@" -Dfaulty_call=hec_call_batch fault.c ;;
      *) exec cc "$@" -Dhec_call_batch=__real_hec_call_batch ;;
    esac
    """)
    faulty.chmod(0o755)
    done = hec("run", *POLYMUL, "--target=c", "--check", env={"CC": faulty}, cwd=tmp_path, status=1)
    assert "'polymul' differs from gmp in 'result', first at coefficient 5: a word" in done.stderr


def test_bench():
    command = ["bench", EXAMPLES / "heaan_mul.he", "-DN=64", "-DlogQ=100", "--seconds=0"]
    command += TARGETS["avx512"]
    report = json.loads(hec(*command, "--json", env={"HEC_NUM_THREADS": 3}).stdout)
    assert (report["variant"], report["threads"]) == ("avx512", 3)
    assert report["emulated"] == (not HAS_IFMA)
    [mul] = report["functions"]
    assert mul["name"] == "mul"
    assert 0 < mul["min_ms"] <= mul["median_ms"]
    assert mul["prepare_ms"] > 0
    assert mul["kernels"]

    text = hec(*command).stdout
    assert ("emulated" in text) == (not HAS_IFMA)
    assert all(kernel["name"] in text for kernel in mul["kernels"])
