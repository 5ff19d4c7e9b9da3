import os
import signal
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]

# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets; tests that need it skip where it is absent."""
    folder = Path(os.environ.get("VIEWFOLD_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("real data not found: set VIEWFOLD_DATA")
    return folder


@pytest.fixture
def rng():
    return np.random.default_rng(0)
