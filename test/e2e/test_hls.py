"""The hls target: its C simulation against both vendors' headers, its folder and its scripts."""

import json
import re
import sysconfig
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT, STRICT, cmake_build, execute, hec

HLS = "--target=hls"
VITIS_HEADERS = Path(sysconfig.get_path("purelib"), "hls4ml/templates/vivado/ap_types")
MOCK_XRT = ROOT / "test/e2e/mock_xrt"


def simulate(program, schedule, *options, fill="random"):
    """Checks the results against gmp, and each loop's counts against the model."""
    command = [program, HLS, f"--schedule={schedule}", *options]
    done = hec("run", *command, "--check", "--count-accesses", f"--fill={fill}")
    reports = done.stdout.split("matches gmp")[1:]
    functions = json.loads(hec("explain", *command, "--json").stdout)["functions"]
    for report, function in zip(reports, functions, strict=True):
        loops = re.findall(r"^ +(\d+) +\d+ +(\d+) +(\d+) +\w+$", report, re.MULTILINE)
        assert {(claimed, counted) for _, claimed, counted in loops} == {("1", "1")}
        modelled = sum(each["iterations"] for each in function["instructions"].values())
        assert sum(int(iterations) for iterations, _, _ in loops) == modelled


@pytest.mark.parametrize(
    "schedule",
    [
        "ntt=pease_nc,butterflies=64",
        "ntt=pease,butterflies=1,vendor=catapult",
        "ntt=dit,butterflies=8,reduction=window",
        "ntt=dif,butterflies=2,vendor=catapult,reduction=barrett",
        "ntt=flat,butterflies=4,vendor=catapult",
        "ntt=stockham,butterflies=16,vendor=catapult,reduction=window",
        "ntt=six_step,butterflies=4,reduction=barrett",
    ],
)
def test_transforms(schedule):
    simulate(EXAMPLES / "ntt.he", schedule, "-DN=256")


@pytest.mark.parametrize(
    ("example", "schedule", "options"),
    [
        ("polymul", "vendor=catapult", ["-DN=2", "--word=32"]),
        ("bfv_mul", "reduction=window,butterflies=32,lift_lanes=16", ["-DN=64"]),
        ("bfv_mul", "vendor=catapult,residue_units=7,butterflies=2,conversion=crt", ["-DN=16"]),
        ("heaan_mul", "reduction=barrett,residue_units=2", ["-DN=16", "-DlogQ=100"]),
        (
            "ckks_mul",
            "vendor=catapult,reduction=window,residue_units=2",
            ["-DN=16", "-Dbits=[50, 40, 40]", "-Dspecial=[46, 46]"],
        ),
    ],
)
def test_examples(example, schedule, options):
    simulate(EXAMPLES / f"{example}.he", schedule, *options)


OPERATIONS = """
let N = 16
let R = Ring(N, primes(N, [62, 62]))
let (Wide, Odd, Small) = (Ring(N, 2**70), Ring(N, 3**50), Ring(N, [7, 15]))
let weights = poly([(-3)**i for i in range(N)])

export fn rotate(a: R, b: ntt R, c: Wide) -> (R, ntt R, Wide) {
  return (shift(a, 19), automorphism(b, 5) - 1, automorphism(c, -1))
}
export fn scale(a: R, c: Wide, s: Small) -> (Odd, Small, Wide) {
  let z = round_div(centered(a) * weights, 1000)
  return (Odd(z), s * Small(fast_lift(a)), Wide(floor_div(unsigned(c), 2**33)) * c)
}
export fn dot[n in range(1, 3)](a: [R; 2], k: key [R; 2]) -> R {
  return n * (a[0] * k[0] + a[1] * k[1])
}
export fn squares(a: [R; 3]) -> [R; 3] { return map(square, a) }
fn square(x) { return x * x }
"""


def test_operations(source):
    for fill in ("random", "max"):
        schedule = "vendor=catapult,residue_units=3,butterflies=2"
        simulate(source(OPERATIONS), schedule, fill=fill)


def test_a_conflict_is_reported_without_banking():
    options = ["-DN=16", HLS, "--schedule=banking=off,butterflies=2,vendor=catapult"]
    done = hec("run", EXAMPLES / "ntt.he", *options, "--check", "--count-accesses", status=1)
    assert "forward: sha256" in done.stdout
    assert "port conflict in residue_units: bank 0 of ram_file has 4 accesses" in done.stderr
    model = json.loads(hec("explain", EXAMPLES / "ntt.he", *options, "--json").stdout)
    assert model["functions"][0]["instructions"]["ntt"]["interval"] == 4


KEYED = "let R = Ring(16, 97)\nexport fn f(a: R, k: key R) -> R { return a * k }\n"


