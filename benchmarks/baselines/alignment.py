"""Procrustes alignment as an expert would write it in NumPy: right answers, and times to beat.

Shapes are (n, landmarks, dims). Each fit returns the reference and the aligned shapes.
"""

import numpy as np
from scipy.linalg import eigh

from benchmarks.baselines.shapes import centred

Array = np.ndarray
Fit = tuple[Array, Array]


def best_rotations(cross: Array) -> tuple[Array, Array]:
    """The rotations that maximise their inner products with `cross`, and those products."""
    if cross.shape[1] == 2:
        cosine, sine = cross[:, 0, 0] + cross[:, 1, 1], cross[:, 0, 1] - cross[:, 1, 0]
        length = np.hypot(cosine, sine)
        turns = np.stack([cosine, sine, -sine, cosine], axis=1) / length[:, None]
        return turns.reshape(-1, 2, 2), length
    left, singular, right = np.linalg.svd(cross)
    sign = np.sign(np.linalg.det(cross))
    left[:, :, -1] *= sign[:, None]
    singular[:, -1] *= sign
    return left @ right, singular.sum(1)


def as_rows(shapes: Array) -> Array:
    """Centred and (n, dims, landmarks), so that a sum over all shapes is one matrix product."""
    return np.ascontiguousarray(centred(shapes).transpose(0, 2, 1))


def cross_products(rows: Array, reference: Array) -> Array:
    count, dims, landmarks = rows.shape
    return (rows.reshape(-1, landmarks) @ reference).reshape(count, dims, -1)


def summed(rows: Array, linear: Array) -> Array:
    return rows.reshape(-1, rows.shape[2]).T @ linear.reshape(-1, linear.shape[2])


def leading_axes(rows: Array, k: int) -> tuple[Array, Array]:
    """The leading eigenpairs of rows.T @ rows, from the smaller of the two products."""
    is_wide = len(rows) < rows.shape[1]
    product = rows @ rows.T if is_wide else rows.T @ rows
    values, vectors = eigh(product, subset_by_index=[len(product) - k, len(product) - 1])
    values, vectors = values[::-1], vectors[:, ::-1]
    return values, rows.T @ (vectors / np.sqrt(values)) if is_wide else vectors


def align(reference: Array, shapes: Array) -> Array:
    """By similarities."""
    shapes = centred(shapes)
    turns, overlap = best_rotations(shapes.transpose(0, 2, 1) @ reference)
    return shapes @ (turns * (overlap / np.einsum("ila,ila->i", shapes, shapes))[:, None, None])


def euclidean_gpa(shapes: Array, scaled: bool, tolerance: float = 1e-8) -> Fit:
    rows = as_rows(shapes)
    squares = np.einsum("ial,ial->i", rows, rows)
    mean = rows[0].T
    for _ in range(100):
        linear, overlap = best_rotations(cross_products(rows, mean))
        if scaled:
            linear *= (overlap / (squares * np.linalg.norm(mean)))[:, None, None]
        previous, mean = mean, summed(rows, linear) / len(rows)
        if scaled:
            mean /= np.linalg.norm(mean)
        if np.linalg.norm(mean - previous) < tolerance * np.linalg.norm(mean):
            break
    return mean, rows.transpose(0, 2, 1) @ linear


def data_space_gpa(shapes: Array) -> Fit:
    rows = as_rows(shapes)
    _, mean = leading_axes(rows.reshape(-1, rows.shape[2]), rows.shape[1])
    linear = np.linalg.inv(cross_products(rows, mean))
    return mean, (linear @ rows).transpose(0, 2, 1)


def reference_space_gpa(shapes: Array) -> Fit:
    rows = as_rows(shapes)
    rows = np.linalg.inv(np.linalg.cholesky(rows @ rows.transpose(0, 2, 1))) @ rows
    _, mean = leading_axes(rows.reshape(-1, rows.shape[2]), rows.shape[1])
    return mean, rows.transpose(0, 2, 1) @ cross_products(rows, mean)


def visible_rows(shapes: Array) -> tuple[Array, Array, Array]:
    """Rows centred on what is visible and zero elsewhere, the visibility, and its row sums."""
    seen = ~np.isnan(shapes[:, :, 0])
    rows = np.where(seen[:, None], shapes.transpose(0, 2, 1), 0)
    seen = seen.astype(shapes.dtype)
    counts = seen.sum(1, keepdims=True)
    rows -= (rows.sum(2) / counts)[:, :, None]
    rows *= seen[:, None]
    return rows, seen, counts


