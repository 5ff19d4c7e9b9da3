"""Pairs that nearly repeat each other must not blind learn_map's leave-one-out choices."""

import numpy as np
import pytest

import viewfold as vf


def fit(X, Y, count):
    mapping = vf.learn_map(X, Y, np.c_[:count, :count])
    return mapping, np.linalg.norm(mapping.predict(X) - Y, axis=1).mean()


@pytest.mark.parametrize(
    ("copies", "jitter", "dtype"), [(1, 1e-6, np.float64), (1, 0.1, np.float32), (6, 0.03, float)]
)
def test_near_copies_of_the_pairs_do_no_harm(rng, copies, jitter, dtype):
    X, Y, _ = vf.datasets.swiss_rolls(600)
    rows = np.tile(np.arange(40), copies)
    again = np.r_[rng.normal(X[rows], jitter), X].astype(dtype)
    mapping, error = fit(again, np.r_[Y[rows], Y], len(rows) + 40)
    assert error < 1.5 * fit(X, Y, 40)[1]
    assert mapping.loo_error > 0.5 * error


def test_the_pairs_of_a_cluster_that_samples_fill_stay_apart(rng):
    inside = rng.random((600, 2))
    X = inside + 100 * np.eye(3, 2)[np.arange(600) % 3]
    assert fit(X, inside, 36)[1] < 0.01
