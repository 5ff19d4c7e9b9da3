"""The four maps that every experiment on images compares."""

import numpy as np

import viewfold as vf
from benchmarks.baselines.maps import kernel_ridge, squared_distances

PAPER, GEODESIC, LEARNED, RIDGE = NAMES = (
    "constrained_map",
    "constrained_map, geodesic",
    "learn_map",
    "kernel ridge",
)


def flat(samples):
    return samples.reshape(len(samples), -1).astype(float)


class KernelRidge:
    """The baseline, with the two methods of a `Mapping` that the experiments call."""

    def __init__(self, X, Y, pairs):
        self._anchors, self._Y, self._paired = X[pairs[:, 0]], Y, pairs[:, 1]

    def predict(self, X_new):
        count, samples = len(self._anchors), flat(np.concatenate([self._anchors, X_new]))
        fit = kernel_ridge(samples, np.arange(count), flat(self._Y[self._paired]))
        return fit.predicted[count:].reshape(-1, *self._Y.shape[1:])

    def match(self, X_new):
        return squared_distances(flat(self.predict(X_new)), flat(self._Y)).argmin(1)


def fit_all(X, Y, pairs, dim, target="euclidean"):
    """The paper's algorithm is told the dimension, as in the paper; `learn_map` finds its own."""
    return {
        PAPER: vf.constrained_map(X, Y, pairs, dim=dim),
        GEODESIC: vf.constrained_map(X, Y, pairs, dim=dim, distance="geodesic"),
        LEARNED: vf.learn_map(X, Y, pairs, target=target),
        RIDGE: KernelRidge(X, Y, pairs),
    }


def draw_pairs(n_samples, n_pairs, rng):
    """Return an order for Y, so that its rows give nothing away; the pairs; X's unpaired rows."""
    order = rng.permutation(n_samples)
    paired, unpaired = np.split(rng.permutation(n_samples), [n_pairs])
    return order, np.column_stack([paired, order.argsort()[paired]]), unpaired


def mean_and_deviation(draws):
    """Turn (draws, columns) into a row of cells."""
    cells = zip(np.mean(draws, 0), np.std(draws, 0), strict=True)
    return [f"{mean:.2f} ± {deviation:.2f}" for mean, deviation in cells]
