"""Missing landmarks."""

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
    with_gaps,
)

import viewfold as vf
from reference import procrustes


def assert_recovers(fit, shape):
    size = np.linalg.norm(fit.reference)
    assert np.nanmax(np.abs(fit.aligned - fit.reference)) < 1e-8 * size
    if fit.transform == "affine":
        assert_close(projector(fit.reference), projector(shape), 1e-8)
    else:
        assert_close(gram(fit.reference) / size**2, gram(shape) / np.trace(gram(shape)), 1e-8)


@every_variant
@both_dims
@pytest.mark.parametrize("seed", range(10))
def test_fifty_copies(variant, dims, seed):
    rng = np.random.default_rng(seed)
    shape = rng.normal(size=(24, dims))
    shapes = with_gaps(rng, moved(rng, np.array([shape] * 50), variant["transform"]), 0.3)
    fit = vf.gpa(shapes, **variant)
    assert_recovers(fit, shape)
    assert np.array_equal(np.isnan(fit.aligned), np.isnan(shapes))


@every_variant
@both_dims
def test_copies_that_overlap_only_with_their_neighbours(rng, variant, dims):
    shape = rng.normal(size=(60, dims))
    shapes = moved(rng, np.array([shape] * 13), variant["transform"])
    for i, points in enumerate(shapes):
        points[: 4 * i] = points[4 * i + 12 :] = np.nan
    assert_recovers(vf.gpa(rng.permutation(shapes), **variant), shape)


@every_variant
def test_copies_of_which_no_two_share_enough(rng, variant):
    shape = rng.normal(size=(31, 3))
    shapes = np.full((31, 31, 3), np.nan)
    for i, points in enumerate(moved(rng, np.array([shape] * 31), variant["transform"])):
        line = (np.array([1, 5, 11, 24, 25, 27]) + i) % 31  # any two lines meet in one point
        shapes[i, line] = points[line]
    assert_recovers(vf.gpa(shapes, **variant), shape)


@euclidean
@pytest.mark.parametrize("seed", range(5))
def test_two_sides_joined_by_three_landmarks(transform, seed):
    rng = np.random.default_rng(seed)
    shape = rng.normal(size=(21, 3))
    shapes = moved(rng, np.array([shape] * 6), transform)
    shapes[:3, 12:] = shapes[3:, :9] = np.nan
    assert_recovers(vf.gpa(shapes, transform=transform), shape)


@euclidean
@pytest.mark.parametrize("spread", [[1, 1, 0], [1, 0, 0], [1, 0]])
def test_flat_copies(rng, transform, spread):
    shape = rng.normal(size=(15, len(spread))) * spread
    shapes = with_gaps(rng, moved(rng, np.array([shape] * 20), transform), 0.3)
    assert_recovers(vf.gpa(shapes, transform=transform), shape)


@both_dims
@pytest.mark.parametrize("transform", ["similarity", "rigid", "affine"])
def test_noisy_shapes_end_at_a_minimum_of_the_true_cost(rng, transform, dims):
    shapes = population(rng, 14, 12, dims, noise=0.2, missing=0.3, transform=transform)
    reference = vf.gpa(shapes, transform=transform).reference
    least = procrustes.cost(shapes, reference, transform)
    for change in 1e-6 * rng.normal(size=(4, 12, dims)):
        up, down = (procrustes.cost(shapes, reference + s * change, transform) for s in (1, -1))
        assert min(up, down) > least
        assert abs(up - down) < 0.01 * (up + down - 2 * least)


@both_dims
@pytest.mark.parametrize("landmarks", [12, 90])
def test_reference_space_is_the_closed_form(rng, dims, landmarks):
    shapes = population(rng, 20, landmarks, dims, noise=0.3, missing=0.3, transform="affine")
    fit = vf.gpa(shapes, transform="affine", space="reference")
    assert_close(projector(fit.reference), projector(procrustes.reference_space_span(shapes)), 1e-8)


@every_variant
def test_a_landmark_seen_once_does_not_take_over(rng, variant):
    shapes = population(rng, 2000, 10, 2, noise=0.3)
    expected = vf.gpa(shapes[:, 1:], **variant).reference
    shapes[1:, 0] = np.nan
    assert_close(projector(vf.gpa(shapes, **variant).reference[1:]), projector(expected), 1e-3)


@euclidean
@both_dims
def test_mirrored_copies_with_gaps(rng, transform, dims):
    shape = rng.normal(size=(16, dims))
    shapes = with_gaps(rng, moved(rng, np.array([shape] * 12), transform), 0.3)
    shapes[[0, 7], :, 0] *= -1
    fit = vf.gpa(shapes, transform=transform, reflection=True)
    assert_recovers(fit, shape)
    assert np.flatnonzero(fit.reflected).tolist() == [0, 7]


@every_variant
def test_a_mask_or_one_coordinate_hides_the_landmark(rng, variant):
    shapes = population(rng, 12, 10, 3)
    mask = np.zeros(shapes.shape, bool)
    mask[[1, 4, 11], [2, 0, 9], [0, 1, 2]] = True
    expected = vf.gpa(np.where(mask.any(2, keepdims=True), np.nan, shapes), **variant)
    fit = vf.gpa(np.ma.array(shapes, mask=mask), **variant)
    np.testing.assert_array_equal(fit.aligned, expected.aligned)


@every_variant
def test_real_skeletons_with_gaps_converge(rng, real_data, variant):
    shapes = np.load(real_data / "shapes/lsp.npz")["joints"][:500]
    assert vf.gpa(with_gaps(rng, shapes, 0.2, keep=8), **variant).converged
