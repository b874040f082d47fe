#!/usr/bin/env python3
"""Writes a folder that checks and times hec's CUDA code on a GPU host with only nvcc and CMake."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HEC = os.environ.get("HEC", ROOT / "build" / "bin" / "hec")
COPIED = ["CMakeLists.txt", "run", "check.c", "workload.c", "workload.h"]
# A batch of small items, so that strides are checked too.
SMALL_BATCH = 3


@dataclass
class Workload:
    """One case at one size. Its schedules all give the same digests."""

    name: str
    case: dict[str, Any]
    small: bool

    @property
    def options(self) -> list[str]:
        return self.case.get("options", []) + self.case["small" if self.small else "full"]

    @property
    def batch(self) -> int:
        return SMALL_BATCH if self.small else self.case.get("batch", 1)

    @property
    def schedules(self) -> dict[str, str]:
        return self.case.get("schedules", {"default": ""})


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True)
    if done.returncode != 0:
        sys.exit(f"gpu-check: {' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def compile_as(name: str, workload: Workload, scratch: Path, *options: str) -> Path:
    """Returns the output folder. The file's name begins each symbol, so a copy is compiled."""
    shutil.copy(ROOT / "examples" / workload.case["program"], scratch / f"{name}.he")
    run(Path(HEC).resolve(), "compile", f"{name}.he", *workload.options, *options, cwd=scratch)
    return scratch / name


