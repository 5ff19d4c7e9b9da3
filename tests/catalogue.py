"""Every kind of result, with a way to fit it and a way to use all of it. Needs only NumPy.

Tests that hold for the whole library run over CATALOGUE. The files in tests/saved were fitted from
it, and are used through it, so its data must not change.
"""

import pickle
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

import viewfold as vf

NAMES = ("head", "épaule", "a,b", "", "$x$", "手", "toe")


@cache
def bodies(count, dims=3, gaps=False):
    random = np.random.RandomState(0)  # its stream is the same in every NumPy
    shapes = random.normal(size=(7, dims)) + 0.2 * random.normal(size=(count, 7, dims))
    if gaps:
        shapes[np.arange(0, count, 2), np.arange(0, count, 2) % 7] = np.nan
    return shapes


@cache
def sheets(count, dtype=np.float64):
    """Two embeddings of one sheet, the second shuffled, and pairs between them."""
    u, v = np.random.RandomState(1).uniform(size=(2, count, 1))
    rates = np.linspace(0.5, 2, 6)
    X = np.sin(rates * u + rates[::-1] * v).reshape(count, 2, 3)
    order = np.random.RandomState(2).permutation(count)
    Y = np.hstack([u, v, 1 + u * v])[order]
    pairs = np.c_[order, np.arange(count)][: min(count // 4, 60)]
    return X.astype(dtype), Y.astype(dtype), pairs


def mixed_views():
    box = vf.Views.euler("yxz", [(-1, 1), (-0.5, 0.25), 0.1])
    return vf.Views.mixture([box, vf.Views.discrete(np.eye(3)), vf.Views.uniform()], [3, 1, 2])


def fields(result, names):
    return [getattr(result, name) for name in names.split()]


def use_views(views, count):
    return [views.moments, views.sample(count, rng=0)]


def use_moments(moments, count):
    return [moments.mean, moments.second_moment, (moments + moments).n_shapes]


def use_model(model, count):
    outputs = fields(model, "reference basis variances total_variance")
    for shapes in bodies(count, 2), bodies(count, 2, gaps=True):
        fit = model.project(shapes, clamp=2)
        outputs += [model.reconstruct(shapes), fit.coefficients, fit.error]
        outputs.append(model.synthesize(fit.coefficients, fit.affine, fit.translation))
    return outputs


def use_alignment(fit, count):
    outputs = fields(fit, "reference linear translations rotations sizes distances weights")
    moved = fit.align(bodies(count, fit.reference.shape[1]))
    return [*outputs, np.nan_to_num(fit.aligned), moved, fit.pca(2).variances]


def use_pca(pca, count):
    scores = pca.project(bodies(count, gaps=True))
    return [*fields(pca, "mean components variances scores"), scores, pca.synthesize(scores)]


def use_map(mapping, count):
    queries = 0.99 * sheets(count)[0]
    calls = mapping.predict, mapping.match, mapping.novelty
    return [*(call(queries) for call in calls), *mapping.nearest(queries, 3)]


def use_constrained_map(mapping, count):
    queries = 0.99 * sheets(count)[0]
    parts = fields(mapping, "pairs charts weights tangents y_tangents local_maps")
    shared = mapping.match(queries, shared_charts=True)
    return [*use_map(mapping, count), *parts, shared, *mapping.smooth(queries)]


class Entry(NamedTuple):
    fit: Callable  # of the number of shapes or samples
    use: Callable  # of the result and the number of queries; returns a list of arrays


CATALOGUE = {
    "views": Entry(lambda n: mixed_views(), use_views),
    "moments": Entry(lambda n: vf.ShapeMoments(bodies(n)), use_moments),
    "cspa": Entry(lambda n: vf.cspa(bodies(n), mixed_views(), 4, names=NAMES), use_model),
    "cpa": Entry(lambda n: vf.cpa(bodies(n).astype(np.float32), mixed_views()), use_model),
    "sgpa_pca": Entry(lambda n: vf.sgpa_pca(bodies(n, 2, gaps=True), 3), use_model),
    "gpa": Entry(lambda n: vf.gpa(bodies(n), names=NAMES), use_alignment),
    "gpa_rigid": Entry(
        lambda n: vf.gpa(bodies(n, 2, gaps=True), transform="rigid", weights=range(1, 8)),
        use_alignment,
    ),
    "gpa_affine": Entry(
        lambda n: vf.gpa(bodies(n, 2).astype(np.float32), transform="affine", space="reference"),
        use_alignment,
    ),
    "pca": Entry(lambda n: vf.gpa(bodies(n), names=NAMES).pca(3), use_pca),
    "constrained_map": Entry(lambda n: vf.constrained_map(*sheets(n)), use_constrained_map),
    "constrained_map_geodesic": Entry(
        lambda n: vf.constrained_map(*sheets(n, np.float32), dim=2, distance="geodesic"),
        use_constrained_map,
    ),
    "learn_map": Entry(lambda n: vf.learn_map(*sheets(n)), use_map),
    "learn_map_directions": Entry(
        lambda n: vf.learn_map(*sheets(n, np.float32), target="direction"), use_map
    ),
}


def bits(outputs):
    arrays = [np.asarray(output) for output in outputs]
    return [(array.dtype.str, array.shape, array.tobytes()) for array in arrays]


def fingerprint(name, count):
    """The bits of a fit and of all that it gives."""
    result = CATALOGUE[name].fit(count)
    return [pickle.dumps(result), *bits(CATALOGUE[name].use(result, count))]
