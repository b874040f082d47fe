"""Which schedule wins depends on the machine, so nothing here depends on it."""

import json
import signal
import subprocess

import pytest
from harness import EXAMPLES, HEC, hec

NTT = [EXAMPLES / "ntt.he", "-DN=8", "--target=c", "--function=forward"]
# Only `radix` and `butterfly` are left to change the code.
FIXED = "--schedule=ntt=merged,reduction=shoup,scaling=folded,delay_modulo=on"


def schedule_of(*options):
    return json.loads(hec("explain", *NTT, *options, "--json").stdout)["schedule"]


def test_the_search_saves_its_winner_and_keeps_what_is_fixed(tmp_path):
    fixed = [FIXED, "--schedule=butterfly=lazy"]
    report = json.loads(hec("tune", *NTT, *fixed, "--budget=600", "--json", cwd=tmp_path).stdout)
    assert report["finished"]
    names = [trial["schedule"] for trial in report["trials"]]
    assert names and all("butterfly=lazy" in name and "ntt=" not in name for name in names)
    # A GPU's settings give the same code here, and are not timed.
    assert not any("ntt_kernels" in name for name in names)
    assert schedule_of("--schedule-file", tmp_path / "ntt.schedule") == report["schedule"]


def test_an_interrupted_search_leaves_a_schedule(tmp_path):
    saved = tmp_path / "best.schedule"
    command = [HEC, "tune", *NTT, "--schedule=butterfly=lazy", "--budget=600", "-o", saved]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as tuner:
        assert tuner.stdout.readline()
        tuner.send_signal(signal.SIGTERM)
    assert "butterfly=lazy" in schedule_of("--schedule-file", saved)


def test_an_earlier_result_is_timed_first_and_other_files_stay(tmp_path):
    saved = tmp_path / "best.schedule"
    hec("tune", *NTT, "--budget=0", "-o", saved)
    saved.write_text(saved.read_text() + "radix = 2\n")
    report = json.loads(hec("tune", *NTT, "--budget=0", "-o", saved, "--json").stdout)
    assert [trial["schedule"] for trial in report["trials"]] == ["radix=2"]
    assert not report["finished"]

    saved.write_text("radix = 2\n")
    assert "was not written by hec tune" in hec("tune", *NTT, "-o", saved, status=1).stderr
    assert saved.read_text() == "radix = 2\n"


def test_a_schedule_file_as_users_save_it(tmp_path):
    path = tmp_path / "my schedule"
    path.write_bytes("\ufeff# für Zen\r\n\r\nradix\t= 4  # two stages\r\nfuse=off".encode())
    assert schedule_of("--schedule-file", path) == "fuse=off radix=4"
    assert schedule_of("--schedule=radix=2", "--schedule-file", path) == "fuse=off radix=2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nradix 4", ":2: expected 'name = value'"),
        ("radix = 3", ":1: the schedule 'radix' cannot be '3'"),
        ("fuse = on\nfuse = off", ":2: 'fuse' is set twice"),
    ],
)
def test_a_bad_schedule_file(tmp_path, text, message):
    path = tmp_path / "bad"
    path.write_text(text)
    assert f"{path}{message}" in hec("run", *NTT, "--schedule-file", path, status=1).stderr
