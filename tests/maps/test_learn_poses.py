"""Directions, angles and rotations as the targets of learn_map."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from surfaces import embed

import viewfold as vf
from viewfold.metrics import angular_error

PAIRS = np.c_[:40, :40]


@pytest.fixture
def sheet(rng):
    latent = rng.random((500, 2))
    return latent, embed(latent, 12, rng, 3)


def test_directions_come_back_as_unit_vectors_whatever_their_length(sheet, rng):
    latent, X = sheet
    directions = np.c_[np.cos(5 * latent[:, 0]), np.sin(5 * latent[:, 0]), latent[:, 1]]
    lengths = 10.0 ** rng.uniform(-200, 200, (500, 1))
    mapping = vf.learn_map(X, directions * lengths, PAIRS, target="direction")
    predicted = mapping.predict(X)
    assert_allclose(np.linalg.norm(predicted, axis=1), 1)
    assert angular_error(predicted, directions).mean() < 0.02
    found = mapping.nearest(X[100], 500)
    expected = angular_error(np.tile(predicted[100], (500, 1)), directions)
    assert_allclose(found.distances, expected[found.rows], atol=1e-9)


@pytest.mark.parametrize(("turn", "start"), [(2 * np.pi, 0), (2 * np.pi, -0.5), (360, 0)])
def test_angles_cross_their_seam_and_keep_their_range(sheet, turn, start):
    latent, X = sheet
    angles = turn * ((0.6 + 1.1 * latent[:, 0]) % 1 + start)
    degrees = turn == 360
    mapping = vf.learn_map(X, angles, PAIRS, target="angle", degrees=degrees)
    predicted = mapping.predict(X)
    assert predicted.shape == (500,)
    assert start * turn <= predicted.min() < predicted.max() <= (start + 1) * turn
    errors = angular_error(predicted, angles, degrees=degrees)
    assert errors.mean() < turn / 100
    assert 0.3 < mapping.loo_error / errors.mean() < 3
    found = mapping.nearest(X[:50], 1)
    matched = angles[found.rows[:, 0]]
    assert_allclose(
        found.distances[:, 0], angular_error(predicted[:50], matched, degrees=degrees), atol=1e-9
    )


def test_several_angles_at_once(sheet):
    latent, X = sheet
    angles = (4 * latent + 4) % (2 * np.pi)
    predicted = vf.learn_map(X, angles, PAIRS, target="angle").predict(X)
    assert angular_error(predicted.ravel(), angles.ravel()).mean() < 0.02


def test_rotations_as_matrices_quaternions_or_scipy_objects(sheet, rng):
    latent, X = sheet
    rotations = Rotation.from_euler("yx", latent * [4, 1.5] + [1, 0])  # through half a turn
    mapping = vf.learn_map(X, rotations, PAIRS, target="rotation")
    matrices = mapping.predict(X)
    assert_allclose(matrices @ matrices.transpose(0, 2, 1) - np.eye(3), 0, atol=1e-12)
    assert_allclose(np.linalg.det(matrices), 1)
    predicted = Rotation.from_matrix(matrices)
    assert (predicted.inv() * rotations).magnitude().mean() < 0.02
    found = mapping.nearest(X[77], 500)
    expected = (predicted[77].inv() * rotations).magnitude()
    assert_allclose(found.distances, expected[found.rows], atol=1e-6)

    flipped = rotations.as_quat() * rng.choice([-1, 2], (500, 1))
    for order in ([0, 1, 2, 3], [3, 0, 1, 2]):
        by_quaternion = vf.learn_map(X, flipped[:, order], PAIRS, target="rotation")
        quaternions = by_quaternion.predict(X)[:, np.argsort(order)]
        assert_allclose(np.linalg.norm(quaternions, axis=1), 1)
        assert (Rotation.from_quat(quaternions).inv() * predicted).magnitude().max() < 1e-4
        assert_array_equal(by_quaternion.match(X[:40]), np.arange(40))


def test_opposite_directions_for_one_sample_still_give_a_direction():
    mapping = vf.learn_map([[0.0], [1.0]], [[0, 1], [0, -1]], [(0, 0), (0, 1)], target="direction")
    assert np.linalg.norm(mapping.predict([0.0])) == 1


@pytest.mark.parametrize(
    ("Y", "options", "message"),
    [
        (np.eye(3), {"target": "pose"}, "target .*'euclidean'.*'rotation'"),
        (np.eye(3), {"degrees": True}, "degrees applies only"),
        (np.diag([1, 0, 1]), {"target": "direction"}, r"Y\[1\] is zero"),
        (np.ones(3), {"target": "direction"}, r"Y must have the shape \(n, d\)"),
        (np.eye(3), {"target": "rotation"}, r"Y must have the shape \(n, 3, 3\)"),
        (np.diag([1, 1, 0, 1]), {"target": "rotation"}, r"Y\[2\] is zero"),
        ([np.eye(3), -np.eye(3)], {"target": "rotation"}, r"Y\[1\] .* reflection"),
        ([np.eye(3), 2 * np.eye(3)], {"target": "rotation"}, r"Y\[1\] is not a rotation"),
    ],
)
def test_bad_poses_are_named(Y, options, message):
    with pytest.raises(ValueError, match=message):
        vf.learn_map(np.eye(3), Y, [(0, 0), (1, 1)], **options)
