"""Awkward data and bad arguments, for every function that fits a map."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from surfaces import problem

import viewfold as vf

FITS = {
    "constrained": vf.constrained_map,
    "geodesic": partial(vf.constrained_map, distance="geodesic"),
    "learned": vf.learn_map,
}


@pytest.fixture(params=FITS)
def fit(request):
    return FITS[request.param]


@pytest.fixture(scope="module")
def p():
    return problem(n=400, n_pairs=40)


def error(predicted, truth):
    """The root mean square error, as a share of the truth's spread."""
    truth = np.asarray(truth, float)
    return np.linalg.norm(predicted - truth) / np.linalg.norm(truth - truth.mean(0))


GOOD = 0.1
FAIR = 0.15  # still better than taking the nearest pair's target


def test_the_plain_case_beats_the_nearest_pair(fit, p):
    nearest = np.linalg.norm(p.X_new[:, None] - p.X[p.pairs[:, 0]], axis=2).argmin(1)
    assert error(p.Y[p.pairs[nearest, 1]], p.Y_new) > FAIR
    assert error(fit(p.X, p.Y, p.pairs).predict(p.X_new), p.Y_new) < GOOD


def test_duplicate_samples(fit, p):
    """Some have more copies than any neighbourhood holds, so a first neighbour is not oneself."""
    X = np.concatenate([p.X, p.X[:100], np.repeat(p.X[[3, p.pairs[0, 0]]], 60, axis=0)])
    Y = np.concatenate([p.Y, p.Y])
    mapping = fit(X, Y, p.pairs)
    predicted = mapping.predict(X)
    assert error(predicted[:400], p.Y[p.partners]) < FAIR  # the copies skew their charts
    assert_array_equal(predicted[400:500], predicted[:100])
    assert mapping.match(X).max() < 400  # ties go to the lower row


def test_repeated_pairs_change_nothing(fit, p):
    repeated = np.concatenate([p.pairs, p.pairs[::3]])
    assert_array_equal(
        fit(p.X, p.Y, repeated).predict(p.X_new), fit(p.X, p.Y, p.pairs).predict(p.X_new)
    )


def test_pairs_of_duplicate_samples(fit, p):
    X, Y = (np.concatenate([side, side[p.pairs[:10, i]]]) for i, side in enumerate([p.X, p.Y]))
    pairs = np.concatenate([p.pairs, np.c_[400:410, 400:410]])
    assert error(fit(X, Y, pairs).predict(p.X_new), p.Y_new) < GOOD


def test_a_sample_with_two_partners_maps_between_them(fit, p):
    row, first = p.pairs[0]
    second = np.argsort(np.linalg.norm(p.Y - p.Y[first], axis=1))[20]
    predicted = fit(p.X, p.Y, [*p.pairs, (row, second)]).predict(p.X[row])
    gap = np.linalg.norm(p.Y[first] - p.Y[second])
    assert np.linalg.norm(predicted - (p.Y[first] + p.Y[second]) / 2) < gap / 2


def test_a_part_of_the_graph_without_pairs(fit, p):
    island = 0.1 * p.X[:50] + 2
    mapping = fit(np.concatenate([p.X, island]), p.Y, p.pairs, dim=2)
    assert mapping.predict(island).shape == (50, 5)
    assert np.isfinite(mapping.predict(island)).all()
    assert np.isfinite(mapping.nearest(island, 2).distances).all()
    assert error(mapping.predict(p.X_new), p.Y_new) < 1


def test_separate_parts_that_each_have_pairs(fit, p):
    X, Y = np.concatenate([p.X, p.X + 30]), np.concatenate([p.Y, 30 - p.Y])
    mapping = fit(X, Y, np.concatenate([p.pairs, p.pairs + 400]), dim=2)
    assert error(mapping.predict(p.X_new), p.Y_new) < GOOD
    assert error(mapping.predict(p.X_new + 30), 30 - p.Y_new) < GOOD


def test_an_anchor_with_too_few_neighbours(fit, p):
    X, Y = np.r_[p.X, [p.X[0] + 3]], np.r_[p.Y, [p.Y[p.partners[0]] + 1]]
    mapping = fit(X, Y, [*p.pairs, (400, 400)], dim=2)
    assert mapping.match(X[400]) == 400
    assert error(mapping.predict(p.X_new), p.Y_new) < GOOD


def test_data_that_spans_less_than_dim(fit):
    t = np.linspace(0, 1, 101)
    X, Y = np.outer(t, [1, 2, 3, 4]), np.outer(t, [3, -1, 2, 5])
    mapping = fit(X, Y, np.c_[0:101:10, 0:101:10], dim=3)
    assert error(mapping.predict(X), Y) < 0.02


