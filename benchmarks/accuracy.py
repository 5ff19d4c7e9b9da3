"""How accurate the maps are beside common regressors. docs/accuracy.md explains the table.

python -m benchmarks.accuracy [--draws 20] [--only orbit] [--methods learn_map]
"""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator

import viewfold as vf
from benchmarks.baselines.maps import kernel_ridge, squared_distances

DATA = Path(os.environ.get("VIEWFOLD_DATA", Path(__file__).parents[2] / "shared" / "data")) / "maps"
RIVAL, OURS = "kernel ridge", "learn_map"


@dataclass
class Draw:
    """What a method is given. Y is shuffled, so that row order gives nothing away."""

    x: np.ndarray
    y: np.ndarray
    pairs: np.ndarray
    queries: np.ndarray

    @property
    def known(self):
        return self.x[self.pairs[:, 0]], self.y[self.pairs[:, 1]]


def tuned_kernel_ridge(draw):
    x, y = draw.known
    return kernel_ridge(np.vstack([x, draw.queries]), np.arange(len(x)), y).predicted[len(x) :]


def thin_plate(draw):
    """SciPy's default, whose linear term needs more pairs than features; else its next simplest."""
    x, y = draw.known
    kernel = "thin_plate_spline" if len(x) > x.shape[1] + 1 else "linear"
    return RBFInterpolator(x, y, kernel=kernel)(draw.queries)


def nearest_pair(draw):
    x, y = draw.known
    return y[squared_distances(draw.queries, x).argmin(1)]


METHODS = {
    "nearest pair": nearest_pair,
    "RBFInterpolator": thin_plate,
    "constrained_map": lambda d: vf.constrained_map(d.x, d.y, d.pairs).predict(d.queries),
    RIVAL: tuned_kernel_ridge,
    OURS: lambda d: vf.learn_map(d.x, d.y, d.pairs).predict(d.queries),
}


def degrees(predicted, truth, y):
    return np.mean(vf.metrics.angular_error(predicted, truth, degrees=True))


def foscttm(predicted, truth, y):
    return np.mean(vf.metrics.foscttm(predicted, truth))


def share_missed(predicted, truth, y):
    return np.mean((y[squared_distances(predicted, y).argmin(1)] != truth).any(1))


@cache
def orbits(*seeds):
    return [vf.datasets.orbit(seed=seed)[:2] for seed in seeds]


def circle(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def coil():
    data = np.load(DATA / "coil_objects_1_to_10.npz")
    return [
        (images, circle(np.radians(data["angle_deg"], dtype=float))) for images in data["images"]
    ]


def teapot():
    return [(np.load(DATA / "teapot100.npz")["images"], circle(np.arange(100) * np.pi / 50))]


def snare_seq():
    data = np.load(DATA / "snareseq.npz")
    return [[data[k] / np.linalg.norm(data[k], axis=1, keepdims=True) for k in ("atac", "rna")]]


def mfeat():
    data = np.load(DATA / "mfeat.npz")
    return [[(data[k] - data[k].mean(0)) / data[k].std(0) for k in ("pix", "fou")]]


@dataclass
class Task:
    name: str
    sets: Callable[[], list]  # of (x, y), row for row; the errors are averaged over them
    n_pairs: int
    error: Callable
    target: float | None = None
    held_out: float = 0  # the share of samples that the fit never sees, and is then tested on
    most_tested: int | None = None

    def draws(self, count: int) -> Iterator[tuple[Draw, np.ndarray]]:
        for which, both in enumerate(self.sets()):
            x, y = (np.asarray(each, float).reshape(len(each), -1) for each in both)
            for seed in range(count):
                rng = np.random.default_rng([seed, which])
                unseen, seen = np.split(rng.permutation(len(x)), [round(self.held_out * len(x))])
                paired = rng.choice(len(seen), self.n_pairs, replace=False)
                tested = unseen if self.held_out else np.delete(seen, paired)[: self.most_tested]
                shuffle = rng.permutation(len(seen))
                pairs = np.column_stack([paired, np.argsort(shuffle)[paired]])
                yield Draw(x[seen], y[seen[shuffle]], pairs, x[tested]), y[tested]


TASKS = [
    Task("orbit, 5% paired", lambda: orbits(0), 118, degrees, 3),
    Task("orbit, 1% paired", lambda: orbits(0), 24, degrees, 2),
    Task("orbit, a fifth unseen", lambda: orbits(0), 118, degrees, 2.5, held_out=0.2),
    Task("COIL, 8 of 72 paired", coil, 8, degrees, 2.5),
    Task("swiss rolls, 1% paired", lambda: [vf.datasets.swiss_rolls()[:2]], 20, foscttm, 8),
    Task(
        "figures, 5% paired",
        lambda: [vf.datasets.jointed_figures()[:2]],
        296,
        share_missed,
        most_tested=500,
    ),
    Task("SNARE-seq, 5% paired", snare_seq, 52, foscttm, 0.95),
    Task("mfeat, 5% paired", mfeat, 100, foscttm, 0.95),
    Task("other scenes, 5% paired", lambda: orbits(2, 3), 118, degrees),
    Task("other scenes, 1% paired", lambda: orbits(2, 3), 24, degrees),
    Task("teapot, 8 of 100 paired", teapot, 8, degrees),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--only", default="", help="run the tasks whose names match this pattern")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=list(METHODS))
    options = parser.parse_args()
    names = [name for name in METHODS if name in (*options.methods, RIVAL, OURS)]
    print("| Task | Error |", " | ".join(names), "| Ratio | Aim |")
    print("|---" * (len(names) + 4) + "|")
    for task in (task for task in TASKS if re.search(options.only, task.name)):
        try:
            errors = [
                [task.error(METHODS[name](draw), truth, draw.y) for name in names]
                for draw, truth in task.draws(options.draws)
            ]
        except FileNotFoundError:
            print(f"| {task.name} | skipped: set VIEWFOLD_DATA |")
            continue
        means = np.mean(errors, 0)
        rival, ours = means[-2:]
        ratio = f"{rival / ours:.3g}" if ours > 0 else "tie" if rival == 0 else "∞"
        cells = [task.name, task.error.__name__.replace("_", " "), *(f"{e:.3g}" for e in means)]
        print("|", " | ".join([*cells, ratio, str(task.target or "")]), "|", flush=True)


if __name__ == "__main__":
    main()
