"""Tuned NumPy for the calls around a shape model: its views, its moments and its fits."""

import numpy as np
from scipy.linalg import eigh

from benchmarks.baselines.shapes import Array, centred


def second_moment(shapes: Array) -> Array:
    size = shapes[0].size
    scatter = np.zeros((size, size))
    for start in range(0, len(shapes), 2048):
        block = centred(shapes[start : start + 2048]).reshape(-1, size)
        scatter += block.T @ block
    return scatter / len(shapes)


def separate_variances(shapes: Array, moments: Array, k: int) -> tuple[Array, Array]:
    count = shapes.shape[1]
    mean = centred(shapes.mean(0)[None]).ravel()
    whole, rigid = (
        np.tensordot(part.reshape(count, 3, count, 3), moments[:2, :, :2], ((1, 3), (1, 3)))
        for part in (second_moment(shapes), np.outer(mean, mean))
    )
    span = eigh(whole[..., 0, 0] + whole[..., 1, 1], subset_by_index=[count - 2, count - 1])[1]
    rest = np.eye(count) - span @ span.T

    def top(seen: Array, wanted: int) -> Array:
        residual = (rest @ seen.transpose(2, 3, 0, 1) @ rest).transpose(2, 0, 3, 1)
        last = 2 * count - 1
        return eigh(residual.reshape(last + 1, -1), subset_by_index=[last + 1 - wanted, last])[0]

    return top(rigid, 6)[::-1], top(whole - rigid, k)[::-1]


def checked_rotation_moments(rotations: Array) -> Array:
    entries = np.ascontiguousarray(rotations.reshape(-1, 9).T)
    x, y, z = entries.reshape(3, 3, -1)
    assert np.abs(np.cross(x, y, axis=0) - z).max() < 1e-4
    assert np.abs([(x * x).sum(0) - 1, (y * y).sum(0) - 1, (x * y).sum(0)]).max() < 1e-4
    return (entries @ entries.T / len(rotations)).reshape(3, 3, 3, 3)


def sample_yaw_pitch_roll(count: int, limit: float, rng: np.random.Generator) -> Array:
    """Haar draws from the box 'yxz' with every angle within a limit of at most a quarter turn."""
    yaw, roll = rng.uniform(-limit, limit, (2, count))
    sx = rng.uniform(-np.sin(limit), np.sin(limit), count)
    cx, cy, sy, cz, sz = np.sqrt(1 - sx * sx), np.cos(yaw), np.sin(yaw), np.cos(roll), np.sin(roll)
    a, b = sx * sy, sx * cy
    entries = [cz * cy - sz * a, -sz * cx, cz * sy + sz * b, sz * cy + cz * a, cz * cx]
    return np.stack([*entries, sz * sy - cz * b, -cx * sy, sx, cx * cy], 1).reshape(-1, 3, 3)


class Fitter:
    """A model's orthonormal axes, prepared once in the precision of the queries."""

    def __init__(self, reference: Array, basis: Array, dtype: np.dtype) -> None:
        count = len(reference)
        placing = np.c_[np.ones(count), reference]
        lengths = np.linalg.norm(placing, axis=0)
        axes = np.r_[np.kron(placing.T / lengths[:, None], np.eye(2)), basis.reshape(-1, 2 * count)]
        self.axes, self.lengths = axes.astype(dtype), lengths.astype(dtype)

    def project(self, shapes: Array) -> tuple[Array, ...]:
        rows = shapes.reshape(len(shapes), -1)
        values = rows @ self.axes.T
        residual = values @ self.axes
        residual -= rows
        error = np.einsum("ij,ij->i", residual, residual) / shapes.shape[1]
        affine = values[:, 2:6]
        scale = np.sqrt(np.einsum("ij,ij->i", affine, affine) / (self.lengths[1:] ** 2).sum())
        affine = affine.reshape(-1, 2, 2).transpose(0, 2, 1) / self.lengths[1:]
        return affine, values[:, :2] / self.lengths[0], scale, values[:, 6:], error

    def synthesize(self, coefficients: Array, affine: Array, translation: Array) -> Array:
        placing = (affine * self.lengths[1:]).transpose(0, 2, 1).reshape(-1, 4)
        values = np.concatenate([translation * self.lengths[0], placing, coefficients], 1)
        return (values @ self.axes).reshape(len(values), -1, 2)


class GapFitter:
    """One penalised least-squares system for each shape, built from a table by one product."""

    def __init__(self, reference: Array, basis: Array, variances: Array, k: int, noise: float):
        """`basis` and `variances` go on past the model's k components, as its prior does."""
        self.axes, self.size = Fitter(reference, basis, np.float64).axes, 6 + k
        self.penalties = (
            noise / np.r_[np.inf, np.inf, np.repeat((reference**2).sum(0), 2), variances]
        )
        points = self.axes.T.reshape(len(reference), 2, -1)
        self.table = (points.transpose(0, 2, 1) @ points).reshape(len(reference), -1)
        self.firmness = 1 - (points**2).mean(1) @ (1 / (1 + self.penalties))

    def reconstruct(self, shapes: Array, confidences: Array | None = None) -> Array:
        weights = 1.0 - np.isnan(shapes[..., 0])
        if confidences is not None:
            held = weights * confidences * self.firmness
            weights = held / (held + 1 - weights * confidences)
        sides = (np.nan_to_num(shapes) * weights[..., None]).reshape(len(shapes), -1) @ self.axes.T
        size = len(self.axes)
        for start in range(0, len(shapes), 128):
            systems = weights[start : start + 128] @ self.table
            systems[:, :: size + 1] += self.penalties
            block = sides[start : start + 128, :, None]
            block[:] = np.linalg.solve(systems.reshape(-1, size, size), block)
        values = (sides * (1 + self.penalties))[:, : self.size]
        return (values @ self.axes[: self.size]).reshape(shapes.shape)
