"""One module, compared with `gmp` in a process that may crash."""

import json
import multiprocessing
import os
import re
import resource
import tempfile
import traceback
import warnings
from dataclasses import asdict, dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

import hec

from .calls import calls_of, run_here
from .settings import BUILDS, Settings
from .standalone import PATH_FLAGS, run_apart
from .syntax import without_loops

MOST_CPU_SECONDS = 200
# The limits that the manual states. Any other error is a failure.
REFUSALS = re.compile(
    "a device cannot fall back on GMP|but would run on GMP|choose other primes, or another schedule"
    "|choose fewer limbs|which is the most on hls|both cyclic and negacyclic"
)
CPU_FLAGS = set(Path("/proc/cpuinfo").read_text().split())


@dataclass(frozen=True)
class Trial:
    source: str
    settings: Settings
    # Of the operands.
    seed: int

    def save(self, path: Path) -> None:
        heading = json.dumps({**asdict(self.settings), "seed": self.seed})
        path.write_text(f"# {heading}\n{self.source}")

    @classmethod
    def read(cls, path: Path) -> "Trial":
        heading, _, source = path.read_text().partition("\n")
        fields = json.loads(heading.removeprefix("#"))
        seed = fields.pop("seed")
        return cls(source, Settings(**fields), seed)


@dataclass(frozen=True)
class Outcome:
    kind: Literal["passed", "refused", "failed"]
    # What went wrong, or the path that ran.
    text: str
    # The one to blame, if that is known.
    export: str | None = None

    @property
    def symptom(self) -> tuple[str, str]:
        """What shrinking must keep."""
        lines = self.text.splitlines() or [""]
        first = next((line for line in lines if re.search("error:|Assertion", line)), lines[0])
        return self.kind, re.sub(r"\d+|/\S*|'.*?'|\(.*", "", first)[:100]


def must_emulate(settings: Settings) -> bool:
    needed = {flag.removeprefix("-m") for flag in PATH_FLAGS.get(settings.target, "").split()}
    if settings.build in ("haswell", "aarch64"):
        return bool(needed) and settings.build == "aarch64"
    return settings.target == "cuda" or not needed <= CPU_FLAGS


class Bench:
    """A folder for trials, which keeps the compiled runtime from one to the next."""

    def __init__(self, folder: Path):
        self.folder = folder

    def run(self, trial: Trial) -> Outcome:
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            scratch = Path(name)
            processes = multiprocessing.get_context("fork")
            receiver, sender = processes.Pipe(duplex=False)
            child = processes.Process(target=self._report, args=(trial, scratch, sender))
            child.start()
            sender.close()
            try:
                outcome: Outcome | None = receiver.recv()
            except EOFError:
                outcome = None
            child.join()
            log = (scratch / "log").read_text(errors="replace")
        called = re.findall(r"^calling (\w+)\n", log, re.M)
        log = re.sub(r"^calling \w+\n", "", log, flags=re.M)
        outcome = outcome or Outcome("failed", f"the process ended with {child.exitcode}\n{log}")
        if outcome.kind == "failed" and called and not outcome.export:
            return Outcome("failed", outcome.text, called[-1])
        return outcome

    def _report(self, trial: Trial, scratch: Path, sender: Connection) -> None:
        os.dup2(os.open(scratch / "log", os.O_WRONLY | os.O_CREAT), 2)
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        warnings.simplefilter("ignore", hec.FallbackWarning)
        try:
            sender.send(Outcome("passed", self._compare(trial, scratch)))
        except hec.Error as error:
            line = getattr(error, "lineno", None) or 0
            above = "\n".join(trial.source.splitlines()[:line])
            export = [None, *re.findall(r"export fn (\w+)", above)][-1]
            is_stated = REFUSALS.search(str(error))
            sender.send(Outcome("refused" if is_stated else "failed", str(error), export))
        except Exception as error:
            sender.send(Outcome("failed", f"{error}\n{traceback.format_exc(limit=-2)}"))

    def _use(self, build: str) -> Path:
        """Each build has a cache of its own, since hec cannot see all of their flags."""
        cache = self.folder / build
        cache.mkdir(exist_ok=True)
        os.environ.pop("CCC_OVERRIDE_OPTIONS", None)
        os.environ.update(BUILDS[build].variables, HEC_CACHE_DIR=str(cache))
        return cache

    def _compare(self, trial: Trial, scratch: Path) -> str:
        settings, emulate = trial.settings, must_emulate(trial.settings)
        (scratch / "prog.he").write_text(trial.source)
        (scratch / "oracle.he").write_text(without_loops(trial.source))
        module = hec.compile(
            scratch / "prog.he",
            target=settings.target,
            word=settings.word,
            schedule=settings.schedule,
            threads=settings.threads,
            emulate=emulate,
        )
        is_apart = bool(BUILDS[settings.build].flags)
        os.environ["HEC_EMULATOR_ORDER"] = ("forward", "reverse", "shuffled")[trial.seed % 3]
        if not is_apart:
            self._use(settings.build)
            module.load()
        self._use("quick")
        oracle = hec.compile(scratch / "oracle.he", target="gmp", word=settings.word, threads=1)
        oracle.load()
        calls = calls_of(oracle, trial.source, trial.seed, settings.word)
        if is_apart:
            cache = self._use(settings.build)
            return run_apart(module, list(calls), settings, scratch / "prog", cache, emulate)
        for call in calls:
            run_here(module, call)
        return settings.target
