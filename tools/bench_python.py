#!/usr/bin/env python3
"""Prints the table of docs/python.md. Run it with .venv/bin/python on a quiet machine."""

import ctypes
import functools
import runpy
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import hec

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
heaan_mul = runpy.run_path(str(EXAMPLES / "heaan_mul.py"))["heaan_mul"]
sampler = hec.Sampler(seed=0)

# A C caller of the folder that the kernel writes. It times itself, so ctypes adds nothing.
CALLER = """
#include "core/context.h"
#include "kernel.h"
#include <time.h>
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
static hec_context *context;
double create(void) {
  double start = now();
  return kernel_create(0, &context) == HEC_OK ? now() - start : -1;
}
hec_key *prepare(size_t group, const void *words) {
  hec_key *key;
  hec_key_prepare(context, group, &words, &key);
  return key;
}
double call(const void *const *arguments, int count) {
  double start = now();
  for (int i = 0; i < count; ++i)
    if (hec_call(context, 0, arguments) != HEC_OK) return -1;
  return (now() - start) / count;
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(caller C)
add_subdirectory(kernel)
add_library(caller SHARED caller.c)
target_link_libraries(caller hec::kernel)
"""


class FromC:
    """The same kernel on the same values, called from C."""

    def __init__(self, kernel: hec.Kernel, buffers: list[hec.Poly], keys: list[hec.Poly]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            kernel.write(folder / "kernel", "kernel")
            (folder / "caller.c").write_text(CALLER)
            (folder / "CMakeLists.txt").write_text(PROJECT)
            for command in (["-GNinja", "-DCMAKE_C_COMPILER=clang-22", "."], ["--build", "."]):
                subprocess.run(["cmake", *command], cwd=folder, check=True, stdout=subprocess.PIPE)
            self.code = ctypes.CDLL(str(folder / "libcaller.so"))
        self.code.create.restype = self.code.call.restype = ctypes.c_double
        self.code.prepare.restype = ctypes.c_void_p
        self.code.prepare.argtypes = [ctypes.c_size_t, ctypes.c_void_p]
        self.table_seconds = self.code.create()
        self.buffers = buffers
        pointers = [each.numpy().ctypes.data for each in buffers]
        pointers += [self.code.prepare(i, key.numpy().ctypes.data) for i, key in enumerate(keys)]
        self.arguments = (ctypes.c_void_p * len(pointers))(*pointers)

    def seconds(self, count: int) -> float:
        seconds: float = self.code.call(self.arguments, count)
        if seconds < 0:
            sys.exit("the C call failed")
        return seconds


def seconds(work: Callable[[], object], count: int = 1) -> float:
    return timeit.timeit(work, number=count) / count


def medians(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """The timers take turns, so that a drift of the machine's speed reaches them alike."""
    samples = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def time_calls(kernel: hec.Kernel, count: int, rounds: int) -> tuple[FromC, list[float]]:
    """From C, from Python, and from Python with `out`."""
    R = kernel.__signature__.parameters["a1"].annotation
    K = kernel.__signature__.parameters["ka"].annotation.type
    operands = [sampler.uniform(R) for _ in range(4)]
    ka, kb = sampler.uniform(K), sampler.uniform(K)
    mul, out, written = kernel.bind(ka=ka, kb=kb), (R(), R()), (R(), R())
    from_c = FromC(kernel, [*written, *operands], [ka, kb])
    times = medians(
        rounds,
        lambda: from_c.seconds(count),
        lambda: seconds(functools.partial(mul, *operands), count),
        lambda: seconds(functools.partial(mul, *operands, out=out), count),
    )
    if out != written:
        sys.exit("Python and C disagree")
    return from_c, times


def row(name: str, figure: str) -> None:
    print(f"| {name} | {figure} |", flush=True)


def main() -> None:
    print("| What | Time |\n|---|---|")
    from_c, (c, plain, with_out) = time_calls(heaan_mul(), count=1, rounds=21)
    row("HE Mul, N = 65536, log Q = 1200, from C", f"{c * 1e3:.1f} ms")
    row("from Python", f"{plain * 1e3:.1f} ms, {plain / c:.3f} times C")
    row("from Python with `out=`", f"{with_out * 1e3:.1f} ms, {with_out / c:.3f} times C")
    (load,) = medians(5, lambda: seconds(lambda: heaan_mul().load()))
    tables = from_c.table_seconds
    row("tracing it and loading it from the cache", f"{load * 1e3:.0f} ms, tables included")
    row("its tables alone, from C", f"{tables * 1e3:.0f} ms")

    _, (c, plain, with_out) = time_calls(heaan_mul(16, 40), count=2000, rounds=51)
    row("HE Mul, N = 16, log Q = 40, from C", f"{c * 1e6:.2f} us")
    row("from Python", f"{(plain - c) * 1e6:.2f} us more")
    row("from Python with `out=`", f"{(with_out - c) * 1e6:.2f} us more")

    for name, q in {
        "2^1200": 2**1200,
        "20 primes of 60 bits": hec.primes(65536, [60] * 20),
        "40 primes of 30 bits": hec.primes(65536, [30] * 40),
    }.items():
        R = hec.Ring(65536, q)
        poly = sampler.uniform(R)
        works = [functools.partial(R, poly.tolist()), poly.tolist]
        into, back = medians(9, *(functools.partial(seconds, work) for work in works))
        figure = f"`R(list)` {into * 1e3:.0f} ms, `tolist()` {back * 1e3:.0f} ms"
        row(f"65,536 integers modulo {name}", figure)


if __name__ == "__main__":
    main()
