"""What constrained_map must not depend on, its options' limits, and saving."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from surfaces import problem

import viewfold as vf

DISTANCES = pytest.mark.parametrize("distance", ["euclidean", "geodesic"])
PARTS = [
    "pairs",
    "charts",
    "weights",
    "coordinates",
    "tangents",
    "y_charts",
    "y_weights",
    "y_coordinates",
    "y_tangents",
    "local_maps",
    "dim",
    "distance",
    "converged",
    "iterations",
    "residual",
]


def everything(mapping, queries):
    return [
        mapping.predict(queries),
        *mapping.nearest(queries, 3),
        mapping.novelty(queries),
        mapping.match(queries, shared_charts=True),
        *mapping.smooth(queries),
        *(getattr(mapping, name) for name in PARTS),
    ]


def assert_identical(first, second):
    for a, b in zip(first, second, strict=True):
        assert_array_equal(a, b, strict=True)


@DISTANCES
@pytest.mark.parametrize("seed", range(3))
def test_results_follow_rigid_motions_and_reordering(distance, seed):
    rng = np.random.default_rng(seed)
    p = problem(dim=seed + 1, features=(40, 9), seed=seed)
    mapping = vf.constrained_map(p.X, p.Y, p.pairs, dim=seed + 1, distance=distance)
    x_turn, y_turn = (np.linalg.qr(rng.normal(size=(n, n)))[0] for n in (40, 9))
    x_order, y_order = rng.permutation(300), rng.permutation(300)
    pairs = np.c_[x_order.argsort()[p.pairs[:, 0]], y_order.argsort()[p.pairs[:, 1]]]
    moved = vf.constrained_map(
        p.X[x_order] @ x_turn + 50,
        p.Y[y_order] @ y_turn - 7,
        rng.permutation(pairs),
        dim=seed + 1,
        distance=distance,
    )
    queries = p.X_new @ x_turn + 50
    assert_allclose(moved.predict(queries), mapping.predict(p.X_new) @ y_turn - 7, atol=1e-7)
    assert_array_equal(y_order[moved.match(queries)], mapping.match(p.X_new))
    assert_allclose(moved.novelty(queries), mapping.novelty(p.X_new))


@DISTANCES
def test_results_are_identical_for_any_number_of_threads(distance):
    p = problem(n=1500, dim=3, features=(200, 70), n_pairs=260, dtype=np.float32)
    results = []
    try:
        for threads in (1, 3):
            vf.set_num_threads(threads)
            results.append(
                everything(vf.constrained_map(p.X, p.Y, p.pairs, distance=distance), p.X)
            )
    finally:
        vf.set_num_threads(0)
    assert_identical(*results)


@DISTANCES
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_loaded_map_is_identical(tmp_path, distance, dtype):
    p = problem(features=(12, 6), dtype=dtype)
    X = np.concatenate([p.X, p.X[:20] + 9]).reshape(-1, 3, 4)  # a part that reaches one anchor
    mapping = vf.constrained_map(X, p.Y.reshape(-1, 2, 3), [*p.pairs, (300, 0)], distance=distance)
    mapping.save(tmp_path / "map.vf")
    for copy in (vf.load(tmp_path / "map.vf"), pickle.loads(pickle.dumps(mapping))):
        assert repr(copy) == repr(mapping)
        assert_identical(everything(copy, X), everything(mapping, X))


def test_large_batches_are_matched_in_parts():
    p = problem(n=60, features=(3, 30_000), n_pairs=6, dtype=np.float32)
    mapping = vf.constrained_map(p.X, p.Y, p.pairs, dim=2)
    rows, distances = mapping.nearest(np.tile(p.X, (10, 1)), 2)
    assert_identical([rows[-60:], distances[-60:]], mapping.nearest(p.X, 2))


@pytest.mark.parametrize("copies", [1, 2, 3])
def test_tangents_hold_every_copy_of_a_repeated_singular_value(copies):
    """A star of equal arms has the symmetry that hides eigenvectors from a Lanczos search."""
    lengths = np.r_[np.ones(copies), 0.8 * 0.7 ** np.arange(70 - copies)]
    X = np.r_[np.zeros((1, 70)), np.diag(lengths), -np.diag(lengths)]
    tangents = vf.constrained_map(X, [0.0], [(0, 0)], dim=copies + 1).tangents[0]
    assert_allclose(tangents.T @ tangents, np.diag(np.arange(70) <= copies), atol=1e-10)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5)])
@pytest.mark.parametrize("signal", [0, 3])
def test_the_tangent_of_a_huge_chart(rng, dtype, tolerance, signal):
    """A clear direction is found by iteration, which gives way to the Gram matrix on pure noise."""
    X = rng.normal(size=(460, 471)) + signal * np.outer(rng.normal(size=460), rng.normal(size=471))
    X[0] = 0
    X = X.astype(dtype)
    expected = np.linalg.svd(X.astype(float), full_matrices=False)[2][0]
    tangent = vf.constrained_map(X, [0.0], [(0, 0)], dim=1).tangents[0, 0]
    assert_allclose(tangent * np.sign(tangent @ expected), expected, atol=tolerance)


@pytest.mark.parametrize("seed", range(4))
def test_float32_rounding_does_not_outweigh_the_ridge(seed):
    """Two pairs on a plane say nothing across the line through them, where the map must be flat."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(200, 2))
    X, Y = latent @ rng.normal(size=(2, 30)), latent @ rng.normal(size=(2, 50))
    wide, narrow = (
        vf.constrained_map(X, side, [(0, 0), (1, 1)], dim=2) for side in (Y, Y.astype(np.float32))
    )
    assert_allclose(narrow.predict(X), wide.predict(X), atol=1e-4)


