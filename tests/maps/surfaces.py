"""Small pairs of smooth manifolds, whose true correspondence is known."""

from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    X: np.ndarray
    Y: np.ndarray  # shuffled
    pairs: np.ndarray
    partners: np.ndarray  # the row of Y that belongs to each row of X
    X_new: np.ndarray
    Y_new: np.ndarray


def embed(latent, features, rng, bend=1.5):
    directions = rng.normal(size=(latent.shape[1], features))
    return np.sin(bend * latent @ directions + rng.uniform(0, 2 * np.pi, features))


def problem(n=300, dim=2, features=(7, 5), n_pairs=20, dtype=float, seed=0):
    rng = np.random.default_rng(seed)
    latent = rng.random((n + 40, dim))
    X, Y = (embed(latent, width, rng).astype(dtype) for width in features)
    partners = rng.permutation(n)
    paired = rng.choice(n, n_pairs, replace=False)
    pairs = np.c_[paired, partners[paired]]
    return Problem(X[:n], Y[np.argsort(partners)], pairs, partners, X[n:], Y[n:])
