"""Run as `lit test`, or as `lit --param bin=DIR test` where the tools are not in build/bin."""
# ruff: noqa: F821 (lit defines `config` and `lit_config`)

import atexit
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parent.parent
tools = Path(lit_config.params.get("bin", root / "build" / "bin")).resolve()
llvm_tools = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

config.name = "hec"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".he", ".c", ".test"]
config.excludes = ["Inputs", "e2e"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(tools.parent / "test")

config.substitutions += [
    ("%cc", os.environ.get("CC", "clang-22")),
    ("%runtime", shlex.quote(str(root / "runtime"))),
    ("%examples", shlex.quote(str(root / "examples"))),
]

cache = tempfile.mkdtemp(prefix="hec-lit-")
atexit.register(shutil.rmtree, cache, ignore_errors=True)
config.environment["HEC_CACHE_DIR"] = cache
config.environment["PATH"] = os.pathsep.join([str(tools), llvm_tools, os.environ["PATH"]])
