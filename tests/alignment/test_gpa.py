"""Complete shapes, against the equations and against R."""

import json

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
    projector,
    with_and_without_gaps,
)

import viewfold as vf
from reference import procrustes


@pytest.mark.parametrize("name", ["brains", "macaque_skulls"])
def test_agrees_with_r(real_data, name):
    expected = json.loads((real_data / "shapes/r_shapes_procgpa.json").read_text())[name]
    fit = vf.gpa(np.load(real_data / f"shapes/{name}.npz")["landmarks"])
    np.testing.assert_allclose(fit.distances, expected["distance_to_mean"], rtol=0, atol=1e-8)
    mean = gram(np.array(expected["mean"]))
    assert_close(gram(fit.reference), mean / np.trace(mean), 1e-8)


@euclidean
@both_dims
@pytest.mark.parametrize("reflection", [False, True])
@pytest.mark.parametrize("landmarks", [5, 16, 21])
def test_reference_is_where_alternation_ends(rng, transform, dims, reflection, landmarks):
    shapes = population(rng, 11, landmarks, dims, transform=transform)
    if reflection:
        shapes[[2, 5], :, 0] *= -1
    fit = vf.gpa(shapes, transform=transform, reflection=reflection)
    expected = procrustes.alternate(shapes, transform == "similarity", reflection, rounds=15)
    assert_close(gram(fit.reference), gram(expected))
    assert np.flatnonzero(fit.reflected).tolist() == ([2, 5] if reflection else [])
    assert fit.converged


@pytest.mark.parametrize("size", [(9, 5), (40, 12), (300, 30)])
def test_finds_the_global_planar_mean_of_pure_noise(rng, size):
    for _ in range(5):
        shapes = rng.normal(size=(*size, 2))
        assert_close(gram(vf.gpa(shapes).reference), gram(procrustes.planar_mean(shapes)), 1e-8)


@both_dims
@pytest.mark.parametrize("size", [(1, 7), (13, 9), (6, 150), (200, 70)])
@pytest.mark.parametrize("space", ["data", "reference"])
def test_affine_reference_spans_the_closed_form(rng, dims, size, space):
    shapes = population(rng, *size, dims, noise=0.4, transform="affine")
    fit = vf.gpa(shapes, transform="affine", space=space)
    span = procrustes.data_space_span if space == "data" else procrustes.reference_space_span
    assert_close(projector(fit.reference), projector(span(shapes)))
    if space == "reference":
        assert_close(fit.reference.T @ fit.reference, np.eye(dims))


@both_dims
def test_data_space_reference_looks_like_the_shapes(rng, dims):
    shape = rng.normal(size=(9, dims)) * [5, 1, 0.2][:dims]
    fit = vf.gpa(moved(rng, np.array([shape] * 6)), transform="affine")
    assert_close(gram(fit.reference), gram(shape))


@every_variant
@both_dims
@with_and_without_gaps
def test_each_shape_gets_its_best_transform(rng, variant, dims, missing):
    shapes = population(rng, 19, 13, dims, missing=missing, transform=variant["transform"])
    fit = vf.gpa(shapes, **variant)
    assert_close(fit.aligned, shapes @ fit.linear.transpose(0, 2, 1) + fit.translations[:, None])
    assert np.abs(fit.reference.mean(0)).max() < 1e-14
    assert_close(fit.scales, np.abs(np.linalg.det(fit.linear)) ** (1 / dims))
    left, _, right = np.linalg.svd(fit.linear)
    assert_close(fit.rotations, left @ right)
    for i, shape in enumerate(shapes):
        seen = procrustes.visible(shape)
        assert fit.sizes[i] == pytest.approx(np.trace(gram(shape[seen])) ** 0.5, rel=1e-12)
        residual = procrustes.residual(shape, fit.reference, **variant)
        distance, difference = np.linalg.norm(residual), (fit.aligned[i] - fit.reference)[seen]
        if variant.get("space") == "data":
            difference = difference @ np.linalg.inv(fit.linear[i]).T
        if variant["transform"] == "similarity":
            distance = np.arcsin(distance / np.trace(gram(fit.reference[seen])) ** 0.5)
        assert_close(difference, residual)
        assert fit.distances[i] == pytest.approx(distance, rel=1e-10)


