import re
import sys

from harness import ROOT, execute


def script_of(page):
    """The Python blocks of a page, each at its own line numbers."""
    pieces = re.split(r"^```python$(.*?)^```$", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    return "".join(each if i % 2 else "\n" * each.count("\n") for i, each in enumerate(pieces))


def run_tutorial(python, folder, **options):
    (folder / "tutorial.py").write_text(script_of(ROOT / "docs" / "tutorial.md"))
    execute(python, "tutorial.py", cwd=folder, **options)
    assert (folder / "my_scheme" / "CMakeLists.txt").exists()


def test_tutorial(tmp_path):
    run_tutorial(sys.executable, tmp_path)