def test_the_folder_builds_its_test_bench_for_simulation_and_for_a_board(source, tmp_path):
    folder, build = tmp_path / "prog", tmp_path / "build"
    hec("compile", source(KEYED), HLS, "--schedule=coprocessors=2", "-o", folder)
    assert "nk=hec_coprocessor:2" in (folder / "link.cfg").read_text()
    (tmp_path / "main.c").write_text(
        '#include "prog.h"\nint main(void) { hec_context *c; return prog_create(1, &c); }\n'
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_subdirectory(prog)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE hec::prog)\n"
    )
    tools = {"HEC_HLS_INCLUDE": VITIS_HEADERS, "CXX": "clang++-22"}
    cmake_build(tmp_path, build, f"-DCMAKE_C_FLAGS={STRICT}", env=tools)
    execute(build / "app")
    bench = [build / "prog/hec_prog_testbench", folder / "vectors"]
    assert "0.bin: matches gmp" in execute(*bench).stdout

    mock = tmp_path / "libmock.so"
    design = [next(build.rglob(name)) for name in ("coprocessor.cpp.o", "counters.c.o")]
    execute(
        "cc",
        "-shared",
        "-fPIC",
        "-I",
        MOCK_XRT,
        MOCK_XRT / "xrt.c",
        *design,
        "-lstdc++",
        "-o",
        mock,
    )
    board = [f"-DHEC_XRT_INCLUDE={MOCK_XRT}", f"-DHEC_XRT_LIBRARY={mock}"]
    cmake_build(tmp_path, build, "-DHEC_HLS_BOARD=ON", *board)
    assert "XRT could not load" in execute(*bench, status=1, env={"HEC_XCLBIN": "none"}).stdout
    output = execute(*bench, env={"HEC_XCLBIN": mock}).stdout
    assert "opened hec_coprocessor:{hec_coprocessor_1}" in output
    assert "0.bin: matches gmp" in output

    vectors = bytearray((folder / "vectors/0.bin").read_bytes())
    vectors[0] ^= 1
    (folder / "vectors/0.bin").write_bytes(vectors)
    assert "differs from gmp's" in execute(*bench, status=1, env={"HEC_XCLBIN": mock}).stdout


# Runs a vendor's script, and prints each command that Tcl itself lacks.
MOCK_TOOL = """#!/usr/bin/env tclsh
proc unknown args {
  puts $args
  if {$args ne "csynth_design"} return
  file mkdir vitis/solution/syn/report
  set report [open vitis/solution/syn/report/csynth.xml w]
  puts $report {<profile><EstimatedClockPeriod>3.650</EstimatedClockPeriod>
    <Resources><BRAM_18K>31</BRAM_18K><DSP>27</DSP><FF>900</FF><LUT>1200</LUT></Resources>
    <AvailableResources><DSP>2520</DSP></AvailableResources>
    <PipelineII>1</PipelineII><PipelineDepth>3</PipelineDepth><PipelineDepth>17</PipelineDepth>}
  close $report
}
source [lindex $argv end]
"""
AWKWARD_NAME = "a b;[puts marker] $x {\n\\.he"


@pytest.fixture
def tool(tmp_path):
    path = tmp_path / "bin" / "vitis-run"
    path.parent.mkdir()
    path.write_text(MOCK_TOOL)
    path.chmod(0o755)
    return path


def test_synthesis_prints_the_tools_figures_beside_the_models(source, tmp_path, tool, monkeypatch):
    command = ["explain", source(KEYED, AWKWARD_NAME), HLS, "--synthesize"]
    assert "needs vitis-run" in hec(*command, status=1, env={"PATH": "/none"}).stderr
    assert "vendor=vitis" in hec(*command, "--schedule=vendor=catapult", status=1).stderr
    monkeypatch.setenv("PATH", str(tool.parent), prepend=":")
    output = hec(*command, "--schedule=part=zcu104,clock=250", cwd=tmp_path).stdout
    assert re.search(r"DSPs +24 +27\n", output)
    assert re.search(r"deepest pipeline +13 +17\n", output)

    (log,) = tmp_path.glob("*/vitis.log")
    commands = log.read_text().splitlines()
    assert {"set_part xczu7ev-ffvc1156-2-e", "create_clock -period 4.000"} < set(commands)
    assert "marker" not in commands
    added = re.findall(r"^add_files (?:-tb )?(\S+)", log.read_text(), re.MULTILINE)
    assert "vectors" in added
    assert all((log.parent / name).exists() for name in added)


def test_catapults_script(source, tmp_path, tool):
    schedule = "--schedule=vendor=catapult,part=xc7vx690tffg1761-3,dsps=3600,brams=1470,clock=125"
    hec("compile", source(KEYED, AWKWARD_NAME), HLS, schedule, "-o", tmp_path / "out")
    log = execute(tool, "catapult.tcl", cwd=tmp_path / "out").stdout
    assert "-family VIRTEX-7 -speed -3 -part xc7vx690tffg1761-3" in log
    assert "-CLOCK_PERIOD 8.000" in log
    assert "marker" not in log.splitlines()
    assert log.endswith("go extract\n")
    design = (tmp_path / "out/coprocessor.cpp").read_text()
    assert all(re.search(rf"\b{name}", design) for name in re.findall(r"/\.\.\./(\w+)", log))


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        (KEYED, "part=x;exit", "use a name such as zcu102"),
        (KEYED, "part=-help", "use a name such as zcu102"),
        (KEYED, "part=xcku040", "add its size with the schedules dsps and brams"),
        (KEYED, "butterflies=3", "a power of two from 1 to 64"),
        (KEYED, "reduction=montgomery", "use shoup, barrett or window"),
        (KEYED, "dsps=8", "this design needs 24 DSPs"),
        (KEYED.replace("key", "secret"), "rows=9", "2:11: error: a coprocessor cannot take a secr"),
        (KEYED.replace("key R", "int"), "rows=9", "cannot take a run-time `int`"),
    ],
)
def test_refusals(source, tmp_path, text, option, message):
    done = hec("compile", source(text), HLS, "--schedule", option, "-o", tmp_path / "out", status=1)
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_missing_headers_are_named(source):
    done = hec("run", source(KEYED), HLS, status=1, env={"HEC_HLS_INCLUDE": "/none"})
    assert "'/none', which HEC_HLS_INCLUDE names, has no ap_int.h" in done.stderr
