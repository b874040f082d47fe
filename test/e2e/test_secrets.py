"""No branch or address depends on a secret, in the machine code that valgrind can run."""

import os
import re
from pathlib import Path

import pytest
from harness import CPU_FLAGS, EXAMPLES, execute, hec

REPORTED = 99
CASES = [("CKKS", "avx2", "clang-22"), ("BFV", "c", "gcc"), ("HEAAN", "c", "clang-22")]
if os.environ.get("HEC_TEST_ALL"):
    CASES = [
        (scheme, target, compiler)
        for scheme in ("CKKS", "BFV", "HEAAN")
        for target in ("avx2", "c")
        for compiler in ("clang-22", "gcc")
    ]


class Client:
    """A generated folder with track_secrets.c."""

    def __init__(self, folder, scheme, target, compiler):
        vector = f"-DVector={scheme}(depth=1, slots=4, degree=64)"
        hec("compile", EXAMPLES / "encrypted.he", vector, f"--target={target}", "-o", folder)
        self.folder, self.target, self.compiler = folder, target, compiler
        self.compile(Path(__file__).with_name("track_secrets.c"), *folder.rglob("*.c"))

    def compile(self, *sources, optimise="-O2"):
        # Valgrind 3.19 cannot read clang's DWARF 5.
        flags = [optimise, "-gdwarf-4", "-g1", "-DHEC_TRACK_SECRETS", "-iquote."]
        for source in sources:
            vectors = ["-mavx2", "-mfma"] * source.stem.endswith("avx2")
            execute(self.compiler, "-c", *flags, *vectors, source, cwd=self.folder)

    def track(self, status=0):
        objects, app = self.folder.glob("*.o"), self.folder / "app"
        execute(self.compiler, *objects, "-lsodium", "-lm", "-pthread", "-o", app)
        done = execute("valgrind", "-q", f"--error-exitcode={REPORTED}", app, status=status)
        assert done.stdout == f"{self.target}\n"
        return done.stderr

    def plant(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        self.compile(path, optimise="-O0")


@pytest.mark.parametrize("scheme, target, compiler", CASES)
def test_keys_encryption_and_decryption_hide_their_secrets(tmp_path, scheme, target, compiler):
    if target == "avx2" and not CPU_FLAGS.issuperset(["avx2", "fma"]):
        pytest.skip("needs AVX2")
    client = Client(tmp_path, scheme, target, compiler)
    assert client.track() == ""
    if (scheme, target) != ("BFV", "c"):
        return

    # The check can fail: for a branch in a kernel's reduction, and for a lookup in a sampler.
    word = '#include "core/word.h"\n'
    branch = "#define hec_sub_if_above64(x, q) ((x) < (q) ? (x) : (x) - (q))\n"
    client.plant("encrypted_c.c", word, word + branch)
    client.plant("keys/sample.c", "-(words[i] & 1)", "(uint64_t[]){0, UINT64_MAX}[words[i] & 1]")
    report = client.track(status=REPORTED)
    assert re.search(r"Conditional jump or move depends on uninit.*\n.* kernel_", report)
    assert re.search(r"Use of uninitialised value of size 8\n.* to_gaussians", report)
