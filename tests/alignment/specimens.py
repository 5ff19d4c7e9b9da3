"""Shapes to align, and comparisons that ignore the choice of frame."""

import numpy as np
import pytest

import viewfold as vf

VARIANTS = {
    "similarity": {"transform": "similarity"},
    "rigid": {"transform": "rigid"},
    "affine-data": {"transform": "affine", "space": "data"},
    "affine-reference": {"transform": "affine", "space": "reference"},
}
every_variant = pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
euclidean = pytest.mark.parametrize("transform", ["similarity", "rigid"])
both_dims = pytest.mark.parametrize("dims", [2, 3])
with_and_without_gaps = pytest.mark.parametrize("missing", [0, 0.2])


def rotations(rng, count, dims):
    matrices = np.linalg.qr(rng.normal(size=(count, dims, dims)))[0]
    matrices[:, 0] *= np.linalg.det(matrices)[:, None]
    return matrices @ np.linalg.matrix_power(matrices[::-1], 2)  # QR alone favours some directions


def moved(rng, shapes, transform="rigid"):
    count, _, dims = shapes.shape
    linear = rotations(rng, count, dims)
    if transform == "similarity":
        linear *= rng.uniform(0.3, 3, (count, 1, 1))
    if transform == "affine":
        linear = (linear * rng.uniform(0.5, 2, (count, 1, dims))) @ rotations(rng, count, dims)
    return shapes @ linear + rng.normal(size=(count, 1, dims)) * 5


def with_gaps(rng, shapes, share, keep=None):
    count, landmarks, dims = shapes.shape
    hidden = rng.random((count, landmarks)) < share
    hidden &= np.cumsum(hidden, axis=1) <= landmarks - (keep or dims + 2)
    return np.where(hidden[..., None], np.nan, shapes)


def population(rng, count, landmarks, dims, noise=0.1, missing=0, transform="rigid"):
    mean = rng.normal(size=(landmarks, dims))
    shapes = moved(rng, mean + noise * rng.normal(size=(count, landmarks, dims)), transform)
    return with_gaps(rng, shapes, missing)


def gram(shape):
    centred = shape - shape.mean(0)
    return centred @ centred.T


def projector(shape):
    centred = shape - shape.mean(0)
    return centred @ np.linalg.pinv(centred)


def assert_close(actual, expected, tolerance=1e-9):
    """Within a share of the largest expected value, and NaN in the same places."""
    scale = np.nanmax(np.abs(expected))
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def with_modes(rng, count, landmarks, dims, noise=1e-3):
    """Three modes of deformation, in random poses."""
    change = (rng.normal(size=(count, 3)) * [0.1, 0.06, 0.03]) @ rng.normal(
        size=(3, landmarks * dims)
    )
    change += noise * rng.normal(size=change.shape)
    return moved(rng, rng.normal(size=(landmarks, dims)) + change.reshape(count, landmarks, dims))


def on_each_thread_count(call):
    try:
        return [(vf.set_num_threads(count), call())[1] for count in (1, 3)]
    finally:
        vf.set_num_threads(0)
