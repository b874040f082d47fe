"""tools/bench, as far as it goes without the peers, which take minutes to build."""

import json
import sys

from harness import EXAMPLES, HEC, ROOT, defines, execute, hec


def bench(*arguments, env=None, **options):
    command = [sys.executable, ROOT / "tools" / "bench", *arguments]
    return execute(*command, env={"HEC": HEC} | (env or {}), **options)


def test_cases_are_chosen_by_the_start_of_their_names():
    names = bench("--list", "ckks", "ntt*/inverse/1024").stdout.split()
    assert names == ["ckks/mul/65536", *(f"ntt{bits}/inverse/1024" for bits in (46, 50, 60, 30))]
    assert "no case begins with 'fft'" in bench("fft", status=2).stderr
    assert "there is no peer 'ntl'" in bench("--peers=ntl", status=2).stderr


def test_a_peer_that_cannot_be_built_is_named_with_the_reason(tmp_path):
    # Where cargo is installed, it finds no compiler.
    env = {"XDG_CACHE_HOME": tmp_path, "RUSTC": tmp_path / "none", "CARGO_NET_OFFLINE": "true"}
    done = bench("ntt46/forward/1024", "--peers=tfhe-ntt", "--rounds=1", "--json", env=env)
    report = json.loads(done.stdout)
    assert report["missing_peers"]["tfhe-ntt"].startswith("it needs cargo, and ")
    assert report["missing_peers"]["hexl"] == "--peers leaves it out"
    (case,) = report["cases"]
    assert list(case["ms"]) == ["hec"] and case["ratio"] is None


def test_a_failure_of_hec_fails_the_run():
    done = bench("ntt46/forward/1024", "--peers=", "--schedule=radix=3", status=1)
    assert "hec failed on ntt46/forward/1024" in done.stdout
    assert "'radix' cannot be '3'" in done.stdout


def test_the_reordered_product_gives_the_same_words():
    options = defines(N=64, bits="[50] + [40] * 4", special="[46] * 2")
    reordered = ROOT / "tools" / "benchmarks" / "programs" / "ckks_mul_reordered.he"
    expected = hec("run", EXAMPLES / "ckks_mul.he", "--target=gmp", *options).stdout
    assert hec("run", reordered, "--target=c", *options).stdout == expected


def test_in_place_needs_an_argument_for_each_result(tmp_path):
    program = tmp_path / "twice.he"
    program.write_text("let R = Ring(16, 97)\nexport fn f(a: R) -> (R, R) { return (a + a, -a) }")
    done = hec("bench", program, "--target=gmp", "--in-place", status=1)
    assert "'f' cannot run in place: no argument is left" in done.stderr
