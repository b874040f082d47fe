import os

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["HEC_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def source(tmp_path):
    """Writes a program to a file, and returns its path."""

    def write(text, name="prog.he"):
        path = tmp_path / name
        path.write_text(text)
        return path

    return write
