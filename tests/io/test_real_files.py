import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import viewfold as vf


def test_motion_agrees_with_other_programs(real_data):
    folder = real_data / "files" / "mocap"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        motion = vf.io.read_landmarks(folder / name)
        assert (len(motion), set(motion.names)) == (expected["frames"], set(expected["points"]))
        points = [expected["points"][joint] for joint in motion.names]
        assert_allclose(motion.points[expected["frame"]], points, rtol=0, atol=1e-5, err_msg=name)


def test_cmu_joints_agree_with_the_prepared_ones(real_data):
    prepared = np.load(real_data / "shapes" / "cmu_subject09.npz")
    captures = vf.io.read_landmarks(real_data / "files" / "mocap" / "09_*.amc")
    bodies = vf.skeleton.from_cmu(captures).without_gaps()
    assert len(captures) - len(bodies) == 4
    assert bodies.names == tuple(prepared["joint_names"])
    assert_array_equal(vf.skeleton.EDGES, prepared["edges"])
    rows = np.isin(prepared["sequence_id"], [0, 9])
    assert_allclose(bodies.points, prepared["joints"][rows], rtol=0, atol=1e-5)


def test_facing_by_the_hips_is_close_to_facing_by_the_root(real_data):
    prepared = np.load(real_data / "shapes" / "cmu_spread.npz")
    joints, root = prepared["mid_joints"], prepared["mid_root_rotation"]
    hips = joints[:, 3] - joints[:, 2]
    faced = vf.skeleton.face_camera(joints)
    across = faced[:, 3] - faced[:, 2]
    turn = np.arctan2(hips[:, 2], hips[:, 0]) - np.arctan2(across[:, 2], across[:, 0])
    difference = np.angle(np.exp(1j * (turn + np.arctan2(root[:, 0, 2], root[:, 2, 2]))), deg=True)
    assert np.median(abs(difference)) < 2


def test_cmu_bvh_has_the_legs_of_its_amc(real_data):
    path = real_data / "files" / "mocap" / "02_01.bvh"
    with pytest.raises(ValueError, match="end_sites=True"):
        vf.skeleton.from_cmu(vf.io.read_landmarks(path))
    bvh = vf.skeleton.from_cmu(vf.io.read_landmarks(path, end_sites=True)).points[1:]
    amc = vf.io.read_landmarks(path.with_suffix(".amc"), names=vf.skeleton.CMU_AMC).points
    assert_allclose(bvh[:, :6], amc[:, :6], atol=1e-3)
    # The conversion lacks the thorax bone, which moves the whole upper body alike.
    assert np.ptp(bvh[:, 6:] - amc[:, 6:], axis=1).max() < 1e-3


@pytest.mark.parametrize(
    ("pattern", "options", "shape", "missing"),
    [
        ("mocap/*.c3d", {}, (343, 41, 3), 0),
        ("landmarks/4074*", {}, (1, 55, 3), 0),
        ("landmarks/SCP1*", {}, (1, 5, 3), 0),
        ("landmarks/*.mrk.json", {}, (2, 51, 3), 0),
        ("landmarks/Phacops*", {}, (144, 21, 3), 0),
        ("landmarks/*trilobite*", {"scale": False}, (300, 16, 2), 34),
        ("landmarks/*trilobite*", {"scale": False, "curves": True}, (300, 88, 2), 34),
        ("landmarks/*.csv", {}, (127, 18, 2), 0),
        ("landmarks/[et][ia]*.pts", {}, (2, 68, 2), 0),
        ("landmarks/tongue.pts", {}, (1, 19, 2), 0),
    ],
)
def test_files_as_their_authors_saved_them(real_data, pattern, options, shape, missing):
    read = vf.io.read_landmarks(real_data / "files" / pattern, **options)
    assert read.points.shape == shape
    assert np.isnan(read.points[..., 0]).sum() == missing
    assert len(set(read.ids)) == shape[0]
