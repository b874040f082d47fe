"""Random programs against gmp, and the faults that such checks must catch."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from harness import EXAMPLES, HEC, ROOT, execute, hec

FOUND = sorted(Path(__file__).with_name("found").glob("*.he"))


def fuzz(*options, **more):
    return execute(sys.executable, ROOT / "tools/fuzz", *options, **more).stdout


def paths_in(summary):
    return set(re.findall(r"\d+ on (\w+)", summary))


def test_every_target_matches_gmp(tmp_path):
    summary = fuzz(
        "--programs=120", "--size=10", "--fuel=4", "--degrees", 8, 64, 64, "--output", tmp_path
    )
    assert paths_in(summary) == {"avx512", "avx512dq", "avx2", "c", "cuda", "hls"}
    assert "; 0 with their bounds" not in summary


def test_failures_that_were_found_stay_mended():
    assert fuzz(*FOUND).count(": passed: ") == len(FOUND) > 0


@pytest.mark.parametrize(
    ("build", "target", "path", "degree"),
    [
        ("asan", "avx2", "avx2", 64),
        ("tsan", "c", "c", 8192),
        ("haswell", "cpu", "avx2", 64),
        ("aarch64", "cpu", "c", 64),
    ],
)
def test_sanitizers_and_other_cpus(build, target, path, degree, tmp_path):
    options = [f"--build={build}", f"--targets={target}", f"--degrees={degree}"]
    summary = fuzz(*options, "--programs=1", "--size=4", "--fuel=3", "--output", tmp_path)
    assert paths_in(summary) == {path}


def planting(folder, name, *edits):
    """An environment whose clang-22 first edits the source file of this name, with sed."""
    (folder / "edits").write_text("\n".join(edits))
    script = folder / "clang-22"
    script.write_text(
        "#!/bin/sh\n"
        f'for file; do case $file in */{name}) sed -Ei -f "{folder}/edits" "$file"; esac; done\n'
        f'exec {shutil.which("clang-22")} "$@" -O0\n'
    )
    script.chmod(0o755)
    return {"CC": script, "PATH": f"{folder}:{os.environ['PATH']}"}


NTT = [EXAMPLES / "ntt.he", "-DN=16", "-Dq=primes(N, [62])"]
DROP_REDUCTION = ["program.c", "1i #define dropped(x, bound) (x)", "s/hec_sub_if_above64/dropped/g"]


def test_a_reduction_dropped_from_the_ir_is_refused():
    ir = hec("compile", *NTT, "--target=c", "--emit=kernel").stdout
    check = [HEC.with_name("hec-opt"), "--check-bounds"]
    execute(*check, input=ir)
    reductions = list(re.finditer(r"(%\w+) = mod\.reduce (%\w+) .*", ir))
    assert len(reductions) > 8
    for found in reductions[::2]:
        end = ir.index("\n", ir.index("kernel.yield", found.end()))
        rest = re.sub(rf"{found[1]}\b", found[2], ir[found.end() : end])
        dropped = ir[: found.start()] + rest + ir[end:]
        assert "could overflow" in execute(*check, input=dropped, status=1).stderr


def test_a_reduction_dropped_from_the_source_stops_the_checked_build(tmp_path):
    run = ["run", *NTT, "--target=c", "--schedule=assert_bounds=on"]
    hec(*run, "--check")
    done = hec(*run, env=planting(tmp_path, *DROP_REDUCTION), status=-signal.SIGABRT)
    assert re.search(r"mod.reduce is below \d times its modulus", done.stderr)


def test_a_dropped_reduction_is_found_and_shrunk(tmp_path):
    options = ["--targets=c", "--degrees=4", "--programs=1", "--size=4", "--output", tmp_path]
    report = fuzz(*options, env=planting(tmp_path, *DROP_REDUCTION), status=1)
    assert "differs from gmp's" in report
    (saved,) = tmp_path.glob("*.he")
    assert saved.read_text().count("export fn") == 1
    assert saved.read_text().count("let v") <= 3


def test_a_wrong_bank_index_is_caught(tmp_path):
    edit = r"0,/HEC_READ\(ram_file, (bank_[0-9]+)\)/ s//HEC_READ(ram_file, \1 \& 2)/"
    env = planting(tmp_path, "coprocessor.cpp", edit)
    run = ["run", *NTT, "--target=hls", "--schedule=butterflies=2,vendor=catapult"]
    assert "differs from gmp" in hec(*run, "--check", env=env, status=1).stderr
    assert "port conflict" in hec(*run, "--count-accesses", env=env, status=1).stderr
