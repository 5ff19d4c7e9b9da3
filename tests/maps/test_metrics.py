from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from viewfold import metrics


def test_foscttm_runs_from_perfect_through_chance_to_worst(rng):
    truth = rng.normal(size=(2000, 2, 3))
    assert_array_equal(metrics.foscttm(truth, truth), 0)
    assert metrics.foscttm(rng.permutation(truth), truth).mean() == pytest.approx(0.5, abs=0.02)
    assert_array_equal(metrics.foscttm([9, 1e30], [0, 1e20]), [0, 0])
    assert_array_equal(metrics.foscttm([1e17, -1e17], [-1e3, 1e3]), [1, 1])


@pytest.mark.parametrize("scale", [1e-200, 1e-30, 1e30, 1e200])
def test_foscttm_follows_similarities_and_reordering(rng, scale):
    truth = rng.normal(size=(300, 20))
    predicted = truth + 2 * rng.normal(size=truth.shape)
    turn, order = np.linalg.qr(rng.normal(size=(20, 20)))[0], rng.permutation(300)
    moved = [(side[order] @ turn + 100) * scale for side in (predicted, truth)]
    assert_array_equal(metrics.foscttm(*moved), metrics.foscttm(predicted, truth)[order])


@pytest.mark.parametrize("size", [2, 3, 19])
def test_angles_between_directions_are_accurate_over_the_whole_range(rng, size):
    angles = np.r_[0, 1e-9, np.pi - 1e-9, np.pi, rng.uniform(0, np.pi, 999)]
    planes = np.linalg.qr(rng.normal(size=(len(angles), size, 2)))[0]
    turned = planes[..., 0] * np.cos(angles)[:, None] + planes[..., 1] * np.sin(angles)[:, None]
    lengths = 10.0 ** rng.uniform(-250, 250, (2, len(angles), 1))
    for a, b in [(turned, planes[..., 0]), lengths * [turned, planes[..., 0]]]:
        assert_allclose(metrics.angular_error(a, b), angles, rtol=0, atol=3e-15)
    narrow = turned.astype(np.float32)
    assert_allclose(
        metrics.angular_error(narrow, planes[..., 0], degrees=True), np.degrees(angles), atol=1e-4
    )


def test_angles_between_rotations(rng):
    a, b = (Rotation.from_quat(rng.normal(size=(200, 4))) for _ in range(2))
    assert_allclose(
        metrics.angular_error(a.as_matrix(), b.as_matrix()), (a.inv() * b).magnitude(), atol=1e-14
    )


def test_quaternions_of_either_sign_and_scipy_rotations(rng):
    p, q = rng.normal(size=(2, 200, 4))
    a, b = Rotation.from_quat(p), Rotation.from_quat(q)
    expected = (a.inv() * b).magnitude()
    assert_allclose(metrics.angular_error(p, q, target="rotation"), expected, atol=1e-14)
    assert_allclose(metrics.angular_error(a, b, degrees=True), np.degrees(expected), atol=1e-12)
    assert_array_equal(metrics.angular_error(p, -p, target="rotation"), 0)
    assert_allclose(metrics.angular_error(p, -p, target="direction"), np.pi)


def test_arrays_of_angles_are_compared_one_by_one():
    errors = metrics.angular_error([[359, 10]], [[1, 40]], target="angle", degrees=True)
    assert_array_equal(errors, [[2, 30]])
    assert_array_equal(metrics.angular_error([[359], [5]], [[1], [0]], degrees=True), [[2], [5]])


def test_angles_wrap():
    assert_allclose(
        metrics.angular_error([359, -170, 725, 0], [1, 170, 0, 180], degrees=True), [2, 20, 5, 180]
    )


@pytest.mark.parametrize("k", [1, 4, 9])
def test_label_transfer_is_a_vote_of_the_nearest(rng, k):
    predicted, Y = rng.normal(size=(2, 200, 3))
    labels, y_labels = (
        np.array(["b cell", "k562", "stem"])[side.argmax(1)] for side in (predicted, Y)
    )
    votes = y_labels[cdist(predicted, Y).argsort(1)[:, :k]].tolist()
    expected = np.mean([max(row, key=row.count) for row in votes] == labels)
    assert metrics.label_transfer_accuracy(predicted, labels, Y, y_labels, k=k) == expected


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (
            metrics.foscttm,
            ([[1, 2]] * 3, [[1, 2]] * 4),
            r"predicted must have the shape of truth, \(4, 2\)",
        ),
        (metrics.foscttm, ([1], [1]), "at least 2 samples"),
        (metrics.foscttm, ([1, np.nan], [1, 2]), r"predicted\[1\] is NaN"),
        (metrics.foscttm, ([1, 2], [np.inf, 2]), r"truth\[0\] is infinite"),
        (metrics.angular_error, ([], []), "not be empty"),
        (metrics.angular_error, ([[1, 0], [0, 0]], np.eye(2)), r"predicted\[1\] has the length 0"),
        (metrics.angular_error, (np.eye(2), [[1, 0], [0, np.nan]]), r"truth\[1, 1\] is NaN"),
        (metrics.angular_error, ([np.inf], [0]), r"predicted\[0\] is infinite"),
        (metrics.angular_error, ([np.eye(3)], [-np.eye(3)]), r"truth\[0\] is not a rotation"),
        (metrics.angular_error, (np.ones((2, 2, 2)),) * 2, r"\(n, 3, 3\) rotations"),
        (metrics.angular_error, (np.eye(4),) * 2, "needs a target: 'rotation' for quaternions"),
        (
            partial(metrics.angular_error, target="rotation"),
            (np.eye(3),) * 2,
            "truth must have the shape",
        ),
        (partial(metrics.angular_error, target="euclidean"), ([1], [1]), "target must be"),
        (metrics.label_transfer_accuracy, ([1, 2], [0], range(5), range(5)), "labels must hold"),
        (metrics.label_transfer_accuracy, ([1], [0], [1, 2], [0, 1]), "k must be 1 to 2"),
        (metrics.label_transfer_accuracy, ([1], ["0"], range(5), range(5)), "both be text"),
        (
            metrics.label_transfer_accuracy,
            ([1], np.array(["0"], object), range(5), range(5)),
            "both be text",
        ),
        (
            metrics.label_transfer_accuracy,
            ([1, 2], ["a", None], range(5), [*"abcde"]),
            r"labels\[1\] is missing",
        ),
        (
            metrics.label_transfer_accuracy,
            ([1], [0], range(5), [0, 1, np.nan, 3, 4]),
            r"y_labels\[2\] is missing",
        ),
        (
            metrics.label_transfer_accuracy,
            ([[1, 2]], [0], range(5), range(5)),
            "predicted must have",
        ),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
