"""Inputs and comparisons that the tests of shape models share."""

import numpy as np

import viewfold as vf

# No symmetry, so no variances tie.
VIEWS = vf.Views.euler("yxz", [(-1.0, 1.4), (-0.3, 0.7), (0.1, 0.5)])


def deforming(count, landmarks, seed=0, modes=12, noise=0.01):
    """One body, bent along modes of falling size, and moved about."""
    rng = np.random.default_rng(seed)
    body = rng.normal(size=(landmarks, 3)) * [1, 2, 0.5]
    weights = rng.normal(size=(count, modes)) * 0.3 * 0.8 ** np.arange(modes)
    bends = np.tensordot(weights, rng.normal(size=(modes, landmarks, 3)), 1)
    return body + bends + noise * rng.normal(size=bends.shape) + rng.normal(size=(count, 1, 3))


def photographed(shapes, views=VIEWS, seed=1):
    return shapes @ views.sample(len(shapes), seed)[:, :2].transpose(0, 2, 1)


def flat(basis):
    return basis.reshape(len(basis), 2 * basis.shape[1])


def covariance(model):
    return flat(model.basis).T * model.variances @ flat(model.basis)


def projector(columns):
    return columns @ np.linalg.pinv(columns)


def assert_close(actual, expected, tolerance=1e-9):
    """Within a share of the largest expected entry."""
    assert np.shape(actual) == np.shape(expected)
    largest = np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * largest)


def assert_same_model(actual, expected, tolerance=1e-9):
    assert_close(actual.reference, expected.reference, tolerance)
    assert_close(actual.variances, expected.variances, tolerance)
    assert_close(actual.basis, expected.basis, tolerance)
    assert_close(actual.total_variance, expected.total_variance, tolerance)
