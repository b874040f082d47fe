"""Runs the `hec` command, and programs on Python integers.

A ring element is a list of N integers, whatever its layout. In NTT form they are the entries, each
combined over the basis. An array is a list of its items.
"""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from math import prod
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
HEC = Path(os.environ.get("HEC", ROOT / "build" / "bin" / "hec"))

CPU_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
HAS_IFMA = "avx512ifma" in CPU_FLAGS


def on_any_cpu(target, *flags):
    return [f"--target={target}"] + ([] if CPU_FLAGS.issuperset(flags) else ["--emulate"])


# It shares its lowering with avx2 and its instructions with avx512, so few tests need it.
AVX512DQ = on_any_cpu("avx512dq", "avx512dq")
# The options that run each target on this machine.
TARGETS = {
    "avx512": on_any_cpu("avx512", "avx512ifma"),
    "avx2": on_any_cpu("avx2", "avx2", "fma"),
    "c": ["--target=c"],
    "gmp": ["--target=gmp"],
}
EMULATED_CUDA = ["--target=cuda", "--emulate"]
STRICT = "-Wall -Wextra -Werror"


def execute(*command, status=0, env=None, **options):
    """Runs a command with `env` added to the environment, and checks its exit status."""
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        text=True,
        errors="replace",
        capture_output=True,
        **options,
    )
    assert done.returncode == status, f"{done.args}\n{done.stdout}{done.stderr}"
    return done


def hec(*arguments, **options):
    return execute(HEC, *arguments, **options)


def defines(**params):
    return [f"-D{name}={value}" for name, value in params.items()]


def cmake_build(source, build, *options, env=None):
    execute("cmake", "-G", "Ninja", "-S", source, "-B", build, *options, env=env)
    return execute("cmake", "--build", build, "--verbose")


def build_app(folder, main, names, *options):
    """Builds `main` against the generated folders of these names, and returns the build's log."""
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(app)", f"add_executable(app {main})"]
    for name in names:
        lines += [f"add_subdirectory({name})", f"target_link_libraries(app PRIVATE hec::{name})"]
    (folder / "CMakeLists.txt").write_text("\n".join(lines))
    return cmake_build(folder, folder / "build", f"-DCMAKE_C_FLAGS={STRICT}", *options).stdout


@dataclass
class Type:
    """An `int` has no moduli, and what is not an array has no count."""

    degree: int
    moduli: list[int]
    count: int | None
    word: int = 64

    @classmethod
    def parse(cls, text):
        count = re.search(r"array<.*, (\d+)>$", text)
        ring = re.search(r"element<(\d+), \[(.*?)\]", text)
        moduli = ring[2].split(", ") if ring else []
        return cls(
            int(ring[1]) if ring else 1,
            [2 ** int(m[3:]) if m.startswith("2**") else int(m) for m in moduli],
            int(count[1]) if count else None,
            32 if "word = 32" in text else 64,
        )

    @property
    def modulus(self):
        return prod(self.moduli)

    @property
    def width(self):
        """The bytes of a residue or of a wide coefficient."""
        return -(-(max(self.moduli) - 1).bit_length() // self.word) * self.word // 8

    def pack(self, value):
        items = value if self.count else [value]
        if not self.moduli:
            return b"".join(item.to_bytes(8, "little", signed=True) for item in items)
        width = self.width
        return b"".join(
            (c % m).to_bytes(width, "little") for item in items for m in self.moduli for c in item
        )

    def unpack(self, raw):
        width, n, q = self.width, self.degree, self.modulus
        numbers = [int.from_bytes(raw[i : i + width], "little") for i in range(0, len(raw), width)]
        rows = (numbers[i : i + n] for i in range(0, len(numbers), n))
        items = []
        for _ in range(self.count or 1):
            item = [0] * n
            for m in self.moduli:
                row, unit = next(rows), q // m * pow(q // m, -1, m)
                assert max(row) < m, "a result is not reduced"
                item = [(c + r * unit) % q for c, r in zip(item, row, strict=True)]
            items.append(item)
        return items if self.count else items[0]


def parse_parameters(text):
    found = re.findall(r'(!poly\.[^{]*>|i64) \{[^}]*poly\.name = "(\w+)"', text)
    return {name: Type.parse(type_text) for type_text, name in found}


class Program:
    """A .he file with its params set. `arguments` and `results` hold each export's types."""

    def __init__(self, path, *options, **params):
        self.command = [path, *options, *defines(**params)]
        self.arguments, self.results = {}, {}
        ir = hec("compile", *self.command, "--emit=poly").stdout
        for name, arguments, results in re.findall(
            r'func\.func @"?([\w\[\]]+)"?\((.*)\) -> (.*)', ir
        ):
            self.arguments[name] = parse_parameters(arguments)
            self.results[name] = parse_parameters(results)

    def run(self, function, operands, *options):
        """Returns the list of results. `operands` has a value for each argument, by name."""
        assert operands.keys() == self.arguments[function].keys()
        with tempfile.TemporaryDirectory() as folder:
            inputs = []
            for name, value in operands.items():
                path = Path(folder, name)
                path.write_bytes(self.arguments[function][name].pack(value))
                inputs.append(f"--input={name}={path}")
            done = hec(
                "run", *self.command, "--function", function, "-o", folder, *inputs, *options
            )
            self.remarks = done.stderr
            return [
                result.unpack(Path(folder, f"{function}.{name}.bin").read_bytes())
                for name, result in self.results[function].items()
            ]
