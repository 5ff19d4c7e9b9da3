"""What holds for every kind of result. Needs only NumPy, so it also runs under emulation."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import viewfold as vf
from catalogue import CATALOGUE, NAMES, bits

SAVED = Path(__file__).parent / "saved"
each_kind = pytest.mark.parametrize("name", CATALOGUE)


@each_kind
def test_copies_give_the_same_bits(name, tmp_path):
    fit, use = CATALOGUE[name]
    result = fit(150)
    outputs = use(result, 40)
    assert all(np.isfinite(output).all() for output in outputs)
    result.save(tmp_path / "a.vf")
    for twin in vf.load(tmp_path / "a.vf"), pickle.loads(pickle.dumps(result)), copy.copy(result):
        assert type(twin) is type(result)
        assert repr(twin) == repr(result)
        assert getattr(twin, "names", None) == getattr(result, "names", None)
        assert bits(use(twin, 40)) == bits(outputs)
        twin.save(tmp_path / "b.vf")
        assert (tmp_path / "b.vf").read_bytes() == (tmp_path / "a.vf").read_bytes()


@each_kind
def test_writing_to_an_output_cannot_change_the_result(name):
    fit, use = CATALOGUE[name]
    result = fit(40)
    before = bits(use(result, 5))
    for output in use(result, 5):
        if isinstance(output, np.ndarray) and output.flags.writeable:
            output[...] = 7
    assert bits(use(result, 5)) == before


@each_kind
def test_a_version_1_file_gives_what_it_gave_when_it_was_saved(name):
    outputs = CATALOGUE[name].use(vf.load(SAVED / "v1" / f"{name}.vf"), 5)
    with np.load(SAVED / "v1" / f"{name}.npz") as recorded:
        expected = list(recorded.values())
    tolerance = 1e-5 if any(array.dtype == np.float32 for array in expected) else 1e-9
    for output, array in zip(outputs, expected, strict=True):
        np.testing.assert_allclose(output, array, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", ["cspa", "gpa", "pca"])
def test_a_version_1_file_keeps_its_names(name):
    assert vf.load(SAVED / "v1" / f"{name}.vf").names == NAMES


def test_the_catalogue_has_every_class_that_saves():
    public = (getattr(vf, name) for name in vf.__all__)
    saving = {kind for kind in public if hasattr(kind, "save")} - {vf.Mapping}
    assert {type(entry.fit(40)) for entry in CATALOGUE.values()} == saving