@both_dims
def test_tiny_distances_are_not_lost(rng, dims):
    shape, change = rng.normal(size=(2, 10, dims))
    fit = vf.gpa([shape])
    small, tiny = fit.project([shape + 1e-6 * change, shape + 1e-11 * change]).distances
    assert tiny == pytest.approx(1e-5 * small, rel=1e-3, abs=0)


@every_variant
@both_dims
@with_and_without_gaps
def test_weights_repeat_and_drop_landmarks(rng, variant, dims, missing):
    shapes = population(rng, 15, 16, dims, missing=missing / 2)
    weights = np.r_[0, 1, 3, 0, rng.integers(1, 4, 12)]
    listed = np.repeat(np.arange(16), weights)
    fit, expected = vf.gpa(shapes, weights=weights, **variant), vf.gpa(shapes[:, listed], **variant)
    assert_close(fit.aligned[:, listed], expected.aligned, 1e-8)
    assert_close(fit.distances, expected.distances, 1e-8)
    assert_close(fit.sizes, expected.sizes)
    assert_close(fit.reference[[0, 3]], np.nanmean(fit.aligned[:, [0, 3]], axis=0), 0.05)


@euclidean
@both_dims
def test_reference_keeps_the_mean_orientation(rng, transform, dims):
    shape = rng.normal(size=(8, dims))
    turn = np.eye(dims)
    turn[:2, :2] = [[0.8, 0.6], [-0.6, 0.8]]
    fit = vf.gpa([shape @ turn, shape, shape @ turn.T], transform=transform)
    assert_close(fit.rotations[1], np.eye(dims))


@euclidean
@pytest.mark.parametrize("thickness", [1, 1e-3, 1e-6])
def test_half_turns_of_thin_shapes(rng, transform, thickness):
    shape = rng.normal(size=(12, 3)) * [1, thickness, thickness]
    axes = np.r_[np.eye(3), rng.normal(size=(20, 3))]
    turns = [2 * np.outer(axis, axis) / (axis @ axis) - np.eye(3) for axis in axes]
    fit = vf.gpa([shape], transform=transform)
    assert np.abs(fit.align(shape @ turns) - fit.reference).max() < 1e-14 / thickness


@every_variant
def test_queries_keep_their_axes_and_precision(rng, variant):
    shapes = population(rng, 6, 7, 3)
    fit = vf.gpa(shapes, **variant)
    grid = fit.project(shapes.reshape(2, 3, 7, 3))
    assert grid.linear.shape == grid.rotations.shape == (2, 3, 3, 3)
    assert np.array_equal(grid.distances.ravel(), fit.distances)
    assert fit.project(shapes[0]).scales.shape == ()
    assert fit.align(shapes[:0]).shape == (0, 7, 3)
    single = fit.align(shapes.astype(np.float32))
    assert single.dtype == np.float32
    assert_close(single, fit.aligned, 1e-5)


def test_running_out_of_iterations_is_announced(rng):
    with pytest.warns(RuntimeWarning, match="did not converge in 2"):
        fit = vf.gpa(rng.normal(size=(30, 9, 3)), max_iterations=2)
    assert not fit.converged
    assert "not converged" in repr(fit)


@euclidean
@both_dims
@with_and_without_gaps
@pytest.mark.parametrize("noise", [0.01, 0.05, 0.3, 1])
def test_tolerance_bounds_the_error(rng, transform, dims, missing, noise):
    shapes = population(rng, 60, 30, dims, noise=noise, missing=missing)
    exact = vf.gpa(shapes, transform=transform, tolerance=1e-14).reference
    for tolerance in (1e-6, 1e-8, 1e-10):
        found = vf.gpa(shapes, transform=transform, tolerance=tolerance).reference
        found = procrustes.euclidean_image(found, exact, slice(None), scaled=False)
        assert np.linalg.norm(found - exact) < 2 * tolerance * np.linalg.norm(exact)
