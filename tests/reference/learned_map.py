"""The predictors that learn_map blends, written densely and literally."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist


def laplacian(edges, size):
    weights = np.zeros((size, size))
    np.add.at(weights, tuple(np.transpose(edges)), 1)
    weights += weights.T
    return np.diag(weights.sum(1)) - weights


def projection(columns):
    basis = orth(np.column_stack(columns))
    return basis @ basis.T


def energy(x, candidate):
    patches = np.argsort(cdist(x, x), 1)[:, : candidate.neighbours + 1]
    edges = [(patch[0], other) for patch in patches for other in patch[1:]]
    if candidate.kind == "laplacian":
        return laplacian(np.unique(np.sort(edges), axis=0), len(x))
    total = 1e-6 * laplacian(edges, len(x))
    for patch in patches:
        axes = np.linalg.svd(x[patch] - x[patch].mean(0))[0].T[: candidate.dim]
        affine = [np.ones(len(patch)), *axes]
        products = [a * b for a, b in combinations_with_replacement(axes, 2)]
        quadratic = projection(affine + products) - projection(affine)
        total[np.ix_(patch, patch)] += quadratic + 0.03 * (np.eye(len(patch)) - projection(affine))
    return total


def covariance(x, candidate):
    if candidate.kind == "kernel":
        return np.exp(-cdist(x, x, "sqeuclidean") / (2 * candidate.width**2))
    constant = np.full((len(x), len(x)), 1 / len(x))
    shifted = energy(x, candidate) + candidate.shift * np.eye(len(x))
    inverse = np.linalg.inv(shifted + constant) - constant / (1 + candidate.shift)
    return np.linalg.matrix_power(inverse, candidate.power)


def regress(kernel, known, targets, ridge):
    """Predictions for every sample, with a free constant term."""
    ones = np.ones((len(known), 1))
    among = kernel[np.ix_(known, known)] + ridge * np.eye(len(known))
    right = np.vstack([targets, np.zeros(targets.shape[1])])
    solved = np.linalg.solve(np.block([[among, ones], [ones.T, 0]]), right)
    return kernel[:, known] @ solved[:-1] + solved[-1]


def fit(x, known, targets, candidate):
    """A candidate's predictions, and its error when really refitted without each pair."""
    kernel = covariance(x, candidate)
    among = kernel[np.ix_(known, known)]
    ridge = candidate.ridge * (among.diagonal().mean() - among.mean())
    left_out = [
        regress(kernel, np.delete(known, i), np.delete(targets, i, 0), ridge)[row]
        for i, row in enumerate(known)
    ]
    error = np.linalg.norm(left_out - targets, axis=1).mean()
    return regress(kernel, known, targets, ridge), error
