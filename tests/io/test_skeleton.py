import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import viewfold as vf


@pytest.fixture
def body(rng):
    """Its hips lie along x, about the origin, and its torso is 5 long."""
    body = rng.normal(size=(14, 3))
    body[[2, 3, 8, 9]] = [[-1, 0, 0], [1, 0, 0], [-2, 4, 0], [2, 4, 0]]
    return body


def test_face_camera_undoes_any_heading(body):
    headings = np.linspace(-np.pi, np.pi, 9)[:, None]
    turned = body @ Rotation.from_euler("y", headings).as_matrix().transpose(0, 2, 1) + [5, 6, 7]
    assert_allclose(vf.skeleton.face_camera(turned) - [5, 6, 7], [body] * 9, atol=1e-13)


def test_face_camera_stands_a_z_up_body_upright_without_mirroring_it(body):
    z_up = Rotation.from_euler("xz", [90, 25], degrees=True).apply(body)
    assert_allclose(vf.skeleton.face_camera(z_up, up="z"), body, atol=1e-13)


def test_unit_torso(body):
    body[0] = np.nan
    assert_allclose(vf.skeleton.unit_torso([body, 1e30 * body]), [body / 5] * 2)
    assert_allclose(vf.skeleton.unit_torso(body[:, :2]), body[:, :2] / 5)


@pytest.mark.parametrize("helper", [vf.skeleton.face_camera, vf.skeleton.unit_torso])
def test_helpers_keep_float32_and_name_a_bad_body(helper, body):
    assert helper(body.astype(np.float32)).dtype == np.float32
    for bad in (0 * body, np.nan * body):
        with pytest.raises(ValueError, match=r"shapes\[1\] has no"):
            helper([body, bad])
        with pytest.raises(ValueError, match="shapes has no"):
            helper(bad)
    with pytest.raises(ValueError, match=r"shapes must be \(\.\.\., 14"):
        helper(body[:13])


def test_from_cmu_names_what_is_lacking(samples):
    with pytest.raises(ValueError, match=r"lack .*rtibia"):
        vf.skeleton.from_cmu(vf.io.read_landmarks(samples / "arm.bvh"))