def test_constant_columns(fit, p):
    pad = partial(np.pad, pad_width=((0, 0), (2, 1)), constant_values=1e6)
    predicted = fit(pad(p.X), pad(p.Y), p.pairs).predict(pad(p.X_new))
    assert_allclose(predicted[:, [0, 1, -1]], 1e6, rtol=1e-12)
    assert_allclose(predicted[:, 2:-1], fit(p.X, p.Y, p.pairs).predict(p.X_new), atol=1e-5)


@pytest.mark.parametrize("side", ["X", "Y"])
def test_a_set_of_identical_samples(fit, p, side):
    X, Y = (np.ones((400, 3)), p.Y) if side == "X" else (p.X, np.ones((400, 3)))
    predicted = fit(X, Y, p.pairs).predict(X)
    assert_allclose(predicted, np.broadcast_to(predicted[0], predicted.shape), equal_nan=False)
    assert (Y.min(0) - 1e-9 <= predicted[0]).all()
    assert (predicted[0] <= Y.max(0) + 1e-9).all()


def test_a_single_pair(fit, p):
    mapping = fit(p.X, p.Y, p.pairs[:1])
    assert_allclose(mapping.predict(p.X_new), np.tile(p.Y[p.pairs[0, 1]], (40, 1)), atol=1e-9)


def test_uint8_images_keep_their_shape(fit):
    q = problem(n=400, features=(48, 20), n_pairs=40)
    X, Y, X_new, Y_new = (
        np.round(127 + 127 * a).astype(np.uint8) for a in (q.X, q.Y, q.X_new, q.Y_new)
    )
    mapping = fit(X.reshape(-1, 4, 4, 3), Y.reshape(-1, 5, 4), q.pairs)
    predicted = mapping.predict(X_new.reshape(-1, 4, 4, 3))
    assert (predicted.shape, predicted.dtype) == ((40, 5, 4), np.float32)
    assert error(predicted.reshape(40, -1), Y_new) < GOOD
    assert_array_equal(mapping.predict(X_new), predicted)  # flattened


def test_float32_far_from_the_origin(fit, p):
    X, Y, X_new = ((a + 1e4).astype(np.float32) for a in (p.X, p.Y, p.X_new))
    near = fit(X - np.float32(1e4), Y - np.float32(1e4), p.pairs, dim=2)
    far = fit(X, Y, p.pairs, dim=2)
    # Floats near 1e4 are 1e-3 apart.
    assert_allclose(far.predict(X_new) - 1e4, near.predict(X_new - np.float32(1e4)), atol=3e-3)
    assert np.mean(far.match(X_new) == near.match(X_new - np.float32(1e4))) >= 0.9


@pytest.mark.parametrize(
    ("dtype", "x_unit", "y_unit"),
    [
        ("f8", 1e-30, 1e30),
        ("f8", 1e30, 1e-30),
        ("f8", 1e-200, 1e-200),
        ("f8", 1e200, 1e200),
        ("f4", 1e-30, 1e30),
        ("f4", 1e30, 1e-30),
    ],
)
def test_very_small_and_large_units(fit, p, dtype, x_unit, y_unit):
    usual = fit(p.X.astype(dtype), p.Y.astype(dtype), p.pairs)
    scaled = fit((p.X * x_unit).astype(dtype), (p.Y * y_unit).astype(dtype), p.pairs)
    queries = (p.X_new * x_unit).astype(dtype)
    tolerance = 1e-6 if dtype == "f8" else 1e-3
    assert_allclose(scaled.predict(queries) / y_unit, usual.predict(p.X_new), atol=tolerance)
    assert_allclose(
        scaled.nearest(queries, 2).distances / y_unit,
        usual.nearest(p.X_new, 2).distances,
        atol=tolerance,
    )
    assert_allclose(scaled.novelty(queries), usual.novelty(p.X_new), rtol=tolerance)


@pytest.mark.parametrize("distance", [1e2, 1e8, 1e25])
def test_a_query_far_from_all_data(fit, p, distance):
    mapping = fit(p.X, p.Y, p.pairs)
    queries = p.X_new.copy()
    queries[3] += distance
    predicted = mapping.predict(queries)
    assert np.isfinite(predicted).all()
    assert_allclose(
        np.delete(predicted, 3, 0), np.delete(mapping.predict(p.X_new), 3, 0), atol=1e-12
    )
    assert 0 <= mapping.match(queries[3]) < 400
    scores = mapping.novelty(queries)
    assert scores[3] > distance
    assert 0.5 < np.median(scores) < 2


def test_y_may_hold_only_the_paired_rows(fit, p):
    mapping = fit(p.X, p.Y[p.pairs[:, 1]], np.c_[p.pairs[:, 0], :40])
    assert error(mapping.predict(p.X_new), p.Y_new) < GOOD
    assert_array_equal(mapping.match(p.X[p.pairs[:, 0]]), np.arange(40))


def test_samples_may_be_plain_numbers(fit):
    x = np.linspace(0, 2, 201)
    mapping = fit(x, x[::-1] ** 2, np.c_[0:201:10, 200:-1:-10])
    assert error(mapping.predict(x), x**2) < 0.01
    assert mapping.predict(1.0).shape == ()


