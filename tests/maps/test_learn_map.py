"""learn_map against dense algebra, brute force and known answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import special_ortho_group
from surfaces import embed, problem

import viewfold as vf
from benchmarks.baselines.maps import kernel_ridge
from reference import learned_map as reference


def error(predicted, truth):
    return np.linalg.norm(predicted - truth, axis=1).mean()


def first_rows(count):
    return np.c_[:count, :count]


def rival(X, Y, count, queries):
    """Tuned kernel ridge, fitted to the first rows."""
    return kernel_ridge(np.r_[X[:count], queries], np.arange(count), Y[:count]).predicted[count:]


@pytest.mark.parametrize(("dim", "outputs"), [(2, 5), (3, 30), (2, 70)])
def test_every_candidate_and_the_blend_agree_with_dense_algebra(rng, dim, outputs):
    latent = rng.random((260, dim))
    X = embed(latent, 9, rng, bend=5)
    Y = embed(latent, outputs, rng) + rng.normal(0, 0.01, (260, outputs))
    mapping = vf.learn_map(X, Y, first_rows(25), dim=dim)
    assert {c.kind for c in mapping.candidates} == {"kernel", "charts", "laplacian"}
    assert sum(c.share for c in mapping.candidates) == pytest.approx(1)
    blend = 0
    for candidate in mapping.candidates:
        predicted, left_out = reference.fit(X, np.arange(25), Y[:25], candidate)
        assert candidate.loo_error == pytest.approx(left_out, rel=1e-5)
        assert candidate.share >= 0
        blend += candidate.share * predicted
    assert_allclose(mapping.predict(X), blend, atol=1e-5)


def test_an_affine_map_of_a_flat_sheet_is_recovered_beyond_the_pairs(rng):
    latent = rng.random((900, 2))
    X, Y = latent @ rng.normal(size=(2, 6)), latent @ rng.normal(size=(2, 3)) + 5
    mapping = vf.learn_map(X[:800], Y, first_rows(6))
    assert mapping.dim == 2
    assert_allclose(mapping.predict(X[:800]), Y[:800], atol=2e-3)
    assert_allclose(mapping.predict(X[800:]), Y[800:], atol=2e-2)


@pytest.mark.parametrize(("dim", "bend", "gain"), [(1, 30, 3), (2, 9, 3), (3, 6, 2)])
def test_it_finds_the_dimension_and_beats_kernel_ridge_on_new_points(rng, dim, bend, gain):
    latent = rng.random((2200, dim))
    X, Y, count = embed(latent, 40, rng, bend), embed(latent, 4, rng, 1), 6 * dim**2 + 4
    mapping = vf.learn_map(X[:2000], Y, first_rows(count))
    ours = error(mapping.predict(X[2000:]), Y[2000:])
    assert mapping.dim == dim
    assert gain * ours < error(rival(X, Y, count, X[2000:]), Y[2000:])


def test_the_reported_error_is_near_the_true_one():
    first, second, _ = vf.datasets.swiss_rolls(noise=0.1)
    mapping = vf.learn_map(first[:1500], second, first_rows(150))
    actual = error(mapping.predict(first[1500:]), second[1500:])
    assert mapping.loo_error == pytest.approx(actual, rel=0.2)


def test_a_loop_that_nearly_touches_itself():
    """Half a turn apart, the two sides differ by less than two steps along one of them."""
    angles = np.arange(80) * np.pi / 40
    X = np.c_[
        np.cos(2 * angles), np.sin(2 * angles), 0.1 * np.cos(3 * angles), 0.1 * np.sin(3 * angles)
    ]
    mapping = vf.learn_map(X, angles, np.c_[3:80:11, 3:80:11], target="angle")
    assert mapping.candidates[0].kind.endswith("loop")
    assert vf.metrics.angular_error(mapping.predict(X), angles, degrees=True).max() < 0.5


def test_flat_and_separate_parts_do_not_drown_the_detail(rng):
    """Both cost almost no energy, so they could take all of the squared charts' precision."""
    places, side = rng.random((3000, 2)), rng.integers(0, 2, 3000)
    y = np.sin(9 * places[:, 0]) * np.cos(7 * places[:, 1]) + side
    mapping = vf.learn_map(places + 9 * side[:, None], y, first_rows(300), dim=2)
    plain, squared = sorted(
        (c.power, c.loo_error) for c in mapping.candidates if (c.dim, c.neighbours) == (2, 7)
    )
    assert squared[1] < plain[1] < 0.1


def test_a_long_curve_keeps_its_precision(rng):
    t = rng.random(4000)
    X = (3 + 22 * t)[:, None] * np.c_[np.cos(22 * t), np.sin(22 * t)]
    mapping = vf.learn_map(X, np.sin(40 * t), first_rows(90))
    assert np.abs(mapping.predict(X) - np.sin(40 * t)).mean() < 0.005


def test_a_part_without_pairs_is_left_to_the_kernel(rng):
    latent = rng.random((600, 2)) + np.repeat([[0, 0], [1.6, 0]], [500, 100], axis=0)
    X, Y = embed(latent, 9, rng, 0.7), embed(latent, 3, rng, 0.7) + rng.normal(0, 0.02, (600, 3))
    mapping = vf.learn_map(X, Y, first_rows(30))
    kernel = next(c for c in mapping.candidates if c.kind == "kernel")
    assert kernel.share < 1
    expected, _ = reference.fit(X, np.arange(30), Y[:30], kernel)
    assert_allclose(mapping.predict(X[500:]), expected[500:], atol=1e-6)