def test_a_background_leaves_the_tangents_alone(rng):
    p = problem(features=(400, 5), n_pairs=8, dtype=np.float32)
    shown = np.sort(rng.choice(1111, 400, replace=False))
    X = np.tile(rng.random(1111, np.float32), (300, 1))
    X[:, shown] = p.X
    tangents = vf.constrained_map(X, p.Y, p.pairs, dim=2).tangents
    assert_allclose(
        tangents[..., shown], vf.constrained_map(p.X, p.Y, p.pairs, dim=2).tangents, atol=1e-5
    )


def test_the_dimension_of_image_sets_is_estimated(real_data):
    turntables = [*np.load(real_data / "maps" / "coil_objects_1_to_10.npz")["images"]]
    turntables.append(np.load(real_data / "maps" / "teapot100.npz")["images"])
    assert {vf.constrained_map(images, [0.0], [(0, 0)]).dim for images in turntables} == {1}


def test_the_dimension_of_rendered_images_is_estimated():
    assert vf.constrained_map(vf.datasets.jointed_figures().second, [0.0], [(0, 0)]).dim == 4
    assert vf.constrained_map(vf.datasets.orbit(600, size=24).images, [0.0], [(0, 0)]).dim == 2


def test_progress_is_shown(capsys):
    p = problem()
    vf.constrained_map(p.X, p.Y, p.pairs, progress=True)
    assert "constrained_map: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"charts_per_sample": 0}, "charts_per_sample must be 1 to 20"),
        ({"charts_per_sample": 21}, "charts_per_sample must be 1 to 20"),
        ({"distance": "cosine"}, "distance must be one of 'euclidean', 'geodesic'"),
        ({"n_neighbours": 5}, "n_neighbours applies only to distance='geodesic'"),
        ({"n_neighbours": 0, "distance": "geodesic"}, "n_neighbours must be at least 1"),
        ({"ridge": -1}, "ridge must"),
        ({"ridge": np.nan}, "ridge must"),
        ({"tolerance": 0}, "tolerance must"),
        ({"max_iterations": 0}, "max_iterations must"),
        ({"y_tangents": np.ones((19, 2, 5))}, r"y_tangents must .* 20 pairs .* \(19, 2, 5\)"),
        ({"y_tangents": np.ones((20, 2, 5)), "dim": 1}, "y_tangents must"),
        ({"y_tangents": np.ones((20, 2, 5))}, r"y_tangents\[0\] must be 2 independent vectors"),
        ({"y_tangents": np.full((20, 1, 5), np.nan)}, r"y_tangents\[0, 0, 0\] is NaN"),
    ],
)
def test_bad_options_are_named(options, message):
    p = problem()
    with pytest.raises(ValueError, match=message):
        vf.constrained_map(p.X, p.Y, p.pairs, **options)


def test_other_bad_arguments_are_named():
    p = problem(dtype=np.float32)
    mapping = vf.constrained_map(p.X, p.Y, p.pairs)
    for call, message in [
        (lambda: mapping.chart_coordinates(p.X, 20), "chart must .* 0 to 19"),
        (lambda: mapping.chart_coordinates(p.X * np.nan, 0), r"X_new\[0, 0\] is NaN"),
        (lambda: mapping.smooth(p.X, -1), "width must"),
        (lambda: mapping.predict([p.X[0], np.full(7, 1e100)]), r"X_new\[1\] lies so far"),
        (lambda: vf.local_singular_values(p.X, [3, 300]), r"anchors\[1\] is 300"),
        (lambda: vf.local_singular_values(p.X, p.pairs), "anchors must be a list"),
        (lambda: vf.local_singular_values(p.X, [3], count=8), "count must be 1 to 7"),
        (lambda: vf.constrained_map(p.X * 3e38, p.Y, p.pairs), "X holds values so large"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
