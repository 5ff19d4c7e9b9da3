from pathlib import Path

import pytest

import viewfold as vf


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "files"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Read text as a file with the given name."""
    return lambda name, text, **options: vf.io.read_landmarks(write(name, text), **options)