def euclidean_gpa_with_gaps(shapes: Array, scaled: bool, tolerance: float = 1e-8) -> Fit:
    """Alternation from the fullest shape: cheaper and less safe than a stratified start."""
    rows, seen, counts = visible_rows(shapes)
    squares, coverage = np.einsum("ial,ial->i", rows, rows), seen.sum(0)[:, None]
    mean = rows[counts.argmax()].T
    for _ in range(500):
        linear, overlap = best_rotations(cross_products(rows, mean))
        anchors, gain = seen @ mean / counts, 1
        if scaled:
            linear *= (overlap / squares)[:, None, None]
            shown = (coverage * mean**2).sum() - (counts * anchors**2).sum()
            gain = shown / (overlap**2 / squares).sum()
        previous, mean = mean, (gain * summed(rows, linear) + seen.T @ anchors) / coverage
        if np.linalg.norm(mean - previous) < tolerance * np.linalg.norm(mean):
            break
    aligned = rows.transpose(0, 2, 1) @ linear + anchors[:, None]
    return mean, np.where(seen[:, :, None] > 0, aligned, np.nan)


def data_space_gpa_with_gaps(shapes: Array, tolerance: float = 1e-8) -> Fit:
    rows, seen, counts = visible_rows(shapes)
    count, dims, landmarks = rows.shape
    mean = rows[counts.argmax()].T
    for _ in range(500):
        anchors = seen @ mean / counts
        scatter = seen @ (mean[:, :, None] * mean[:, None]).reshape(landmarks, -1)
        scatter = (
            scatter.reshape(count, dims, dims) - (counts * anchors)[..., None] * anchors[:, None]
        )
        maps = np.linalg.solve(scatter, cross_products(rows, mean).transpose(0, 2, 1))
        metric = maps @ maps.transpose(0, 2, 1)
        pull = (
            summed(rows, maps.transpose(0, 2, 1)) + seen.T @ (metric @ anchors[..., None])[..., 0]
        )
        metric = (seen.T @ metric.reshape(count, -1)).reshape(landmarks, dims, dims)
        previous, mean = mean, np.linalg.solve(metric, pull[..., None])[..., 0]
        if np.linalg.norm(mean - previous) < tolerance * np.linalg.norm(mean):
            break
    aligned = rows.transpose(0, 2, 1) @ np.linalg.inv(maps) + anchors[:, None]
    return mean, np.where(seen[:, :, None] > 0, aligned, np.nan)


def reference_space_gpa_with_gaps(shapes: Array) -> Fit:
    rows, seen, counts = visible_rows(shapes)
    rows = np.linalg.inv(np.linalg.cholesky(rows @ rows.transpose(0, 2, 1))) @ rows
    roots = np.sqrt(seen.sum(0))
    stacked = np.concatenate([rows.reshape(-1, len(roots)), seen / np.sqrt(counts)]) / roots
    mean = leading_axes(stacked, rows.shape[1] + 1)[1][:, 1:] / roots[:, None]
    aligned = rows.transpose(0, 2, 1) @ cross_products(rows, mean) + (seen @ mean / counts)[:, None]
    return mean, np.where(seen[:, :, None] > 0, aligned, np.nan)


def tangent_vectors(reference: Array, aligned: Array, distances: Array) -> Array:
    shrink = (distances / np.tan(distances)).astype(aligned.dtype)[:, None]
    vectors = (
        aligned.reshape(len(aligned), -1) / np.cos(distances, dtype=aligned.dtype)[:, None] ** 2
    )
    vectors -= reference.ravel().astype(aligned.dtype)
    vectors *= shrink
    return vectors


def tangent_pca(reference: Array, aligned: Array, distances: Array, k: int) -> tuple[Array, Array]:
    """The components and the scores of a similarity fit."""
    vectors = tangent_vectors(reference, aligned, distances)
    vectors -= vectors.mean(0)
    _, components = leading_axes(vectors, k)
    return components, vectors @ components


def scores(reference: Array, mean: Array, components: Array, shapes: Array) -> Array:
    aligned = align(reference, shapes)
    distances = np.arccos(np.sqrt(np.einsum("ila,ila->i", aligned, aligned)))
    return tangent_vectors(reference, aligned, distances) @ components.T - components @ mean


def synthesize(reference: Array, mean: Array, components: Array, scores: Array) -> Array:
    shapes = scores @ components
    shapes += mean
    lengths = np.sqrt(np.einsum("ip,ip->i", shapes, shapes))[:, None]
    shapes *= np.tan(lengths) / lengths
    shapes += reference.ravel()
    shapes *= np.cos(lengths) ** 2
    return shapes.reshape(len(shapes), -1, reference.shape[1])


def sgpa_pca(shapes: Array, k: int) -> tuple[Array, Array, Array]:
    """The reference, the basis and the variances, from one product of the shapes."""
    count, landmarks, _ = shapes.shape
    rows = as_rows(shapes).reshape(count, -1)
    moment = (rows.T @ rows).reshape(2, landmarks, 2, landmarks).transpose(0, 2, 1, 3) / count
    _, reference = eigh(moment[0, 0] + moment[1, 1], subset_by_index=[landmarks - 2, landmarks - 1])
    moment -= moment @ reference @ reference.T
    moment -= reference @ (reference.T @ moment)
    moment = moment.transpose(2, 0, 3, 1).reshape(2 * landmarks, -1)
    values, basis = eigh(moment, subset_by_index=[2 * landmarks - k, 2 * landmarks - 1])
    return reference, basis.T[::-1].reshape(k, landmarks, 2), values[::-1]
