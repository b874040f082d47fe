"""Runs the commands and snippets of the README and of docs/, each page in a folder of its own."""

import os
import re
import sys

import numpy as np
import pytest
from harness import EXAMPLES, HAS_IFMA, HEC, ROOT, execute
from manual_frames import framed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What cannot run inside the tests, and where it runs instead.
ELSEWHERE = {
    r"tools/(quickstart|check)": "it runs these tests",
    r"apt-get|python3 -m venv|env/bin/pip": "test_install.py",
    r"(python )?tools/fuzz": "test_random.py and test/fuzzers, for a shorter time",
    r"(tools/)?gpu-check": "test_cuda.py::test_gpu_check_runs_emulated",
    r"vitis-run|.*--synthesize|HEC_HLS_INCLUDE=path": "test_hls.py, with mocks",
    r"cmake .*seal": "test_seal.py checks the kernel; the program needs SEAL's sources",
}


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def quick(command, shows_output):
    """The command with small sizes and short timings, on hardware that this machine has."""
    if re.match("(python )?tools/bench", command):
        return command + " --list"
    found = re.search(r"\bhec (\w+) (examples/\w+\.he)", command)
    if not found:
        return command
    verb, program = found.groups()
    more = {"bench": ["--seconds=0"], "tune": ["--budget=1"]}.get(verb, [])
    is_absent = "=cuda" in command or ("=avx512" in command and not HAS_IFMA)
    if verb in ["run", "bench"] and is_absent and "--emulate" not in command:
        more.append("--emulate")
    if "param N " in (ROOT / program).read_text() and not shows_output and "sweep N" not in command:
        command = re.sub(r"-D ?N=\d+", "", command)
        more.append("-DN=64")
    return re.sub(r"--(budget|seconds)=\S+", "", command).replace(
        program, " ".join([program, *more])
    )


def assert_shows(shown, output):
    """The shown lines come in this order, and `...` stands for anything."""
    lines = iter(output.splitlines())
    for line in filter(None, shown):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert any(re.fullmatch(pattern, each) for each in lines), f"no {line!r} in:\n{output}"


def run_commands(language, text, folder):
    text = text.replace("\\\n", "")
    entries = (
        re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else text.splitlines()
    )
    for entry in entries:
        command, *shown = entry.splitlines()
        command = re.sub(r"\s+# .*", "", command).replace(".venv/bin/", "")
        if any(re.match(pattern, command) for pattern in ELSEWHERE):
            continue
        done = execute(
            *["bash", "-o", "pipefail", "-c", f"exec 2>&1; {quick(command, bool(shown))}"],
            status=int(any("error: " in line for line in shown)),
            env={"PATH": f"{HEC.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"},
            cwd=folder,
        )
        assert_shows(shown, done.stdout)


def check_snippet(language, text, folder):
    """A .he file takes the name of its first export."""
    name = [*re.findall(r"export fn (\w+)", text), "snippet"][0]
    path = folder / ("CMakeLists.txt" if language == "cmake" else f"{name}.{language}")
    path.write_text(framed(text))
    match language:
        case "he" if any(text in each.read_text() for each in EXAMPLES.glob("*.he")):
            pass
        case "he":
            execute(HEC, "compile", path, "--target=c", "--emit=rns")
        case "mlir":
            execute(HEC.with_name("hec-opt"), path)
        case "ini":
            execute(HEC, "explain", EXAMPLES / "ntt.he", f"--schedule-file={path}")
        case "c":
            target = "cuda" if "cuda" in text else "c"
            execute(
                *[HEC, "compile", EXAMPLES / "heaan_mul.he", "-DN=4", f"--target={target}"],
                *["-o", folder / "c"],
            )
            flags = ["-fsyntax-only", "-Werror", "-DHEC_EMULATE_CUDA"]
            execute("clang-22", *flags, "-I", folder / "c", "-I", ROOT / "runtime", path)
        case "cmake":
            for source in EXAMPLES.glob("call_*.c"):
                (folder / source.name).symlink_to(source)
            execute("cmake", "-GNinja", "-DHEC_EMULATE_CUDA=ON", "-S", folder, "-B", folder / "b")
        case _:
            assert language == "text", "a block must name its language"


# test_tutorial.py runs that page.
@pytest.mark.parametrize(
    "page",
    [each for each in PAGES if blocks_of(each) and each.stem != "tutorial"],
    ids=lambda p: p.stem,
)
def test_page(page, tmp_path):
    for name in ["examples", "tools"]:
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "x.csv").write_text("1,2,3,4\n")
    np.save(tmp_path / "y.npy", np.ones(4))
    script = ""
    for language, text in blocks_of(page):
        if language in ["sh", "console"]:
            run_commands(language, text, tmp_path)
        elif language == "python":
            script += framed(text) + "\n"
        else:
            check_snippet(language, text, tmp_path)
    if script:
        (tmp_path / "page.py").write_text(script)
        execute(sys.executable, "page.py", cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_named_tests_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    ):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
    for path, name in re.findall(
        r"`((?:e2e|python|compiler)/\S+\.(?:py|he|mlir|test))(?:::(\w+))?`", text
    ):
        assert not name or f"def {name}(" in (ROOT / "test" / path).read_text()
        assert (ROOT / "test" / path).exists()