def test_one_sample_or_a_batch_or_none(fit, p):
    mapping = fit(p.X, p.Y, p.pairs)
    calls = [mapping.predict, mapping.match, mapping.novelty, lambda x: mapping.nearest(x, 3).rows]
    for call in calls:
        batch = call(p.X_new)
        assert np.shape(call(p.X_new[7])) == batch.shape[1:]
        assert_allclose(call(p.X_new[7]), batch[7], atol=1e-12)
        assert call(p.X_new[:0]).shape == (0, *batch.shape[1:])


def test_any_layout_and_mixed_precision(fit, p):
    expected = fit(p.X, p.Y, p.pairs).predict(p.X_new)
    strided = np.repeat(p.Y, 2, axis=1)[:, ::2]
    assert_array_equal(
        fit(np.asfortranarray(p.X), strided, p.pairs.tolist()).predict(p.X_new.tolist()), expected
    )
    for x_type, y_type, query_type in [("f4", "f8", "f8"), ("f8", "f4", "f4")]:
        predicted = fit(p.X.astype(x_type), p.Y.astype(y_type), p.pairs).predict(
            p.X_new.astype(query_type)
        )
        assert predicted.dtype == y_type
        assert_allclose(predicted, expected, atol=1e-3)


def test_the_result_needs_nothing_of_the_callers_arrays(fit, p):
    X, Y, pairs = p.X.copy(), p.Y.copy(), p.pairs.copy()
    mapping, twin = fit(X, Y, pairs), fit(p.X, p.Y, p.pairs)
    assert_array_equal(X, p.X)
    X[:], Y[:], pairs[:] = np.nan, np.nan, -1
    assert_array_equal(mapping.predict(p.X_new), twin.predict(p.X_new))
    assert_array_equal(mapping.nearest(p.X_new, 2), twin.nearest(p.X_new, 2))
    assert_array_equal(mapping.novelty(p.X_new), twin.novelty(p.X_new))


def spoilt(values, index, value):
    values = values.copy()
    values[index] = value
    return values


def test_bad_data_is_named(fit, p):
    anchor = p.pairs[4, 0]
    for changes, message in [
        ({"X": spoilt(p.X, (17, 2), np.nan)}, r"X\[17, 2\] is NaN"),
        ({"X": spoilt(p.X, (anchor, 0), np.inf)}, rf"X\[{anchor}, 0\] is infinite"),
        ({"Y": spoilt(p.Y, (399, 4), -np.inf)}, r"Y\[399, 4\] is infinite"),
        ({"X": p.X[:0]}, r"X must .* not be empty; got the shape \(0, 7\)"),
        ({"Y": p.Y[:, :0]}, r"Y must .* not be empty"),
        ({"Y": 3.0}, r"Y must have the shape \(samples, ...\)"),
        ({"pairs": p.pairs[:0]}, r"pairs must have the shape \(n, 2\)"),
        ({"pairs": p.pairs.T}, r"pairs must .* got the shape \(2, 40\)"),
        ({"pairs": spoilt(p.pairs, (5, 0), 400)}, r"pairs\[5, 0\] is 400; .* X, from 0 to 399"),
        ({"pairs": spoilt(p.pairs, (6, 1), -1)}, r"pairs\[6, 1\] is -1; .* Y, from 0 to 399"),
        ({"pairs": p.pairs + 0.5}, r"pairs\[0, 0\] .* must be an integer"),
        ({"dim": 0}, "dim must"),
        ({"dim": 8}, "dim must"),
    ]:
        for dim in (None, 2):
            with pytest.raises(ValueError, match=message):
                fit(**{"X": p.X, "Y": p.Y, "pairs": p.pairs, "dim": dim, **changes})


def test_bad_queries_are_named(fit, p):
    mapping = fit(p.X, p.Y, p.pairs)
    for call in (mapping.predict, mapping.match, mapping.novelty, partial(mapping.nearest, k=2)):
        for queries, message in [
            (spoilt(p.X_new, (9, 1), np.nan), r"X_new\[9, 1\] is NaN"),
            (spoilt(p.X_new[0], 6, np.inf), r"X_new\[6\] is infinite"),
            (p.X_new[:, :6], r"X_new must be one sample of shape \(7,\).* \(40, 6\)"),
            (1.0, "X_new must be one sample"),
        ]:
            with pytest.raises(ValueError, match=message):
                call(queries)
    for k in (0, 401):
        with pytest.raises(ValueError, match="k must be 1 to 400"):
            mapping.nearest(p.X_new, k)


def test_a_masked_pair_is_not_used(fit, p):
    pairs = np.ma.array(p.pairs)
    pairs[3, 1] = np.ma.masked
    with pytest.raises(ValueError, match=r"pairs\[3, 1\] is masked"):
        fit(p.X, p.Y, pairs)
