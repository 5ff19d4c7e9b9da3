"""Mistakes that other Procrustes libraries have made."""

import subprocess
import sys

import numpy as np
import pytest
from specimens import (
    assert_close,
    both_dims,
    euclidean,
    every_variant,
    gram,
    moved,
    population,
    with_and_without_gaps,
)

import viewfold as vf


@every_variant
@both_dims
def test_mean_survives_half_the_shapes_upside_down(rng, variant, dims):
    shape = rng.normal(size=(10, dims))
    fit = vf.gpa([shape, shape * [-1, -1, 1][:dims]] * 8, **variant)
    assert_close(fit.aligned, np.array([fit.reference] * 16))
    assert_close(fit.reference, vf.gpa([shape], **variant).reference)


@every_variant
@both_dims
def test_reference_is_the_mean_and_not_the_first_shape(rng, variant, dims):
    shapes = population(rng, 400, 12, dims, noise=0.05)
    expected = vf.gpa(shapes, **variant)
    shapes[0] = rng.normal(size=(12, dims))
    fit = vf.gpa(shapes, **variant)
    assert_close(gram(fit.reference), gram(expected.reference), 0.02)
    assert fit.distances.argmax() == 0


def test_first_shape_at_right_angles_to_the_mean():
    angles = np.arange(3) * 2 * np.pi / 3
    triangle = np.c_[np.cos(angles), np.sin(angles)]
    fit = vf.gpa([triangle * [1, -1], *[triangle] * 4])
    assert_close(fit.distances, [np.pi / 2, 0, 0, 0, 0])


@euclidean
@pytest.mark.parametrize("reflection", [False, True])
@pytest.mark.parametrize(
    ("landmarks", "spread"),
    [(8, [1, 1, 0]), (8, [1, 0, 0]), (8, [0, 1]), (2, [1, 1, 1]), (2, [1, 1]), (3, [1, 1, 1])],
    ids=["planar", "collinear", "collinear-2d", "two-points", "two-points-2d", "triangle"],
)
def test_flat_shapes_get_true_rotations(rng, transform, reflection, landmarks, spread):
    dims = len(spread)
    shape = rng.normal(size=(landmarks, dims)) * spread
    shapes = np.r_[[shape, -shape, shape], moved(rng, np.array([shape] * 10))]
    fit = vf.gpa(shapes, transform=transform, reflection=reflection)
    turns = fit.linear / fit.scales[:, None, None]
    assert_close(turns @ turns.transpose(0, 2, 1), np.array([np.eye(dims)] * 13), 1e-12)
    assert_close(np.linalg.det(turns), np.ones(13), 1e-12)
    assert_close(fit.aligned, np.array([fit.reference] * 13), 1e-12)


@euclidean
@both_dims
@with_and_without_gaps
def test_nothing_is_mirrored_unless_asked(rng, transform, dims, missing):
    shapes = population(rng, 12, 14, dims, noise=0.01, missing=missing)
    shapes[0, :, 0] *= -1
    fit = vf.gpa(shapes, transform=transform)
    assert (np.linalg.det(fit.linear) > 0).all()
    assert fit.distances[0] > 5 * fit.distances[1:].max()
    assert "1 mirrored" in repr(vf.gpa(shapes, transform=transform, reflection=True))


@both_dims
@pytest.mark.parametrize("space", ["data", "reference"])
def test_affine_fits_say_what_they_mirror(rng, dims, space):
    shapes = population(rng, 9, 10, dims)
    assert not vf.gpa(shapes, transform="affine", space=space, reflection=False).reflected.any()
    shapes[4, :, 1] *= -1
    assert np.flatnonzero(vf.gpa(shapes, transform="affine", space=space).reflected) == [4]
    with pytest.raises(ValueError, match=r"shapes\[4\] mirrors"):
        vf.gpa(shapes, transform="affine", space=space, reflection=False)


@every_variant
@both_dims
@with_and_without_gaps
def test_aligning_the_training_shapes_gives_aligned(rng, variant, dims, missing):
    shapes = population(rng, 21, 17, dims, missing=missing)
    fit = vf.gpa(shapes, weights=rng.uniform(0.5, 2, 17), **variant)
    np.testing.assert_array_equal(fit.align(shapes), fit.aligned)
    for shape, aligned in zip(shapes, fit.aligned, strict=True):
        np.testing.assert_array_equal(fit.align(shape), aligned)


@every_variant
@pytest.mark.parametrize(
    ("value", "message"),
    [
        (0.1, r"shapes\[5\] is collapsed"),
        (0, r"shapes\[5\] is collapsed"),
        (np.nan, r"shapes\[5\] has too few visible landmarks: 0"),
        (np.inf, r"shapes\[5, 0, 0\] is infinite"),
    ],
)
def test_a_bad_specimen_is_named(rng, variant, value, message):
    shapes = population(rng, 8, 11, 3)
    fit = vf.gpa(shapes, **variant)
    shapes[5] = value
    with pytest.raises(ValueError, match=message):
        vf.gpa(shapes, **variant)
    with pytest.raises(ValueError, match=message):
        fit.align(shapes)


MESH = """
import resource, numpy as np, viewfold as vf
rng = np.random.default_rng(0)
complete = rng.normal(size=(40_000, 3)) + 0.01 * rng.normal(size=(6, 40_000, 3))
gappy = complete.copy()
for i in range(6):
    gappy[i, 6000 * i : 6000 * (i + 1)] = np.nan
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for shapes in (complete, gappy):
    for transform in ("similarity", "rigid", "affine"):
        vf.gpa(shapes, transform=transform)
    vf.gpa(shapes, transform="affine", space="reference")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.mark.measures_memory
@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory in Linux's units")
def test_a_dense_mesh_needs_no_landmarks_by_landmarks_matrix():
    done = subprocess.run([sys.executable, "-c", MESH], capture_output=True, text=True, check=True)
    assert int(done.stdout) < 1_000_000  # kB; one such matrix takes 12.8 GB
