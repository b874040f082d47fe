"""Builds the libraries that hec is compared with, in the user's cache folder.

Each becomes a program that takes OPERATION DEGREE PRIMES SPECIAL_PRIMES PLAIN_MODULUS WORD SECONDS,
with commas between primes. It times calls as `hec bench` does, and prints the least in seconds.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.host import JOBS, CommandError, cpu_field, note, run

SOURCES = Path(__file__).parent / "peers"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hec-peers"
# Freed memory stays mapped, which spares the peers page faults.
TUNABLES = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184"


def build_seal(folder: Path) -> Path:
    metadata = ["cargo", "metadata", "--format-version=1", "--features=seal_fhe"]
    packages = json.loads(run(*metadata, cwd=folder / "rust"))["packages"]
    crate = next(Path(each["manifest_path"]) for each in packages if each["name"] == "seal_fhe")
    source, prefix = folder / "source", folder / "prefix"
    shutil.copytree(crate.parent / "SEAL", source, dirs_exist_ok=True)

    def build(project: Path, output: str, *options: str, target: str = "install") -> None:
        run(
            *["cmake", "-S", project, "-B", folder / output, "-G", "Ninja", *options],
            *["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS=-march=native"],
            *[f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DCMAKE_PREFIX_PATH={prefix}"],
            # g++ 12 halves SEAL's speed.
            CC="clang-22",
            CXX="clang++-22",
        )
        run("cmake", "--build", folder / output, "-j", JOBS, "--target", target)

    build(
        source / "thirdparty" / "hexl",
        "hexl-build",
        *["-DHEXL_BENCHMARK=OFF", "-DHEXL_TESTING=OFF"],
        "-DCMAKE_REQUIRE_FIND_PACKAGE_CpuFeatures=ON",
    )
    unused = ["BUILD_DEPS", "USE_MSGSL", "USE_ZLIB", "USE_ZSTD"]
    build(source, "seal-build", "-DSEAL_USE_INTEL_HEXL=ON", *[f"-DSEAL_{x}=OFF" for x in unused])
    build(folder / "seal", "peer-build", target="peer")
    return folder / "peer-build" / "peer"


def build_crate(folder: Path, program: str, feature: str, *toolchain: str) -> Path:
    run(
        *["cargo", *toolchain, "build", "--release", "--bin", program, "--features", feature],
        *["--target-dir", folder / "target"],
        cwd=folder / "rust",
        RUSTFLAGS="-C target-cpu=native",
    )
    return folder / "target" / "release" / program


def build_tfhe_ntt(folder: Path) -> Path:
    return build_crate(folder, "tfhe-ntt", "tfhe-ntt")


def build_poulpy(folder: Path) -> Path:
    backends = {"avx512ifma": "poulpy-ifma", "avx512f": "poulpy-avx512", "avx2": "poulpy-avx2"}
    for flag, feature in backends.items():
        if flag in cpu_field("flags").split():
            return build_crate(folder, "poulpy", feature, "+nightly")
    raise CommandError("this CPU has no AVX2")


def build_lattigo(folder: Path) -> Path:
    run("go", "build", "-mod=mod", "-o", folder / "peer", cwd=folder / "lattigo")
    return folder / "peer"


@dataclass(frozen=True)
class Recipe:
    name: str
    # Folders under peers/, which are copied to the cache and built there.
    sources: tuple[str, ...]
    build: Callable[[Path], Path]
    needs: str

    def program(self) -> Path:
        """Builds the peer, unless it was built from these sources for this CPU."""
        folder = CACHE / self.name
        files = [Path(__file__), *(f for s in self.sources for f in (SOURCES / s).rglob("*"))]
        contents = [file.read_bytes() for file in sorted(files) if file.is_file()]
        digest = hashlib.sha256(b"".join([cpu_field("flags").encode(), *contents])).hexdigest()
        link = folder / f"peer-{digest[:16]}"
        if not link.exists():
            note(f"building {self.name} in {folder}")
            try:
                for source in self.sources:
                    shutil.copytree(SOURCES / source, folder / source, dirs_exist_ok=True)
                shutil.copy(self.build(folder), link)
            except (CommandError, OSError) as error:
                raise CommandError(f"it needs {self.needs}, and {error}") from error
        return link


SEAL = Recipe("seal", ("seal", "rust"), build_seal, "cargo, clang-22 and libcpu-features-dev")
PEERS = {
    "seal": SEAL,
    "hexl": SEAL,
    "tfhe-ntt": Recipe("tfhe-ntt", ("rust",), build_tfhe_ntt, "cargo"),
    "poulpy": Recipe("poulpy", ("rust",), build_poulpy, "nightly Rust from rustup"),
    "lattigo": Recipe("lattigo", ("lattigo",), build_lattigo, "Go"),
}


def time_peer(program: Path, *arguments: object) -> float:
    return float(run(program, *arguments, GLIBC_TUNABLES=TUNABLES, GOMAXPROCS="1"))
