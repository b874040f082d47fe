"""Reruns the papers' comparisons of algorithms, and prints them as Markdown."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

from benchmarks.host import CommandError, compile_ahead, cpu_field, hec, note
from benchmarks.tables import duration, markdown

TARGETS = ["avx512", "avx512dq", "avx2", "c", "cuda"]
CELL_SECONDS = 0.1


def read_tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("papers.toml").read_text())


def targets_at_hand() -> list[str]:
    found = []
    for target in TARGETS:
        try:
            hec("bench", "examples/ntt.he", f"--target={target}", "--seconds=0")
            found.append(target)
        except CommandError as error:
            print(f"Not run on `{target}`: {error.reason}\n")
    return found


def time_table(table: dict[str, Any], targets: list[str]) -> str:
    cells = {
        (row, target, column): [*table["options"], *first, *second, f"--target={target}"]
        for row, first in table["rows"].items()
        for target in targets
        for column, second in table["columns"].items()
    }
    compile_ahead(list(cells.values()))
    rows: dict[str, list[str]] = {row: [row] for row in table["rows"]}
    reasons = []
    for (row, target, column), options in cells.items():
        try:
            report = hec("bench", *options, "--threads=1", f"--seconds={CELL_SECONDS}")
            rows[row].append(duration(report["functions"][0]["min_ms"]))
        except CommandError as error:
            rows[row].append("refused")
            reasons.append(f"\n\n{row}, {column}, on `{target}`: {error.reason}")
    header = [f"`{target}`: {column}" for target in targets for column in table["columns"]]
    return markdown(["", *header], list(rows.values())) + "".join(reasons)


def tune_table(table: dict[str, Any], target: str, budget: float) -> str:
    rows = []
    for label, options in table["tune"].items():
        with tempfile.TemporaryDirectory() as folder:
            common = [f"--target={target}", "--threads=1", f"--budget={budget}"]
            report = hec("tune", *options, *common, "-o", Path(folder, "best.schedule"))
        timed = sum("speedup" in trial for trial in report["trials"])
        search = f"{timed}, {'finished' if report['finished'] else 'out of time'}"
        best = f"`{report['schedule']}`" if report["schedule"] else "the default"
        rows.append([label, search, best, f"{report['speedup']:.2f}"])
    return markdown([f"On `{target}`", "Schedules timed", "Best", "Default / best"], rows)


def print_papers(names: list[str], targets: list[str], budget: float) -> None:
    print(f"{cpu_field('model name')}, one thread.\n")
    targets = targets or targets_at_hand()
    if not targets:
        raise CommandError("no target runs here")
    for name in names:
        note(name)
        table = read_tables()[name]
        tunes = "tune" in table
        text = tune_table(table, targets[0], budget) if tunes else time_table(table, targets)
        print(f"### {table['title']}\n\n{text}\n", flush=True)
