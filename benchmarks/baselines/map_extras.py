"""Tuned NumPy and SciPy for the calls around the maps: geodesic charts, rankings and metrics."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from benchmarks.baselines.maps import Array, Atlas, ConstrainedMap, squared_distances

CHUNK = 512


def nearest(queries: Array, references: Array, k: int) -> tuple[Array, Array]:
    rows, distances = [], []
    norms = np.einsum("ij,ij->i", references, references)
    for start in range(0, len(queries), CHUNK):
        part = queries[start : start + CHUNK]
        scores = (-2 * part) @ references.T
        scores += norms
        best = np.argpartition(scores, k - 1, 1)[:, :k]
        kept = np.take_along_axis(scores, best, 1) + np.einsum("ij,ij->i", part, part)[:, None]
        order = kept.argsort(1)
        rows.append(np.take_along_axis(best, order, 1))
        distances.append(np.sqrt(np.maximum(np.take_along_axis(kept, order, 1), 0)))
    return np.concatenate(rows), np.concatenate(distances)


class GeodesicAtlas(Atlas):
    def __init__(self, samples: Array, anchors: Array, dim: int, charts_per_sample: int) -> None:
        self.samples, self.entries = samples, 3 * dim + 2
        rows, lengths = nearest(samples, samples, self.entries)
        starts = np.arange(len(samples) + 1) * (self.entries - 1)
        graph = sp.csr_array(
            (lengths[:, 1:].ravel(), rows[:, 1:].ravel(), starts), (len(rows),) * 2
        )
        self.paths = np.ascontiguousarray(dijkstra(graph, directed=False, indices=anchors).T)
        super().__init__(samples, anchors, dim, charts_per_sample)

    def _squared_distances(self, samples: Array) -> Array:
        if samples is self.samples:
            return self.paths**2
        rows, lengths = nearest(samples, self.samples, self.entries)
        return (self.paths[rows] + lengths[..., None]).min(1) ** 2


class GeodesicMap(ConstrainedMap):
    atlas = GeodesicAtlas


def foscttm(predicted: Array, truth: Array) -> Array:
    counts = []
    for start in range(0, len(truth), CHUNK):
        distances = squared_distances(predicted[start : start + CHUNK], truth)
        counts.append(np.count_nonzero(distances < distances.diagonal(start)[:, None], axis=1))
    return np.concatenate(counts) / (len(truth) - 1)


def angular_error(predicted: Array, truth: Array) -> Array:
    lengths = np.einsum("ij,ij->i", predicted, predicted) * np.einsum("ij,ij->i", truth, truth)
    return np.arccos(np.clip(np.einsum("ij,ij->i", predicted, truth) / np.sqrt(lengths), -1, 1))


def label_transfer_accuracy(
    predicted: Array, labels: Array, y: Array, y_labels: Array, k: int
) -> float:
    votes = y_labels[nearest(predicted, y, k)[0]]
    support = (votes[:, :, None] == votes[:, None]).sum(2)
    return float(np.mean(votes[np.arange(len(votes)), support.argmax(1)] == labels))
