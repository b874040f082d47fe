"""This machine, and the commands that run on it."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HEC = Path(os.environ.get("HEC", ROOT / "build" / "bin" / "hec")).absolute()
JOBS = len(os.sched_getaffinity(0))


class CommandError(Exception):
    """Its message says what failed and why."""

    @property
    def reason(self) -> str:
        """The first error that the command printed, or else all of it."""
        return str(self).partition("error: ")[2].partition("\n")[0] or str(self)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: object, cwd: Path | None = None, **variables: str) -> str:
    """Returns the command's standard output. `variables` are added to its environment."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, cwd=cwd, env=os.environ | variables, text=True, capture_output=True
        )
    except OSError as error:
        raise CommandError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last = "\n".join((done.stderr or done.stdout).splitlines()[-12:])
        raise CommandError(f"`{shlex.join(words[:2])}` ended with {done.returncode}:\n{last}")
    return done.stdout


def hec(command: str, *options: object) -> Any:
    """What a `hec` command prints with --json. Its paths start at the repository's root."""
    return json.loads(run(HEC, command, *options, "--json", cwd=ROOT))


def compile_ahead(commands: list[list[object]]) -> None:
    """Fills hec's cache on all cores. A failure will come again when its command is timed."""
    with ThreadPoolExecutor(JOBS) as pool:
        for options in commands:
            pool.submit(hec, "bench", *options, "--seconds=0")


def cpu_field(name: str) -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    return next((value.strip() for key, _, value in lines if key.strip() == name), "")
