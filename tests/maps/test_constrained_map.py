"""constrained_map against the paper's equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from surfaces import problem

import viewfold as vf
from benchmarks.baselines import maps as baselines
from reference.manifold_map import ManifoldMap


def dense(charts, weights, n):
    W = np.zeros((len(charts), n))
    np.add.at(W, (np.arange(len(charts))[:, None], charts), weights)
    return W


def projectors(bases):
    return bases.transpose(0, 2, 1) @ bases


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 1e-4)])
@pytest.mark.parametrize(
    ("dim", "kept", "features"),
    [
        (1, 2, (3, 4)),
        (2, 3, (7, 5)),
        (2, 4, (130, 67)),
        (3, 4, (17, 9)),
        (4, 8, (33, 160)),
        *[(dim, dim + 1, (20, 21)) for dim in range(5, 10)],
    ],
)
def test_predictions_and_matches_follow_the_equations(dim, kept, features, dtype, tolerance):
    p = problem(dim=dim, features=features, n_pairs=12, dtype=dtype)
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=dim, charts_per_sample=kept)
    paper = ManifoldMap(p.X, p.Y, p.pairs, dim, kept, ridge=1e-8)
    queries = np.concatenate([p.X, p.X_new])
    assert ours.converged
    assert ours.predict(queries).dtype == dtype
    assert_allclose(ours.predict(queries), paper.predict(queries), rtol=0, atol=tolerance)

    mismatch = paper.mismatch(queries)
    best = np.sort(mismatch, axis=1)[:, :3]
    rows, distances = ours.nearest(queries, 3)
    assert_allclose(distances, best, rtol=0, atol=tolerance)
    assert_allclose(np.take_along_axis(mismatch, rows, 1), best, rtol=0, atol=tolerance)
    assert_array_equal(ours.match(queries), rows[:, 0])


def test_the_parts_follow_the_equations_without_a_ridge():
    p = problem()
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2, ridge=0)
    paper = ManifoldMap(p.X, p.Y, p.pairs, 2, 3, ridge=0)
    assert_allclose(dense(ours.charts, ours.weights, 20), paper.W, atol=1e-12)
    assert_allclose(dense(ours.y_charts, ours.y_weights, 20), paper.beta, atol=1e-12)
    assert_allclose(projectors(ours.tangents), projectors(paper.S), atol=1e-9)
    assert_allclose(projectors(ours.y_tangents), projectors(paper.T), atol=1e-9)
    jacobians = ours.y_tangents.transpose(0, 2, 1) @ ours.local_maps @ ours.tangents
    assert_allclose(jacobians, paper.T.transpose(0, 2, 1) @ paper.L @ paper.S, atol=1e-7)
    assert_allclose(ours.predict(p.X_new), paper.predict(p.X_new), atol=1e-8)
    assert ours.iterations > 0
    assert ours.residual <= 1e-10


def test_duplicate_samples_and_anchors_follow_the_equations():
    p = problem()
    X = np.concatenate([p.X, np.repeat(p.X[[3, p.pairs[0, 0]]], 60, axis=0)])
    pairs = np.array([*p.pairs, (419, p.partners[3])])
    ours = vf.constrained_map(X, p.Y, pairs, dim=2)
    assert_allclose(
        ours.predict(X), ManifoldMap(X, p.Y, pairs, 2, 3, ridge=1e-8).predict(X), atol=1e-6
    )


def test_coordinates_are_projections_on_the_tangents():
    p = problem()
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2)
    for samples, side, charts, tangents, coordinates in [
        (p.X, 0, ours.charts, ours.tangents, ours.coordinates),
        (p.Y, 1, ours.y_charts, ours.y_tangents, ours.y_coordinates),
    ]:
        offsets = samples[:, None] - samples[p.pairs[charts, side]]
        assert_allclose(
            coordinates, np.einsum("ncdf,ncf->ncd", tangents[charts], offsets), atol=1e-14
        )
    expected = (p.X_new - p.X[p.pairs[5, 0]]) @ ours.tangents[5].T
    assert_allclose(ours.chart_coordinates(p.X_new, 5), expected, atol=1e-14)
    assert_allclose(ours.chart_coordinates(p.X_new[3], 5), expected[3], atol=1e-14)


def test_geodesic_distances_follow_shortest_paths():
    p = problem()
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2, distance="geodesic", n_neighbours=6)
    paper = ManifoldMap(p.X, p.Y, p.pairs, 2, 3, ridge=1e-8, n_neighbours=6)
    assert_allclose(dense(ours.charts, ours.weights, 20), paper.W, atol=1e-12)
    assert_allclose(dense(ours.y_charts, ours.y_weights, 20), paper.beta, atol=1e-12)
    for queries in (p.X, p.X_new):
        assert_allclose(ours.predict(queries), paper.predict(queries), atol=1e-6)
    assert_array_equal(ours.match(p.X_new), paper.mismatch(p.X_new).argmin(1))


def test_geodesic_distances_do_not_jump_between_the_turns_of_a_spiral():
    t = np.linspace(2 * np.pi, 8 * np.pi, 900)
    X = np.c_[t * np.cos(t), t * np.sin(t)]
    pairs = np.c_[np.arange(0, 900, 47), np.arange(0, 900, 47)]
    errors = {
        distance: np.abs(
            vf.constrained_map(X, t, pairs, dim=1, distance=distance).predict(X) - t
        ).max()
        for distance in ("euclidean", "geodesic")
    }
    assert errors["geodesic"] < 0.2 < 2 < errors["euclidean"]


def test_geodesic_paths_cross_the_chance_gaps_in_a_curve(rng):
    t, anchors = np.r_[np.linspace(0, 1, 12), rng.random(800)], np.c_[:12, :12]
    straight, along = (
        vf.constrained_map(t, np.sin(9 * t), anchors, distance=distance)
        for distance in ("euclidean", "geodesic")
    )
    assert_allclose(along.weights, straight.weights, atol=1e-9)  # on a line, the two are one


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_a_target_no_wider_than_dim_has_identity_tangents(columns):
    p = problem(dim=3, features=(9, columns))
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=3)
    T = np.tile(np.eye(columns), (20, 1, 1))
    assert_array_equal(ours.y_tangents, T)
    assert ours.local_maps.shape == (20, columns, 3)
    paper = ManifoldMap(p.X, p.Y, p.pairs, 3, 4, ridge=1e-8, T=T)
    assert_allclose(ours.predict(p.X_new), paper.predict(p.X_new), atol=1e-6)


def test_the_callers_tangents_need_only_span_the_space(rng):
    p = problem()
    T = np.linalg.qr(rng.normal(size=(20, 5, 2)))[0].transpose(0, 2, 1)
    spanning = 1e-200 * rng.normal(size=(20, 2, 2)) @ T
    with_repeats = np.r_[0, 1, 0, 2:20, 7]
    ours = vf.constrained_map(p.X, p.Y, p.pairs[with_repeats], y_tangents=spanning[with_repeats])
    paper = ManifoldMap(p.X, p.Y, p.pairs, 2, 3, ridge=1e-8, T=T)
    assert ours.dim == 2
    assert_allclose(ours.predict(p.X_new), paper.predict(p.X_new), atol=1e-6)


def test_paired_rows_alone_take_tangents_from_their_nearest():
    p = problem()
    Y = p.Y[p.pairs[:, 1]]
    ours = vf.constrained_map(p.X, Y, np.c_[p.pairs[:, 0], np.arange(20)], dim=2)
    offsets = [(Y - v)[np.argsort(np.linalg.norm(Y - v, axis=1))[1:5]] for v in Y]
    assert_allclose(
        projectors(ours.y_tangents), projectors(np.linalg.svd(offsets)[2][:, :2]), atol=1e-9
    )


@pytest.mark.parametrize("features", [(7, 5), (40, 300)])
def test_the_shared_charts_match_is_the_best_that_shares_a_chart(features):
    """Twelve charts span fewer than 64 axes, so none of Y is lost. False pairs make it matter."""
    p = problem(features=features, n_pairs=12)
    pairs = np.c_[p.pairs[:, 0], np.roll(p.pairs[:, 1], 1)]
    ours = vf.constrained_map(p.X, p.Y, pairs, dim=2, charts_per_sample=2)
    paper = ManifoldMap(p.X, p.Y, pairs, 2, 2, ridge=1e-8)
    shares_chart = (paper.W > 1e-30) @ (paper.beta > 1e-30).T
    expected = np.where(shares_chart, paper.mismatch(p.X), np.inf).argmin(1)
    assert (expected != ours.match(p.X)).any()
    assert_array_equal(ours.match(p.X, shared_charts=True), expected)
    assert ours.match(p.X[4], shared_charts=True) == expected[4]


@pytest.mark.parametrize("width", [0.5, 2, 100])
def test_smoothing_fits_lines_through_time(width):
    p = problem()
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2)
    frames, expected = ours.predict(p.X_new), []
    for now in range(len(frames)):
        times = np.arange(len(frames)) - now
        window = np.exp(-0.5 * (times / width) ** 2) * (abs(times) <= 4 * width)
        expected.append(np.polyfit(times, frames, 1, w=np.sqrt(window))[1])
    predicted, rows = ours.smooth(p.X_new, width)
    assert_allclose(predicted, expected, atol=1e-10)
    y_hat = ManifoldMap(p.X, p.Y, p.pairs, 2, 3, ridge=1e-8).y_hat
    assert_array_equal(rows, np.linalg.norm(predicted[:, None] - y_hat, axis=2).argmin(1))


def test_smoothing_with_no_width_or_one_frame_is_prediction():
    p = problem()
    ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2)
    assert_allclose(ours.smooth(p.X_new, 0).predicted, ours.predict(p.X_new), atol=1e-14)
    assert_allclose(ours.smooth(p.X_new[0]).predicted, ours.predict(p.X_new[0]), atol=1e-14)


@pytest.mark.parametrize("dim", [1, 2, 3, 4])
def test_the_dimension_is_estimated(dim):
    p = problem(n=2000, dim=dim, features=(30, 20), n_pairs=50)
    assert vf.constrained_map(p.X, p.Y, p.pairs).dim == dim


def test_local_singular_values_are_those_of_equation_11():
    p = problem()
    W = ManifoldMap(p.X, p.Y, p.pairs, 2, 3, ridge=0).W
    offsets = (p.X - p.X[p.pairs[:, 0], None]) * W.T[..., None]
    values = np.linalg.svd(offsets, compute_uv=False)[:, :4]
    assert_allclose(
        vf.local_singular_values(p.X, p.pairs[:, 0], count=4), values / values[:, :1], atol=1e-6
    )


def test_a_mostly_paired_set_converges_to_a_tame_map():
    X, Y, _ = vf.datasets.swiss_rolls()
    mapping = vf.constrained_map(X[:1500], Y[:1500], np.c_[:700, :700])
    assert mapping.converged
    assert mapping.iterations < 2000
    assert np.linalg.norm(mapping.predict(X[1500:]) - Y[1500:], axis=1).max() < 4


def test_an_unconverged_solve_is_reported():
    p = problem()
    with pytest.warns(RuntimeWarning, match="after 2 steps"):
        ours = vf.constrained_map(p.X, p.Y, p.pairs, dim=2, max_iterations=2)
    assert not ours.converged
    assert ours.residual > 1e-10
    assert "converged=False" in repr(ours)


def test_coil_objects_agree_with_the_baseline(real_data, rng):
    coil = np.load(real_data / "maps" / "coil_objects_1_to_10.npz")
    order = rng.permutation(72)
    angles = np.radians(coil["angle_deg"]).reshape(-1, 72)[0][order]
    Y = np.c_[np.cos(angles), np.sin(angles)]
    pairs = np.c_[np.arange(72), np.argsort(order)][::9]
    for images in coil["images"].astype(float):
        flat = images.reshape(72, -1)
        expected = baselines.ConstrainedMap(flat, Y, pairs, 1, 2).predict(flat)
        ours = vf.constrained_map(images, Y, pairs, dim=1, charts_per_sample=2)
        assert_allclose(ours.predict(images), expected, rtol=0, atol=1e-6)
