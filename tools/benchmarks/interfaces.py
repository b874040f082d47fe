"""Times what surrounds a call: compiling, setting up, threads, Python and files."""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.cases import Case
from benchmarks.host import HEC, ROOT, hec, note, run
from benchmarks.tables import duration, markdown

PYTHON = ROOT / ".venv" / "bin" / "python"
HEADS = ["Case", "Compile", "Load", "Context", "Keys", "C", "2 threads", "Python", "`hec run`"]


def on_files(options: list[str], inputs: dict[str, int]) -> float:
    """The milliseconds of a whole command that reads every argument and writes the results."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for argument, size in inputs.items():
            (folder / argument).write_bytes(bytes(size))
        files = [f"--input={argument}={folder / argument}" for argument in inputs]
        times = []
        for _ in range(3):
            start = time.perf_counter()
            run(HEC, "run", *options, *files, "-o", folder / "results", cwd=ROOT)
            times.append(time.perf_counter() - start)
        return min(times) * 1e3


def measure(case: Case, target: str) -> list[str]:
    options = [case.program, *case.options(), f"--target={target}"]
    timed = [*options, f"--seconds={case.seconds}"]
    with tempfile.TemporaryDirectory() as empty:
        cold = json.loads(run(HEC, "bench", *timed, "--json", cwd=ROOT, HEC_CACHE_DIR=empty))
    two = hec("bench", *timed, "--threads=2")
    one = hec("bench", *timed, "--threads=1")
    (function,) = one["functions"]
    request = [case.program, case.function, case.settings(), target, case.word, case.seconds]
    python = run(PYTHON, Path(__file__).with_name("python_call.py"), json.dumps(request), cwd=ROOT)
    files = [option for option in options if option != "--in-place"]
    times = [
        *[cold["load_ms"], one["load_ms"], one["context_ms"], function["prepare_ms"]],
        *[function["min_ms"], two["functions"][0]["min_ms"], float(python) * 1e3],
        on_files([*files, "--threads=1"], function["input_bytes"]),
    ]
    memory = f"{one['peak_memory_bytes'] / 1e6:,.0f} MB"
    return [*[duration(ms) if ms else "" for ms in times], memory]


def print_interfaces(cases: list[Case], target: str) -> None:
    rows = []
    for index, case in enumerate(cases, 1):
        note(f"[{index}/{len(cases)}] {case.name}")
        rows.append([case.name, *measure(case, target)])
    print(markdown([*HEADS, "Peak memory"], rows))