def test_dense_noisy_samples_are_averaged_into_fewer_nodes(rng):
    latent = rng.random((6900, 2))
    X = embed(latent, 24, rng, 7) + rng.normal(0, 0.25, (6900, 24))
    mapping = vf.learn_map(X[:6400], latent, first_rows(40), dim=2)
    assert mapping.n_nodes == 1600
    theirs = error(rival(X, latent, 40, X[6400:]), latent[6400:])
    assert 2 * error(mapping.predict(X[6400:]), latent[6400:]) < theirs
    assert 0.7 < np.median(mapping.novelty(X[6400:])) < 1.4


@pytest.mark.parametrize(("noise", "bend"), [(0.3, 2), (0, 45)])
def test_pairs_beyond_those_that_the_search_sees_still_help(rng, noise, bend):
    latent = rng.random((3000, 2))
    X, truth = embed(latent, 6, rng), embed(latent, 2, rng, bend)
    Y = truth + rng.normal(0, noise, truth.shape)
    few, many = (
        error(vf.learn_map(X[:2600], Y, first_rows(n), dim=2).predict(X[2600:]), truth[2600:])
        for n in (512, 2600)
    )
    assert many < 0.7 * few


@pytest.mark.parametrize("far", [1e4, 1e14])
def test_a_wild_sample_among_the_pairs_leaves_the_map_good(far):
    p = problem(n_pairs=40)
    X = p.X.copy()
    X[p.pairs[0, 0]] = far
    assert error(vf.learn_map(X, p.Y, p.pairs).predict(p.X_new), p.Y_new) < 0.02


def test_tight_clusters_far_apart(rng):
    latent, cluster = rng.random((600, 2)), rng.random(600) < 0.2
    X = 1e-10 * embed(latent, 5, rng) + cluster[:, None]
    assert error(vf.learn_map(X, latent, first_rows(120)).predict(X), latent) < 0.01


def test_matches_are_the_nearest_rows_of_y():
    p = problem()
    mapping = vf.learn_map(p.X, p.Y, p.pairs)
    distances = np.linalg.norm(mapping.predict(p.X_new)[:, None] - p.Y, axis=2)
    found = mapping.nearest(p.X_new, 4)
    assert_array_equal(found.rows, np.argsort(distances, 1)[:, :4])
    assert_allclose(found.distances, np.sort(distances, 1)[:, :4])


@pytest.mark.parametrize("n", [500, 4500])
def test_results_follow_rigid_motion_scale_and_row_order(rng, n):
    latent = rng.random((n + 50, 2))
    X, Y = embed(latent, 8, rng, 5), embed(latent, 4, rng) + rng.normal(0, 0.02, (n + 50, 4))
    expected = vf.learn_map(X[:n], Y, first_rows(30)).predict(X[n:])
    turn_x, turn_y = (special_ortho_group.rvs(size, random_state=1) for size in (8, 4))
    moved, order = 3e-7 * (X @ turn_x + 11), rng.permutation(n)
    pairs = rng.permutation(np.c_[np.argsort(order)[:30], :30])
    predicted = vf.learn_map(moved[order], 5e9 * (Y @ turn_y - 4), pairs).predict(moved[n:])
    assert_allclose((predicted / 5e9 + 4) @ turn_y.T, expected, atol=1e-6)


def test_the_number_of_threads_changes_no_bit():
    p = problem(n=4200, features=(20, 60), n_pairs=70, dtype=np.float32)
    noisy = p.Y + np.random.default_rng(0).normal(0, 0.05, p.Y.shape)
    results = []
    try:
        for threads in (1, 3):
            vf.set_num_threads(threads)
            results.append(vf.learn_map(p.X, noisy, p.pairs, dim=2).predict(p.X[:500]))
    finally:
        vf.set_num_threads(0)
    assert_array_equal(*results)


@pytest.mark.parametrize("n", [2, 3, 4, 9])
def test_tiny_sets(n):
    x = np.arange(n, dtype=float)
    mapping = vf.learn_map(x, 2 * x, [(0, 0), (n - 1, n - 1)])
    assert_allclose(mapping.predict(x[[0, -1]]), [0, 2 * n - 2], atol=1e-5 * n)
    assert (np.diff(mapping.predict(x)) > 0).all()
    assert mapping.loo_error == pytest.approx(2 * n - 2)
    assert vf.learn_map(x, x, [(1, 1)]).loo_error is None


def test_progress_rises_and_an_exception_stops_the_fit(capsys):
    p = problem(n=3000, dim=3)

    def stop(stage, share):
        assert 0 <= share <= 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vf._core.learn_map(p.X, p.Y, p.pairs, None, "euclidean", False, stop)
    vf.learn_map(p.X[:50], p.Y, first_rows(5), progress=True)
    assert "100%" in capsys.readouterr().err


def test_photographs_on_a_turntable(real_data):
    data = np.load(real_data / "maps" / "coil_objects_1_to_10.npz")
    angles, known = data["angle_deg"], [2, 9, 15, 30, 37, 48, 52, 66]
    errors = []
    for images in data["images"]:
        mapping = vf.learn_map(images, angles, np.c_[known, known], target="angle", degrees=True)
        errors.append(
            vf.metrics.angular_error(mapping.predict(images), angles, degrees=True).mean()
        )
    assert np.median(errors) < 0.5
    assert np.mean(errors) < 10
