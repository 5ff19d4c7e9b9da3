import numpy as np
import pytest
from specimens import (
    assert_close,
    both_dims,
    every_variant,
    moved,
    population,
    with_and_without_gaps,
    with_gaps,
    with_modes,
)

import viewfold as vf


def tangent_vectors(fit):
    if fit.transform != "similarity":
        return fit.aligned - fit.reference
    along = np.tensordot(fit.aligned, fit.reference)[:, None, None]
    across = fit.aligned - along * fit.reference
    return across * (fit.distances / np.linalg.norm(across, axis=(1, 2)))[:, None, None]


@every_variant
@both_dims
@pytest.mark.parametrize("size", [(60, 9), (8, 200)])
def test_is_the_svd_of_the_tangent_vectors(rng, variant, dims, size):
    fit = vf.gpa(population(rng, *size, dims, noise=0.3), **variant)
    pca = fit.pca(5)
    vectors = tangent_vectors(fit).reshape(size[0], -1)
    left, singular, right = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    signs = np.sign(right[np.arange(5), np.abs(right[:5]).argmax(1)])
    assert_close(pca.components.reshape(5, -1), signs[:, None] * right[:5], 1e-8)
    assert_close(pca.scores, left[:, :5] * singular[:5] * signs, 1e-8)
    assert_close(pca.variances, pca.scores.var(0, ddof=1))
    assert_close(pca.explained_variance_ratio, singular[:5] ** 2 / (singular**2).sum())
    shares = np.r_[0, fit.pca(0.8).explained_variance_ratio.cumsum()]
    assert shares[-2] < 0.8 <= shares[-1]


@every_variant
@both_dims
@pytest.mark.parametrize("weighted", [False, True])
def test_all_components_lead_back_to_the_aligned_shapes(rng, variant, dims, weighted):
    weights = np.r_[0, rng.uniform(0.2, 3, 8)] if weighted else None
    fit = vf.gpa(population(rng, 50, 9, dims, noise=0.4), weights=weights, **variant)
    pca = fit.pca(1.0)
    assert_close(pca.synthesize(pca.scores), fit.aligned)
    if fit.space != "reference":  # where aligned shapes form no linear space
        assert_close(pca.project(pca.synthesize(pca.scores / 2)), pca.scores / 2)
    assert pca.n_components == fit.pca(pca.n_components).n_components
    with pytest.raises(ValueError, match=f"n_components must be from 0 to {pca.n_components} "):
        fit.pca(pca.n_components + 1)


@every_variant
@both_dims
@with_and_without_gaps
def test_scores_are_those_of_project(rng, variant, dims, missing):
    shapes = population(rng, 30, 12, dims, missing=missing)
    pca = vf.gpa(shapes, **variant).pca(4)
    np.testing.assert_array_equal(pca.project(shapes), pca.scores)
    assert_close(pca.project(moved(rng, shapes, variant["transform"])), pca.scores, 1e-8)
    assert_close(pca.project(shapes[7]), pca.scores[7])
    assert pca.project(shapes[:0]).shape == (0, 4)


@every_variant
@both_dims
@pytest.mark.parametrize("weighted", [False, True])
def test_gaps_hardly_change_the_components_or_the_scores(rng, variant, dims, weighted):
    shapes = with_modes(rng, 200, 25, dims)
    options = {"weights": rng.uniform(0.3, 3, 25) if weighted else None, **variant}
    gappy, whole = with_gaps(rng, shapes, 0.2), vf.gpa(shapes, **options).pca(3)
    assert_close(whole.project(gappy), whole.scores, 0.05)
    pca = vf.gpa(gappy, **options).pca(3)
    np.testing.assert_allclose(pca.variances, whole.variances, rtol=0.05)
    for ours, expected in zip(pca.scores.T, whole.scores.T, strict=True):
        assert abs(np.corrcoef(ours, expected)[0, 1]) > 0.995


@every_variant
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_copies_have_no_components(rng, variant, count, dtype):
    fit = vf.gpa(population(rng, count, 8, 3, noise=0).astype(dtype), **variant)
    pca = fit.pca()
    assert pca.scores.shape == (count, 0)
    assert_close(pca.mean, fit.reference, 1e-6)
    assert "0 components" in repr(pca)


@every_variant
@with_and_without_gaps
@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_scale(rng, variant, missing, factor):
    shapes = population(rng, 30, 10, 3, missing=missing)
    pca, scaled = (vf.gpa(unit * shapes, **variant).pca(3) for unit in (1, factor))
    assert_close(scaled.components, pca.components, 1e-7)
    assert_close(
        scaled.scores / scaled.total_variance**0.5, pca.scores / pca.total_variance**0.5, 1e-7
    )


def test_synthesize_takes_leading_scores(rng):
    pca = vf.gpa(population(rng, 20, 6, 2)).pca(3)
    assert_close(pca.synthesize([0.1]), pca.synthesize([[[0.1, 0, 0]]])[0, 0])
    assert_close(pca.synthesize([0, 0]), pca.mean)
    for scores, message in [
        (np.zeros(4), "k at most 3"),
        (0.1, "k at most 3"),
        ([[0, np.nan]], r"scores\[0, 1\] is NaN"),
        ([1e300], "too large"),
    ]:
        with pytest.raises(ValueError, match=message):
            pca.synthesize(scores)
