"""The model of the hls target, against the papers' tables and against the printed design."""

import json
import re

import pytest
from harness import EXAMPLES, hec

BFV_MUL = [EXAMPLES / "bfv_mul.he", "--target=hls"]
FV_BUDGET = "--schedule=dsps=208,brams=388"


def model_of(*options):
    return json.loads(hec("explain", *options, "--json").stdout)


# The Pease_nc rows of NTTSuite's Table I, at 196 MHz.
@pytest.mark.parametrize(
    ("butterflies", "n", "microseconds"),
    [
        (4, 1024, 7.18),
        (4, 4096, 31.93),
        (4, 16384, 146.96),
        (4, 65536, 669.30),
        (16, 1024, 2.27),
        (16, 4096, 8.60),
        (16, 16384, 37.50),
    ],
)
def test_nttsuite(butterflies, n, microseconds):
    options = [f"-DN={n}", "-Dq=primes(N, [32])", f"--schedule=butterflies={butterflies}"]
    forward = model_of(EXAMPLES / "ntt.he", "--target=hls", *options)["functions"][0]
    assert forward["instructions"]["ntt"]["cycles"] == pytest.approx(196 * microseconds, rel=0.05)


def test_bfv_mul_takes_half_the_fv_papers_cycles_in_its_resources(tmp_path):
    schedule = tmp_path / "tuned.schedule"
    tuned = json.loads(hec("tune", *BFV_MUL, FV_BUDGET, "-o", schedule, "--json").stdout)
    model = model_of(*BFV_MUL, "--schedule-file", schedule)
    (mul,) = model["functions"]
    assert tuned["cycles"] == mul["cycles"] <= 445_000
    assert model["dsps"] <= 208
    assert model["brams"] <= 388
    # 24 rows of operands, 72 of keys and 12 of results, each of 4096 32-bit words.
    assert mul["link_cycles"] == pytest.approx(108 * 4096 * 4 / 6.5, abs=1)

    # Nothing that is printed escapes the count: the two multipliers, and the bits of all memories.
    hec("compile", *BFV_MUL, "--schedule-file", schedule, "-o", tmp_path / "out")
    design = (tmp_path / "out/coprocessor.cpp").read_text()
    assert len(re.findall(r" \* [a-z(]", design)) == 2
    tables = re.findall(
        r"<(\d+)>\)? \w+(?:\[(\d+)\])?\[(\d+)\]", (tmp_path / "out/memories.h").read_text()
    )
    bits = sum(int(width) * int(banks or 1) * int(depth) for width, banks, depth in tables)
    assert 0.7 < bits / (model["brams"] * 36864 + model["logic_table_bits"]) <= 1


def test_seven_residue_units_make_the_fv_papers_calls():
    (mul,) = model_of(*BFV_MUL, "--schedule=residue_units=7,butterflies=2")["functions"]
    assert [mul["instructions"][name]["count"] for name in ("ntt", "intt")] == [14, 8]


def test_coprocessors_share_the_budget():
    one, two = (model_of(*BFV_MUL, f"--schedule=coprocessors={count}") for count in (1, 2))
    assert (two["dsps"], two["brams"]) == (2 * one["dsps"], 2 * one["brams"])
    assert two["budget"] == {"dsps": 2520, "brams": 912}
    assert "it does not fit" in hec("explain", *BFV_MUL, "--schedule=coprocessors=3").stdout


def test_tune_says_what_the_smallest_design_needs(tmp_path):
    done = hec("tune", *BFV_MUL, "--schedule=dsps=4", cwd=tmp_path, status=1)
    assert "no design fits 4 DSPs and 912 block RAMs; the smallest needs 8 and" in done.stderr
    assert not list(tmp_path.iterdir())