def describe_ring(degree: str, moduli: str) -> str:
    largest = [(2 ** int(m[2:]) if m.startswith("2^") else int(m)) - 1 for m in moduli.split(",")]
    limbs = max((number.bit_length() + 63) // 64 for number in largest)
    words = ", ".join(hex(n >> 64 * limb & 2**64 - 1) for n in largest for limb in range(limbs))
    return f"{{{degree}, {len(largest)}, {limbs}, (const uint64_t[]){{{words}}}}}"


def describe_operands(name: str, header: str) -> str:
    """The C array of the operands' rings, from the comments of a program's header."""
    rings = re.findall(r"//   (R\d+): N = (\d+), modul\w+ ((?:.*,\n//)*.*)", header)
    text = "".join(
        f"static const ring {name}_{ring} = "
        f"{describe_ring(degree, re.sub(r'[ /]', '', ''.join(moduli.split())))};\n"
        for ring, degree, moduli in rings
    )
    operands = re.findall(r"^//   \w+ +in   u?int\d+_t\S*(?: in (R\d+))?", header, re.MULTILINE)
    pointers = "".join(f"&{name}_{ring}, " if ring else "NULL, " for ring in operands)
    return f"{text}static const ring *const {name}_operands[] = {{{pointers}NULL}};\n"


def record(workload: Workload, scratch: Path) -> str:
    """Runs the workload on GMP, and returns the C that states its inputs and digests."""
    name = workload.name
    folder = compile_as(name, workload, scratch, "--target=gmp")
    operands = describe_operands(name, (folder / f"{name}.h").read_text())
    (folder / "recorded.c").write_text(
        f'#include "workload.h"\n{operands}extern const hec_variant {name}_variant_gmp;\n'
        f"const gpu_case CASES[] = {{{{.variant = &{name}_variant_gmp, "
        f".operands = {name}_operands, .batch = {workload.batch}}}}};\n"
    )
    sources = [HERE / "record.c", HERE / "workload.c", "recorded.c", f"{name}_gmp.c"]
    sources += [*folder.glob("core/*.c"), *folder.glob("bigint/*.c")]
    flags = ["-O1", "-pthread", "-fno-strict-aliasing", "-I.", f"-I{HERE}"]
    run(os.environ.get("CC", "cc"), *flags, *sources, "-lgmp", "-lm", "-o", "record", cwd=folder)
    digests = ", ".join(run(folder / "record").split())
    return f"{operands}static const uint64_t {name}_digests[] = {{{digests}}};\n"


def add_kernels(workload: Workload, schedule: str, scratch: Path, output: Path) -> tuple[str, str]:
    """Returns the variant's declaration, and its row of the table of cases."""
    name, settings = f"{workload.name}_{schedule}", workload.schedules[schedule]
    options = [f"--schedule={settings}"] if settings else []
    folder = compile_as(name, workload, scratch, "--target=cuda", *options)
    shutil.copy(folder / f"{name}_cuda.cu", output / ("small" if workload.small else "full"))
    for part in ("core", "cuda"):
        shutil.copytree(folder / part, output / part, dirs_exist_ok=True)
    is_first = schedule == next(iter(workload.schedules))
    goal = workload.case.get("goal", 0) if is_first and not workload.small else 0
    units = 1 if workload.small else workload.case.get("units", 1)
    row = (
        f'  {{"{workload.name}/{schedule}", &{name}_variant_cuda, {workload.name}_operands, '
        f"{workload.name}_digests, {workload.batch}, {units}, {goal}}},\n"
    )
    return f"extern const hec_variant {name}_variant_cuda;\n", row


def write_size(workloads: list[Workload], size: str, scratch: Path, output: Path) -> None:
    (output / size).mkdir()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        data = pool.map(lambda workload: record(workload, scratch), workloads)
        pairs = [(workload, schedule) for workload in workloads for schedule in workload.schedules]
        kernels = list(pool.map(lambda pair: add_kernels(*pair, scratch, output), pairs))
    (output / size / "cases.c").write_text(
        "// Generated by tools/gpu-check. The digests are those of the gmp target.\n"
        '#include "workload.h"\n\n'
        + "".join([*data, *(declaration for declaration, _ in kernels)])
        + f"\nconst gpu_case CASES[] = {{\n{''.join(row for _, row in kernels)}  {{0}},\n}};\n"
    )


def select(cases: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """`names` are cases, or single schedules such as mul/default."""
    chosen: dict[str, Any] = {}
    for name in names:
        case, _, schedule = name.partition("/")
        if case not in cases:
            sys.exit(f"gpu-check: there is no case '{case}'; the cases are {', '.join(cases)}")
        schedules = Workload(case, cases[case], small=True).schedules
        if schedule and schedule not in schedules:
            sys.exit(f"gpu-check: '{case}' has only the schedules {', '.join(schedules)}")
        kept = chosen.setdefault(case, cases[case] | {"schedules": {}})["schedules"]
        kept |= {schedule: schedules[schedule]} if schedule else schedules
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/gpu-check", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder to write; it must not exist")
    parser.add_argument("cases", nargs="*", help="such as ntt32 or mul/default (default: all)")
    parser.add_argument("--small", action="store_true", help="leave out the sizes that are timed")
    arguments = parser.parse_args()
    cases = tomllib.loads((HERE / "cases.toml").read_text())
    cases = select(cases, arguments.cases or list(cases))
    if arguments.folder.exists():
        sys.exit(f"gpu-check: '{arguments.folder}' exists; remove it, or choose another folder")
    if not Path(HEC).is_file():
        sys.exit(f"gpu-check: '{HEC}' is missing; run tools/quickstart, or name hec's path in HEC")

    with tempfile.TemporaryDirectory() as temporary:
        scratch, output = Path(temporary), Path(temporary, "gpu-check")
        output.mkdir()
        for name in COPIED:
            shutil.copy(HERE / name, output)
        small = [Workload(f"{name}_small", case, True) for name, case in cases.items()]
        write_size(small, "small", scratch, output)
        full = [Workload(name, case, False) for name, case in cases.items() if "full" in case]
        if full and not arguments.small:
            write_size(full, "full", scratch, output)
        shutil.copytree(output, arguments.folder)
    print(f"Copy {arguments.folder} to a GPU host, and run its `run` there.")


if __name__ == "__main__":
    main()
