"""The file format itself, and what saving and loading do when things go wrong."""

import os
import pickle
import resource
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import viewfold as vf
from catalogue import CATALOGUE, NAMES
from reference.model_format import decode, encode, seal
from scripts.fuzz_models import fuzz


@pytest.fixture
def model():
    return CATALOGUE["cspa"].fit(20)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.vf")
    return tmp_path / "model.vf"


def assert_refused(path, data, reason):
    path.unlink()  # overwriting would wait for the disk
    path.write_bytes(data)
    with pytest.raises(ValueError, match=reason) as caught:
        vf.load(path)
    assert str(path) in str(caught.value)


def test_the_bytes_are_those_that_the_docs_describe(model, path):
    kind, fields = decode(path.read_bytes())
    assert kind == "ShapeModel"
    assert fields["names"] == [name.encode() for name in NAMES]
    np.testing.assert_array_equal(fields["reference"], model.reference)
    assert encode(kind, fields) == path.read_bytes()


def test_every_truncation_is_refused(path):
    data = path.read_bytes()
    for size in range(len(data)):
        assert_refused(path, data[:size], "truncated")


def test_every_changed_byte_is_refused(path):
    data = path.read_bytes()
    for i in range(len(data)):
        changed = data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :]
        assert_refused(path, changed, "corrupt|not a viewfold file|format version")


def test_other_files_are_refused_by_cause(model, path):
    data = path.read_bytes()
    kind, fields = decode(data)
    assert_refused(path, encode(kind, fields, version=2), "version 2.*upgrade")
    assert_refused(path, encode("Future", fields), "'Future'.*upgrade")
    assert_refused(path, pickle.dumps(model), "not a viewfold file")
    assert_refused(path, data + b"\n", "bytes follow its end")
    assert_refused(path, seal(data[:12] + struct.pack("<Q", 2**62) + data[20:-4]), "truncated")
    assert_refused(path, encode(kind, {**fields, "reference": np.full((7, 2), np.nan)}), "NaN")
    del fields["reference"]
    assert_refused(path, encode(kind, fields), "lacks the field 'reference'")


@pytest.mark.parametrize("name", CATALOGUE)
def test_files_with_a_valid_checksum_and_wrong_contents_do_no_harm(name, tmp_path):
    assert 0 < fuzz(name, tmp_path, seed=0, runs=200) < 200


def test_missing_paths_raise_the_usual_errors(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        vf.load(tmp_path / "absent.vf")
    with pytest.raises(FileNotFoundError, match="absent"):
        model.save(tmp_path / "absent" / "model.vf")
    for call in vf.load, model.save:
        with pytest.raises(IsADirectoryError):
            call(tmp_path)
    assert os.listdir(tmp_path) == []


def test_a_save_that_fails_midway_keeps_the_old_file(path):
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    larger = CATALOGUE["gpa"].fit(500)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            larger.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == old
    assert os.listdir(path.parent) == [path.name]


def test_a_reader_never_sees_half_a_save(path):
    fits = [CATALOGUE["gpa"].fit(count) for count in (10, 3000)]
    fits[0].save(path)
    with ThreadPoolExecutor(2) as writers:
        saves = [writers.submit(fit.save, path) for fit in fits * 8]
        while not all(save.done() for save in saves):
            assert len(vf.load(path).distances) in (10, 3000)
    assert [save.result() for save in saves] == [None] * 16


def test_saving_follows_a_link_and_keeps_permissions(path):
    path.chmod(0o600)
    link = path.with_name("größe.vf")
    link.symlink_to(path.name)
    vf.Views.uniform().save(str(link))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert isinstance(vf.load(path), vf.Views)
