import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import viewfold as vf
from viewfold.estimators import (
    MapRegressor,
    ProcrustesTransformer,
    ShapeModelTransformer,
    paired_folds,
)
from viewfold.estimators._tables import as_table


class AnyWidth:
    """scikit-learn's checks pass tables of 1 to 10 columns, few of which could be landmarks.

    So that every check still runs, a checked row here bends a fixed shape of eight landmarks.
    """

    def _shapes(self, X, dims, *, reset):
        table, _ = as_table(self, X, reset=reset)
        fixed = np.random.default_rng(0).normal(size=(1 + table.shape[1], 16))
        shapes = fixed[0] + 0.1 * np.nan_to_num(np.tanh(table)) @ fixed[1:]
        shapes[np.isnan(table).any(axis=1), :2] = np.nan
        return shapes.astype(table.dtype).reshape(-1, 8, 2)


class AnyWidthProcrustes(AnyWidth, ProcrustesTransformer):
    pass


class AnyWidthShapeModel(AnyWidth, ShapeModelTransformer):
    pass


@parametrize_with_checks(
    [AnyWidthProcrustes(), AnyWidthShapeModel(), MapRegressor(), MapRegressor("constrained_map")],
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def two_kinds(rng):
    """Noisy copies of two shapes, each turned, scaled and moved at random."""
    kinds, labels = rng.normal(size=(8, 2)) + 0.3 * rng.normal(size=(2, 8, 2)), np.arange(80) % 2
    plane = (kinds[labels] + 0.03 * rng.normal(size=(80, 8, 2))) @ [1, 1j]
    plane = plane * np.exp(rng.uniform(-1, 1, (80, 1)) + 7j * rng.random((80, 1))) + rng.random()
    return np.stack([plane.real, plane.imag], axis=-1), labels


@pytest.mark.parametrize("kind", ["similarity", "rigid", "affine"])
@pytest.mark.parametrize("dims", [2, 3])
def test_procrustes_is_gpa_on_shapes_and_on_tables(rng, kind, dims):
    shapes = rng.normal(size=(9, dims)) + 0.1 * rng.normal(size=(20, 9, dims))
    shapes[3, 2] = np.nan
    expected = vf.gpa(shapes[:15], transform=kind).align(shapes).reshape(20, -1)
    masked = np.ma.array(np.nan_to_num(shapes), mask=np.isnan(shapes))
    for X, given in ((shapes, None), (masked, None), (shapes.reshape(20, -1), dims)):
        assert_array_equal(
            ProcrustesTransformer(kind, dims=given).fit(X[:15]).transform(X), expected
        )


def test_a_search_finds_that_alignment_tells_the_kinds_apart(two_kinds):
    pipeline = make_pipeline(ProcrustesTransformer(), PCA(2), LogisticRegression(C=100))
    grid = {"procrustestransformer__kind": ["rigid", "similarity"]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(*two_kinds).best_score_ == 1


def test_shape_features_ignore_position_and_size_and_have_no_gaps():
    bodies = vf.datasets.moving_skeleton(300)
    seen = bodies[:40, :, :2].copy()
    seen[5, 0] = np.nan
    views = vf.Views.euler("yxz", [(-60, 60), 0, 0], degrees=True)
    transformer = clone(ShapeModelTransformer(6, shapes3d=vf.ShapeMoments(bodies), views=views))
    features = transformer.fit_transform(seen)
    assert_allclose(transformer.model_.variances, vf.cspa(bodies, views, 6).variances)
    assert np.isfinite(features).all()
    assert_allclose(transformer.transform(40 * seen + 7), features, atol=1e-9)
    assert_allclose(transformer.transform(transformer.inverse_transform(features)), features)
    assert transformer.get_feature_names_out()[-1] == "shapemodeltransformer5"


def test_a_search_over_components(two_kinds):
    pipeline = make_pipeline(
        ProcrustesTransformer(), ShapeModelTransformer(), LogisticRegression(C=1e4)
    )
    search = GridSearchCV(pipeline, {"shapemodeltransformer__n_components": [1, 0.9]}, cv=3)
    assert search.fit(*two_kinds).best_score_ == 1
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(two_kinds[0]), two_kinds[1])


@pytest.mark.parametrize(
    ("transformer", "shape", "message"),
    [
        (ProcrustesTransformer(), (9, 12), "pass dims=2 or dims=3"),
        (ProcrustesTransformer(dims=4), (9, 12), "dims must be"),
        (ProcrustesTransformer(dims=2), (9, 4, 3), r"X must be \(n, landmarks, 2\)"),
        (ShapeModelTransformer(), (9, 11), "needs 2 for each landmark"),
        (ShapeModelTransformer(), (9, 4, 3), r"X must be \(n, landmarks, 2\)"),
        (ShapeModelTransformer(views=vf.Views.uniform()), (9, 12), "views needs shapes3d"),
        (ShapeModelTransformer(shapes3d=[np.eye(4, 3)]), (9, 12), "X has 6 landmarks"),
    ],
)
def test_transformers_name_what_is_wrong(rng, transformer, shape, message):
    with pytest.raises(ValueError, match=message):
        transformer.fit(rng.normal(size=shape))


def test_a_collapsed_shape_gets_no_features(two_kinds):
    with pytest.raises(ValueError, match=r"\[0\]"):
        ShapeModelTransformer().fit(two_kinds[0]).transform(np.ones((1, 8, 2)))


@pytest.fixture
def spiral(rng):
    """A curve whose turns lie close together, with a target on every 25th sample."""
    t = np.linspace(2, 14, 401)
    order = rng.permutation(401)
    X = np.c_[t * np.cos(t), t * np.sin(t)][order]
    return X, np.where(order % 25, np.nan, t[order]), t[order]


@pytest.mark.parametrize("method", ["learn_map", "constrained_map"])
def test_the_regressor_is_the_map_from_its_paired_rows(spiral, method):
    X, y, _ = spiral
    rows = np.flatnonzero(~np.isnan(y))
    mapping = getattr(vf, method)(X, y[rows], np.c_[rows, np.arange(len(rows))], dim=1)
    regressor = MapRegressor(method, dim=1).fit(X.reshape(-1, 2, 1), y)
    assert_array_equal(regressor.predict(X), mapping.predict(X))
    assert_array_equal(regressor.paired_rows_, rows)


def test_unpaired_rows_help(spiral):
    X, y, truth = spiral
    paired = ~np.isnan(y)
    with_all = 1 - MapRegressor().fit(X, y).score(X, truth)
    assert with_all < 0.1 * (1 - MapRegressor().fit(X[paired], y[paired]).score(X, truth))


def test_searches_and_scorers_work_on_paired_folds(spiral):
    X, y, _ = spiral
    folds = paired_folds(y, 3)
    assert sorted(np.concatenate([test for _, test in folds])) == list(np.flatnonzero(y == y))
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in folds)
    pipeline = make_pipeline(PCA(), MapRegressor())
    assert (
        GridSearchCV(pipeline, {"mapregressor__dim": [1, 2]}, cv=folds).fit(X, y).best_score_ > 0.9
    )
    assert cross_val_score(pipeline, X, y, cv=folds, scoring="neg_mean_absolute_error").min() > -1


