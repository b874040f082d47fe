"""When compiled code is reused, and that the cache survives crowds and crashes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import HEC, execute, hec

PROGRAM = """
param factor = 2
let R = Ring(16, 97)
export fn f(a: R) -> R { return a * factor }
"""
FALLBACK = """
let R = Ring(16, [6, 7])
export fn f(a: R) -> R { return a * a }
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEC_CACHE_DIR", str(tmp_path / "100% cache"))
    return tmp_path / "100% cache"


def is_cached(*arguments, env=None):
    return json.loads(hec("bench", "--seconds=0", "--json", *arguments, env=env).stdout)["cached"]


def test_key_covers_what_changes_the_code(cache, source):
    path = source(PROGRAM)
    assert not is_cached(path, "--target=c")
    objects = set(cache.glob("*.o"))
    assert is_cached(path, "--target=c")
    assert not is_cached(path, "--target=c", "-Dfactor=3")
    assert not is_cached(path, "--target=c", "--schedule=fuse=off")
    assert not is_cached(path, "--emulate")
    assert set(cache.glob("*.o")) == objects
    assert not is_cached(path, "--target=c", env={"CC": "gcc"})
    assert not is_cached(path, "--target=c", env={"CC": "gcc -O0 -g"})
    assert is_cached(path, "--target=c", "--seed=5", "--threads=1")


def test_another_cpu_shares_the_cache(cache, source):
    """Valgrind's CPU has no AVX-512, and stops at an instruction that it lacks."""
    command = [HEC, "run", source("export fn f(a: Ring(64, 257)) { return a * a }")]
    here = execute(*command).stdout
    assert execute("valgrind", "-q", "--tool=none", *command).stdout == here


def test_remarks_appear_once_and_on_every_run(tmp_path, source):
    path = source(FALLBACK)
    first, again = hec("run", path), hec("run", path)
    assert first.stderr.startswith(f"{path}:3:")
    remarks = [line for line in first.stderr.splitlines() if "remark:" in line]
    assert 0 < len(remarks) == len(set(remarks))
    assert again.stderr == first.stderr
    assert hec("compile", path, "-o", tmp_path / "out").stderr == first.stderr


def test_crowd_then_damage(cache, source):
    path = source(PROGRAM)
    with ThreadPoolExecutor() as pool:
        [output] = set(pool.map(lambda _: hec("run", path).stdout, range(3)))
    for entry in [*cache.glob("*.so"), *cache.glob("*.o")]:
        entry.write_bytes(entry.read_bytes()[:1000])
    assert hec("run", path).stdout == output
    assert is_cached(path)


def test_killed_build(cache, tmp_path, source):
    """The compiler's wrapper kills the hec that started it, halfway through the link."""
    wrapper, armed = tmp_path / "cc", tmp_path / "armed"
    wrapper.write_text(f"""#!/bin/sh
    cc "$@" || exit
    case "$*" in *-shared*) if rm "{armed}"; then kill -KILL $PPID; fi ;; esac
    """)
    wrapper.chmod(0o755)
    armed.touch()
    path, env = source(PROGRAM), {"CC": wrapper, "TMPDIR": tmp_path}
    hec("run", path, env=env, status=-9)
    assert not is_cached(path, env=env)
    assert is_cached(path, env=env)


def test_unusable_cache(source):
    path = source(PROGRAM)
    assert "set HEC_CACHE_DIR" in hec("run", path, env={"HEC_CACHE_DIR": path}, status=1).stderr
