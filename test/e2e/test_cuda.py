"""The cuda target, with no GPU: what nvcc makes of the code, and what the emulator computes."""

import json
import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest
from harness import EMULATED_CUDA, EXAMPLES, ROOT, cmake_build, defines, execute, hec

ORDERS = ["forward", "reverse", "shuffled"]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
WHEEL_NVCC = Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin/nvcc")
NVCC = os.environ.get("CUDACXX") or shutil.which("nvcc") or WHEEL_NVCC


def parse_counts(output):
    """The rows that --count-accesses prints, for all functions."""
    rows = [line.split() for line in output.splitlines() if line.startswith(" ")]
    return [
        dict(zip(rows[0], [*map(int, row[:-1]), row[-1]], strict=True))
        for row in rows
        if row != rows[0]
    ]


def check(program, *options):
    """Compares with gmp in each order of threads, once with the checks of the counting mode."""
    command = ["run", program, *EMULATED_CUDA, *options]
    modes = [["--count-accesses"], ["--fill=max"], ["--seed=1"]]
    outputs = [
        hec(*command, "--check", *mode, env={"HEC_EMULATOR_ORDER": order}).stdout
        for order, mode in zip(ORDERS, modes, strict=True)
    ]
    assert all("matches gmp" in output for output in outputs)
    return parse_counts(outputs[0])


def assert_efficient(kernels):
    assert kernels
    for kernel in kernels:
        assert kernel["sectors"] == kernel["fewest"] > 0, kernel
        assert kernel["bank_conflicts"] == 0, kernel


def build_app(folder, name, main, *options):
    """Builds `main` with the compiled program in `folder / name`, as docs/cuda.md says."""
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(app LANGUAGES C)\n"
        f'add_subdirectory({name})\nadd_executable(app "{main}")\n'
        f"target_link_libraries(app PRIVATE hec::{name})\n"
    )
    return cmake_build(folder, folder / "build", *options, env={"CUDACXX": NVCC})


# The kernels of encrypted.he are those of ckks.he.
KERNELS = sorted(path for path in EXAMPLES.glob("*.he") if path.stem != "encrypted")


@pytest.mark.parametrize("example", KERNELS, ids=lambda path: path.stem)
def test_nvcc_builds_without_local_memory(example, tmp_path):
    name, folder = example.stem, tmp_path / "with space"
    hec("compile", example, "--target=cuda", "-o", folder / name)
    (folder / "main.c").write_text(
        f'#include "{name}.h"\n#include <stdio.h>\n'
        f"int main(void) {{ hec_context *c; puts(hec_cuda_message({name}_create(&c))); }}\n"
    )
    log = build_app(folder, name, "main.c", "-DHEC_NVCC_FLAGS=-Xptxas=-v").stdout
    kernels = (folder / name / f"{name}_cuda.cu").read_text().count("__global__")
    for architecture in ["sm_80", "sm_90"]:
        assert len(re.findall(f"Compiling entry function .* for '{architecture}'", log)) == kernels
    frames = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes", log)
    assert frames == [("0", "0", "0")] * 2 * kernels
    assert "warning" not in log
    assert "no NVIDIA GPU" in execute(folder / "build/app", env=NO_GPU).stdout


def test_folder_runs_emulated_and_a_dropped_barrier_shows(tmp_path):
    hec("compile", EXAMPLES / "polymul.he", "--target=cuda", "-DN=1024", "-o", tmp_path / "polymul")
    assert "device pointer" in (tmp_path / "polymul/polymul.h").read_text()
    expected = "".join(f"1 + {4 * c} X + ... + {c**4} X^4\n" for c in (1, 2, 3))

    def outputs():
        build_app(tmp_path, "polymul", EXAMPLES / "call_polymul_cuda.c", "-DHEC_EMULATE_CUDA=ON")
        app = tmp_path / "build/app"
        return {execute(app, env={"HEC_EMULATOR_ORDER": order}).stdout for order in ORDERS}

    assert outputs() == {expected}
    kernels = tmp_path / "polymul/polymul_cuda.cu"
    kernels.write_text(kernels.read_text().replace("hec_barrier();", "", 1))
    assert outputs() != {expected}


@pytest.mark.parametrize(
    ("degree", "bits", "word"),
    [
        (2, [30, 60], 64),
        (16, [17, 30], 32),
        (64, [31, 32], 32),
        (512, [30, 40, 50, 60], 64),
        (4096, [30, 30, 29], 32),
        (8192, [30, 60], 64),
    ],
)
def test_transforms_and_products(degree, bits, word, source):
    program = source(
        f"let R = Ring({degree}, primes({degree}, {bits}))\n"
        "export fn f(a: R, b: ntt R, k: key R) -> (R, ntt R, R) {\n"
        "  return (a * b + k * a, a - b, a)\n}\n"
    )
    check(program, f"--word={word}")


# The last has more primes than two words can sum, and more rows than shared memory holds.
@pytest.mark.parametrize(("degree", "bits"), [(2, 70), (128, 300), (1024, 2600)])
def test_small_heaan_products(degree, bits):
    sizes = defines(N=degree, logQ=bits, logq=bits - 30)
    check(EXAMPLES / "heaan_mul.he", *sizes, "--schedule=chunks=off")