@pytest.mark.parametrize(
    ("target", "pose"),
    [
        ("angle", lambda t: np.degrees(t)),
        ("direction", lambda t: np.c_[np.cos(t), np.sin(t)]),
        ("rotation", lambda t: Rotation.from_rotvec(np.outer(t, [0, 1, 0])).as_matrix()),
        ("rotation", lambda t: Rotation.from_rotvec(np.outer(t, [0, 1, 0])).as_quat()),
        (
            "rotation",
            lambda t: Rotation.from_rotvec(np.outer(t, [0, 1, 0])).as_matrix().reshape(-1, 9),
        ),
        ("angle", lambda t: np.degrees(np.c_[t, -t])),
    ],
)
def test_poses_are_scored_by_their_angle(target, pose):
    t = np.linspace(-np.pi, np.pi, 200, endpoint=False)
    X, y = np.c_[np.cos(t), np.sin(t)], pose(t)
    y[np.arange(200) % 10 > 0] = np.nan
    regressor = MapRegressor(target=target, degrees=True).fit(X, y)
    assert regressor.score(X, pose(t + np.radians(360 + 25))) == pytest.approx(-25, abs=0.5)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, [[1, 2], [3, np.nan], [5, 6]], r"y\[1\] is partly NaN"),
        ({}, [np.nan] * 3, "y is all NaN"),
        ({}, [1, 2, np.inf], "infinity"),
        ({}, [1, 2], "inconsistent numbers of samples"),
        ({"target": "direction"}, [[np.nan] * 2, [1, 0], [0, 0]], r"y\[2\] is zero"),
        ({"method": "constrained_map", "degrees": True}, [1, 2, 3], "degrees=True needs"),
        ({"method": "ridge"}, [1, 2, 3], "method must be"),
        ({"distance": "geodesic"}, [1, 2, 3], "need method='constrained_map'"),
        ({"method": "constrained_map", "target": "angle"}, [1, 2, 3], "needs method='learn_map'"),
    ],
)
def test_the_regressor_names_what_is_wrong(options, y, message):
    with pytest.raises(ValueError, match=message):
        MapRegressor(**options).fit(np.eye(3), y)


def test_the_regressor_refuses_images_in_another_layout(rng):
    images = rng.random((30, 5, 4, 3))
    regressor = MapRegressor().fit(images, images.mean((1, 2, 3)))
    assert np.array_equal(regressor.predict(images.reshape(30, -1)), regressor.predict(images))
    with pytest.raises(ValueError, match=r"shape \(5, 4, 3\).*\(30, 3, 5, 4\)"):
        regressor.predict(images.transpose(0, 3, 1, 2))


def test_without_the_extras_help_works_and_use_names_them():
    code = """
import pydoc, sys
sys.modules.update(dict.fromkeys(["sklearn", "matplotlib", "PIL", "ezc3d"]))
import viewfold as vf
pydoc.render_doc(vf)
for use in (lambda: vf.estimators, lambda: vf.plot.shapes([[0, 0], [1, 1]])):
    try:
        use()
    except ModuleNotFoundError as error:
        print(error)
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "'sklearn' extra" in output.stdout, output.stderr
    assert "'plot' extra" in output.stdout
