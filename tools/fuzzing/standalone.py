"""Runs calls through the C interface, in a program of its own: for sanitizers and for qemu."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

import hec

from .calls import Call
from .settings import BUILDS, Settings

PATH_FLAGS = {
    "avx512": "-mavx512f -mavx512dq -mavx512ifma",
    "avx512dq": "-mavx512f -mavx512dq -mfma",
    "avx2": "-mavx2 -mfma",
}
# Each buffer is a block of its exact size, so that a sanitizer sees any access past it.
HEAD = """\
#include "prog.h"
#include <stdio.h>
#include <stdlib.h>
static void *blocks[4096];
static size_t count;
static void *block(size_t bytes) { return blocks[count++] = malloc(bytes); }
static void *take(size_t bytes) {
  void *words = block(bytes);
  if (fread(words, 1, bytes, stdin) != bytes) abort();
  return words;
}
static void release(void) { while (count) free(blocks[--count]); }
static void must(hec_status status) {
  if (status != HEC_OK) fprintf(stderr, "%s\\n", hec_status_message(status)), abort();
}
int main(void) {
  hec_context *context;
  must(prog_create(0, &context));
  fprintf(stderr, "path %s\\n", hec_context_variant(context)->name);
"""


class Crash(Exception):
    pass


def execute(*command: object, **options: Any) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([str(word) for word in command], capture_output=True, **options)
    if done.returncode:
        raise Crash(f"{Path(done.args[0]).name} failed\n{done.stderr.decode(errors='replace')}")
    return done


def write_main(folder: Path, calls: list[Call]) -> bytes:
    """Returns the program's input."""
    found = re.findall(r"hec_status prog_(\w+)\((.*?)\);", (folder / "prog.h").read_text(), re.S)
    parameters = {name: [each.strip() for each in text.split(",")[1:]] for name, text in found}
    # A group may have keys that only other exports declare.
    keys = {(n, call.round): x for call in calls for n, x in call.operands.items() if n[0] == "k"}
    lines, input = [HEAD], []

    def take(value: Any) -> str:
        input.append(np.asarray(value).tobytes())
        return f"take({len(input[-1])})"

    for call in calls:
        before, passed, after = [], ["context"], []
        results = iter(call.expected)
        for parameter in parameters[call.export]:
            name = re.split(r"\W", parameter)[-1]
            if "hec_key" in parameter:
                members = [each.rpartition("*")[2] for each in parameters[f"prepare_{name}"][:-1]]
                before += [
                    f"void *{each}_words = {take(keys[each, call.round])};" for each in members
                ]
                listed = ", ".join(f"{each}_words" for each in members)
                before.append(
                    f"hec_key *{name}; must(prog_prepare_{name}(context, {listed}, &{name}));"
                )
                after.append(f"hec_key_destroy({name});")
            elif name in call.operands:
                read = "" if "*" in parameter else "*(int64_t *)"
                before.append(f"{parameter} = {read}{take(call.operands[name])};")
            elif "*" in parameter:
                size = next(results).nbytes
                before.append(f"{parameter} = block({size});")
                after.append(f"fwrite({name}, 1, {size}, stdout);")
            else:
                before.append(f"{parameter} = {call.member};")
            passed.append(name)
        run = f"must(prog_{call.export}({', '.join(passed)}));"
        lines.append(" ".join(["  {", *before, run, *after, "release(); }"]))
    (folder / "main.c").write_text("\n".join([*lines, "  prog_destroy(context);", "}", ""]))
    return b"".join(input)


def build(folder: Path, settings: Settings, runtime_objects: Path, emulate: bool) -> Path:
    compiler = ["clang-22", "-pthread", *BUILDS[settings.build].flags.split()]
    is_x86 = settings.build != "aarch64"
    objects = []
    for source in sorted({*folder.rglob("*.c")} - {*folder.glob("keys/*")}):
        is_runtime = source.parent != folder
        output = (runtime_objects if is_runtime else folder) / f"{source.stem}.o"
        path = source.stem.removeprefix("prog_")
        flags = PATH_FLAGS.get(path, "").split() if is_x86 and not emulate else []
        if emulate and not is_runtime:
            flags += ["-DHEC_EMULATE_AVX2", "-DHEC_EMULATE_AVX512", "-Wno-psabi"]
        if source.stem == "main":
            flags.append("-O0")
        if not output.exists():
            execute(*compiler, *flags, "-I", folder, "-c", source, "-o", output)
        objects.append(output)
    libraries = ["-lm", "-lgmp"] if (folder / "bigint").exists() else ["-lm"]
    execute(*compiler, "-fuse-ld=lld-22", *objects, *libraries, "-o", folder / "main")
    return folder / "main"


def run_apart(
    module: hec.Module,
    calls: list[Call],
    settings: Settings,
    folder: Path,
    cache: Path,
    emulate: bool,
) -> str:
    """Returns the path that ran."""
    module.write(folder, "prog")
    input = write_main(folder, calls)
    program = build(folder, settings, cache, emulate)
    variables = os.environ | {"HEC_NUM_THREADS": str(settings.threads)}
    done = execute(*BUILDS[settings.build].launcher.split(), program, input=input, env=variables)
    output = memoryview(done.stdout)
    for call in calls:
        results = []
        for wanted in call.expected:
            results.append(np.frombuffer(output, wanted.dtype, wanted.size).reshape(wanted.shape))
            output = output[wanted.nbytes :]
        call.compare(results)
    return done.stderr.decode().rpartition("path ")[2].strip()
