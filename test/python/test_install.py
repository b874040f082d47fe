"""Installs the package into a fresh environment outside the checkout.

The objects of build/ are reused. With HEC_TEST_FULL_BUILD=1, pip compiles everything.
"""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT, execute
from test_tutorial import run_tutorial

REUSE = {
    "CMAKE_CXX_COMPILER_LAUNCHER": Path(__file__).with_name("reuse-objects"),
    "HEC_BUILT": ROOT / "build",
}
BUILD = {} if os.environ.get("HEC_TEST_FULL_BUILD") else REUSE


@pytest.fixture
def repository(tmp_path):
    """A git repository that holds the checkout as it is now."""
    copy = tmp_path / "repository"
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    copy.mkdir()
    execute(*git, "init")
    execute(*git, "--work-tree", ROOT, "add", ROOT)
    execute(*git, "commit", "-m", "Copy the checkout")
    execute(*git, "checkout", ".")
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_fresh_environment(origin, repository, tmp_path):
    execute(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    if origin == "wheel":
        execute(programs / "pip", "wheel", "--no-deps", repository, cwd=tmp_path, env=BUILD)
        (package,) = tmp_path.glob("hec-*.whl")
    else:
        package = f"git+{repository.as_uri()}"
    execute(programs / "pip", "install", "--no-compile", package, env=BUILD)
    shutil.rmtree(repository)

    (installed,) = tmp_path.glob("env/lib/*/site-packages/hec")
    (module,) = installed.glob("_native*.so")
    assert {"py.typed", "_native.pyi"} <= {path.name for path in installed.iterdir()}
    for binary in (module, programs / "hec"):
        libraries = execute("ldd", binary).stdout
        assert "LLVM" not in libraries
        assert "MLIR" not in libraries

    # This example imports the standard library.
    program = shutil.copy(EXAMPLES / "heaan.he", tmp_path)
    sizes = ["-DN=16", "-DlogQ=100", "-Dinsecure=true"]
    execute(programs / "hec", "run", program, *sizes, "--check", cwd=tmp_path)
    run_tutorial(programs / "python", tmp_path)


def test_a_build_without_mlir_names_the_packages(tmp_path):
    hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON"
    done = execute("cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, hidden, status=1)
    assert "apt-get install" in done.stderr
    assert "libmlir-22-dev" in done.stderr
