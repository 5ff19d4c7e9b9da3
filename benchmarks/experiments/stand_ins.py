"""Generated data in the form of each real data set. `Data` gives the forms."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import viewfold as vf


def _sequences(count, step, seed):
    return vf.datasets.moving_skeleton(count * 30 * step, seed=seed)[::step].reshape(-1, 30, 14, 3)


def runs():
    return _sequences(11, 1, seed=1)


def motions():
    sequences = _sequences(200, 3, seed=2)
    return sequences, sequences[:, 15]


def _posed(seed, yaw):
    bodies = vf.datasets.moving_skeleton(10_000, seed=seed)[::5]
    angles = np.random.default_rng(seed).uniform(-1, 1, (len(bodies), 3)) * [yaw, 25, 25]
    rotations = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    return bodies @ rotations.transpose(0, 2, 1), angles[:, 0]


def athletes():
    """A joint counts as occluded if it lies far behind the body's centre."""
    bodies, _ = _posed(3, yaw=180)
    return bodies[..., :2], bodies[..., 2] < bodies[..., 2].mean(1, keepdims=True) - 0.25


def faces():
    """There is no generator of faces, so bodies take their place."""
    return _posed(4, yaw=90)


def turn(views):
    """A figure whose arms go once around."""
    angles = np.linspace(0, 2 * np.pi, views, endpoint=False)
    return vf.datasets.jointed_figures(np.outer(angles, [1, -1, 0, 0])).first[None]


def video():
    """The upper half of a figure that waves both arms: two degrees of freedom."""
    drift = gaussian_filter1d(np.random.default_rng(5).normal(size=(1965, 2)), 4, axis=0)
    arms = 1.3 + 1.3 * np.tanh(0.8 * drift / drift.std())
    return vf.datasets.jointed_figures(np.pad(arms, [(0, 0), (0, 2)])).first[:, 4:34]
