"""Times hec and its peers in turns, and reports the ratios."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.cases import Case
from benchmarks.chart import draw
from benchmarks.host import CommandError, compile_ahead, cpu_field, hec, note
from benchmarks.peers import PEERS, time_peer
from benchmarks.tables import duration, markdown

# The contender for work that no peer does, and what one core of a Zen 5 does in a second.
LIMIT, IFMA_RATE, MEMORY_RATE = "limit", 9.05e9, 44e9


@dataclass
class Result:
    case: str
    goal: float
    variant: str | None = None
    # The least time of hec and of each contender that ran, and why the others did not.
    ms: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    fastest_peer: str | None = None
    ratio: float | None = None
    workspace_bytes: int | None = None
    workspace_limit_bytes: int | None = None

    def rated(self) -> "Result":
        timed = [name for name in self.ms if name != "hec"]
        if timed and "hec" in self.ms:
            self.fastest_peer = min(timed, key=lambda name: self.ms[name])
            self.ratio = self.ms[self.fastest_peer] / self.ms["hec"]
        return self


def build_peers(names: Iterable[str]) -> tuple[dict[str, Path], dict[str, str]]:
    """The programs of those that build, and the reasons for the others."""
    programs, missing = {}, {}
    for name in names:
        try:
            programs[name] = PEERS[name].program()
        except CommandError as error:
            missing[name] = str(error)
    return programs, missing


def bench_options(case: Case, program: str, options: list[str]) -> list[object]:
    return [program, *case.options(), "--threads=1", *options]


def limit_ms(case: Case, options: list[str]) -> float:
    """Modelled: the longer of hec's own multiplications and its memory traffic, at full rate."""
    own = [each for each in case.options() if each != "--in-place"]
    (function,) = hec("explain", case.program, *own, *options)["functions"]
    counts = function["operations"].values()
    ifma = sum(2 * each["mul"] + 3 * each["modular_mul"] for each in counts) / 8
    return float(max(ifma / IFMA_RATE, function["bytes_moved"] / MEMORY_RATE)) * 1e3


def measure(case: Case, peers: dict[str, Path], options: list[str]) -> Result:
    result = Result(case.name, case.goal)

    def time_program(program: str) -> Any:
        return hec("bench", *bench_options(case, program, options), f"--seconds={case.seconds}")

    def time_hec() -> float:
        report = time_program(case.program)
        (function,) = report["functions"]
        result.variant, result.workspace_bytes = report["variant"], report["workspace_bytes"]
        if case.ciphertexts:
            room = case.ciphertexts * case.ciphertext_bytes()
            result.workspace_limit_bytes = function["key_bytes"] + room
        return float(function["min_ms"])

    def time(name: str) -> float:
        if name == "hec":
            return time_hec()
        if name in peers:
            return time_peer(peers[name], *case.arguments(), case.seconds) * 1e3
        if name == LIMIT:
            return limit_ms(case, options)
        return float(time_program(name)["functions"][0]["min_ms"])

    rivals = [name for name in case.peers if name in peers or name not in PEERS]
    for name in ["hec", *rivals] * case.rounds:
        if name not in result.failures:
            try:
                result.ms[name] = min(time(name), result.ms.get(name, math.inf))
            except CommandError as error:
                result.failures[name] = str(error)
    return result.rated()


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def print_text(results: list[Result], missing: dict[str, str]) -> None:
    variants = ", ".join(sorted({each.variant for each in results if each.variant}))
    print(f"{cpu_field('model name')}, one thread; hec's paths: {variants or 'none ran'}\n")
    rows = [
        [
            each.case,
            duration(each.ms.get("hec")),
            ", ".join(f"{name} {duration(ms)}" for name, ms in each.ms.items() if name != "hec"),
            f"{each.ratio:.2f}" if each.ratio else "",
            f"{each.goal}, {verdict(each.ratio >= each.goal) if each.ratio else 'not compared'}",
        ]
        for each in results
    ]
    print(markdown(["Case", "hec", "Peers", "Fastest peer / hec", "Goal"], rows))
    rows = [
        [each.case, f"{used / 1e6:.1f}", f"{limit / 1e6:.1f}, {verdict(used <= limit)}"]
        for each in results
        if (used := each.workspace_bytes) is not None and (limit := each.workspace_limit_bytes)
    ]
    if rows:
        print("\n" + markdown(["Case", "Workspace, MB", "Goal, MB"], rows))
    for name, reason in missing.items():
        print(f"\n{name} was not run: {reason}")
    for each in results:
        for name, reason in each.failures.items():
            print(f"\n{name} failed on {each.case}: {reason}")


def report(results: list[Result], missing: dict[str, str], as_json: bool) -> None:
    if as_json:
        machine = {"cpu": cpu_field("model name"), "missing_peers": missing}
        print(json.dumps(machine | {"cases": [asdict(each) for each in results]}, indent=2))
    else:
        print_text(results, missing)


def compare(
    cases: list[Case], allowed: list[str], options: list[str], as_json: bool, chart: Path | None
) -> bool:
    """Returns whether hec ran every case. `options` go to `hec bench`."""
    needed = [name for name in PEERS if any(name in case.peers for case in cases)]
    peers, missing = build_peers(name for name in needed if name in allowed)
    missing |= {name: "--peers leaves it out" for name in needed if name not in allowed}
    note("compiling")
    # One build serves all the exports of a program.
    builds = {(case.name.split("/")[0], case.degree, case.level): case for case in cases}
    compile_ahead([bench_options(case, case.program, options) for case in builds.values()])
    results = []
    for index, case in enumerate(cases, 1):
        note(f"[{index}/{len(cases)}] {case.name}")
        results.append(measure(case, peers, options))
    report(results, missing, as_json)
    if chart:
        pairs = zip(cases, results, strict=True)
        draw(
            [(c.operation, r.ratio) for c, r in pairs if r.ratio and r.fastest_peer in peers], chart
        )
    return all("hec" not in each.failures for each in results)