def test_secret_functions():
    check(EXAMPLES / "heaan.he", *defines(N=64, logQ=100, insecure="true"))


@pytest.mark.parametrize(
    "schedule",
    [
        "accumulate=carry,ntt_kernels=passes,radix=32,fuse=off",
        "reduce_every=2,icrt=shared,ntt_kernels=hybrid,radix=8x4",
        "icrt=local,radix=2,delay_modulo=off",
        "icrt=strided,accumulate=carry,radix=4,transpose=off",
        "reorder=off,radix=16",
    ],
)
def test_schedules(schedule):
    check(EXAMPLES / "heaan_mul.he", *defines(N=4096, logQ=100), f"--schedule={schedule}")


@pytest.mark.parametrize(
    "options",
    [
        [EXAMPLES / "heaan_mul.he", *defines(N=65536, logQ=128)],
        [EXAMPLES / "ntt.he", *defines(N=65536, q="primes(N, [30, 30])"), "--word=32"],
        [EXAMPLES / "ntt.he", *defines(N=65536, q="primes(N, [60])")],
        [EXAMPLES / "polymul.he"],
    ],
    ids=["heaan_mul", "ntt32", "ntt64", "polymul"],
)
def test_default_kernels_are_coalesced_and_free_of_conflicts(options):
    assert_efficient(parse_counts(hec("run", *options, *EMULATED_CUDA, "--count-accesses").stdout))


def test_bench_times_each_kernel():
    done = hec("bench", EXAMPLES / "polymul.he", *EMULATED_CUDA, "--seconds=0", "--json")
    report = json.loads(done.stdout)
    assert (report["variant"], report["emulated"]) == ("cuda", True)
    kernels = report["functions"][0]["kernels"]
    assert kernels and all(kernel["launches"] and kernel["mean_ms"] > 0 for kernel in kernels)


def test_refusals(source):
    ntt = EXAMPLES / "ntt.he"
    for command in ["run", "bench"]:
        done = hec(command, ntt, "--target=cuda", status=1, env=NO_GPU)
        assert "needs an NVIDIA GPU" in done.stderr and "--emulate" in done.stderr
    assert "needs --target=cuda" in hec("run", ntt, "--count-accesses", status=1).stderr
    fallback = source("let R = Ring(8, [6, 7])\nexport fn f(a: R) -> R {\n  return a * a\n}\n")
    assert f"{fallback}:3:" in hec("run", fallback, *EMULATED_CUDA, status=1).stderr


def test_run_builds_with_nvcc(tmp_path):
    """A mock driver names a GPU, so that all runs up to the CUDA runtime's own search for one."""
    (tmp_path / "driver.c").write_text(
        "int cuInit(unsigned flags) { return 0; }\n"
        "int cuDeviceGetCount(int *count) { *count = 1; return 0; }\n"
        "int cuDeviceGet(int *device, int index) { *device = index; return 0; }\n"
        "int cuDeviceGetAttribute(int *value, int which, int device) {\n"
        "  *value = which == 75 ? 9 : 0; return 0; }\n"
    )
    execute("cc", "-shared", "-fPIC", "-o", "libcuda.so.1", "driver.c", cwd=tmp_path)

    def failure(**env):
        command = ["run", EXAMPLES / "ntt.he", "-DN=16", "--target=cuda"]
        return hec(*command, status=1, env={"LD_LIBRARY_PATH": tmp_path} | env).stderr

    assert "'no-nvcc', which CUDACXX names, was not found" in failure(CUDACXX="no-nvcc")
    assert "its driver is too old" in failure(CUDACXX=NVCC)
    # As the wheels lie in an environment whose `bin` is on the path.
    packages = tmp_path / "lib/python3.11/site-packages/nvidia"
    packages.mkdir(parents=True)
    (packages / "cu13").symlink_to(Path(NVCC).resolve().parents[1])
    (tmp_path / "bin").mkdir()
    assert "its driver is too old" in failure(CUDACXX="", PATH=tmp_path / "bin")


def test_gpu_check_runs_emulated(tmp_path):
    folder, tool = tmp_path / "gpu check", ROOT / "tools/gpu-check"
    execute(tool, folder, "ntt32/default", "ntt32/radix2", "heaan", "--small")
    assert "exists" in execute(tool, folder, status=1).stderr
    output = execute(folder / "run", "--emulate").stdout
    assert re.search(r"^ntt32_small/radix2 +inverse +ok +[\d.]+ +[\d.]+ +[\d.]+", output, re.M)
    assert "heaan_small/default encrypt ok" in output and "All checks passed" in output

    cases = folder / "small/cases.c"
    cases.write_text(re.sub(r"(_digests\[\] = \{)", r"\g<1>1 + ", cases.read_text(), count=1))
    execute("cmake", "--build", folder / "build-emulated")
    done = execute(folder / "build-emulated/check_small", "verify", "ntt32_small/default", status=1)
    assert done.stdout == "ntt32_small/default forward WRONG\nntt32_small/default inverse ok\n"
