"""Threads, forks, other processes and the cache."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import execute

import hec

# Large enough for a call to use its worker threads.
R = hec.Ring(8192, hec.primes(8192, [50] * 4))
SCRIPT = """
import hec
R = hec.Ring(16, 97)
@hec.kernel
def square(a: R):
    return a * a
print(square(R(9)).tolist()[0], square.was_cached)
"""


def scale(a: R, k: hec.key(R)):
    return a * k


@pytest.fixture(scope="module")
def triple():
    return hec.kernel(scale, threads=2).bind(k=R(3))


def test_many_threads_on_a_cold_kernel():
    kernel = hec.kernel(scale, threads=2)

    def work(i):
        return all(kernel(R(i), R(j)) == R(i * j) for j in range(4))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(16)))


def test_two_degrees_of_one_prime_start_together():
    barrier = threading.Barrier(4)

    def work(degree):
        S = hec.Ring(degree, 257)

        @hec.kernel(target="c")
        def square(a: S):
            return a * a

        barrier.wait()
        # The square of X^(N/2) + 2.
        return square([2] + [0] * (degree // 2 - 1) + [1] + [0] * (degree // 2 - 1)).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [2, 4, 2, 4])) == [[3, 4], [3, 0, 4, 0]] * 2


def test_threads_trace_at_once():
    barrier = threading.Barrier(4)

    def trace(n):
        def power(a: R):
            result = a
            for i in range(5):
                barrier.wait()
                result = result * a if i < n else result
            return result

        return hec.kernel(power).ir().count("poly.mul")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(trace, range(4))) == [0, 1, 2, 3]


def test_a_call_releases_the_gil(triple):
    x, go, ran = R(1), threading.Lock(), []
    interval = sys.getswitchinterval()
    # No thread is then made to hand the GIL over.
    sys.setswitchinterval(1000)
    try:
        with go:
            thread = threading.Thread(target=lambda: ran.append(go.acquire()))
            thread.start()
        assert any(triple(x) and ran for _ in range(10000))
    finally:
        sys.setswitchinterval(interval)
    thread.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork_while_another_thread_calls(triple):
    stop, sampler, x = threading.Event(), hec.Sampler(), R(1)
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()

    def keep_calling():
        while not stop.is_set():
            triple(x)

    def child():
        answers.put((triple(R(5)) == R(15), sampler.uniform(hec.Ring(2, 2**128)).tolist()[0]))

    with ThreadPoolExecutor(1) as pool:
        calling = pool.submit(keep_calling)
        children = [context.Process(target=child, daemon=True) for _ in range(3)]
        for each in children:
            each.start()
        stop.set()
        calling.result()
    for each in children:
        each.join(120)
        assert each.exitcode == 0
    right, samples = zip(*(answers.get() for _ in children), strict=True)
    assert all(right)
    assert len(set(samples)) == 3


def test_a_bound_kernel_goes_to_a_new_process(triple):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(triple, [R(1), R(2)]) == [R(3), R(6)]


def test_python_exits_while_a_daemon_thread_calls():
    tail = """
import threading
started = threading.Event()
def work():
    while True:
        square(R(2))
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    assert execute(sys.executable, "-c", SCRIPT + tail).stderr == ""


def test_processes_share_a_cache_after_a_killed_build(tmp_path):
    env = os.environ | {"HEC_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
    # A C compiler that, the first time that it links, writes rubbish and kills its caller.
    compiler = tmp_path / "clang"
    compiler.write_text(f"""#!/bin/sh
    case "$*" in *-shared*) if mkdir "{tmp_path}/once" 2>/dev/null; then
      for last; do :; done; echo rubbish > "$last"; kill -9 $PPID; exit; fi;; esac
    exec clang-22 "$@" """)
    compiler.chmod(0o755)
    env["CC"] = str(compiler)
    command = [sys.executable, "-c", SCRIPT]
    execute(*command, env=env, status=-signal.SIGKILL)
    racers = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE) for _ in range(3)]
    assert [racer.communicate()[0].split()[0] for racer in racers] == [b"81"] * 3
    assert execute(*command, env=env).stdout == "81 True\n"


def test_memory_is_returned(triple):
    def resident_megabytes():
        return (
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
        )

    def cycle(count):
        for _ in range(count):
            hec.kernel(scale, threads=2).bind(k=R(3))(R(1)).numpy()

    cycle(10)
    before = resident_megabytes()
    cycle(100)
    assert resident_megabytes() - before < 16
