"""Runs both papers' algorithms on generated data: ``python -m viewfold.demo``."""

import argparse
import importlib.util
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

import viewfold as vf
from viewfold import datasets, metrics, skeleton
from viewfold._arrays import Doubles, Floats, Indices

Result = TypeVar("Result")


class _Bodies(NamedTuple):
    truth: Floats
    fitted: Floats


class _Poses(NamedTuple):
    truth: Doubles
    paired: Indices
    predicted: dict[str, Floats]


def _timed(call: Callable[[], Result]) -> tuple[Result, str]:
    start = time.perf_counter()
    result = call()
    return result, f"{1e3 * (time.perf_counter() - start):7.1f} ms"


def _split(count: int, rng: np.random.Generator) -> tuple[Indices, Indices, Indices]:
    """Return a shuffle for Y, pairs for a twentieth of the samples, and the other rows of X."""
    order = rng.permutation(count)
    pairs = np.c_[order, np.arange(count)][rng.choice(count, count // 20, replace=False)]
    return order, pairs, np.setdiff1d(order, pairs[:, 0])


def _model_bodies(rng: np.random.Generator) -> _Bodies:
    train, test = (skeleton.unit_torso(datasets.moving_skeleton(seed=seed)) for seed in (0, 1))
    views = vf.Views.euler("yxz", [(-90, 90), (-45, 45), 0], degrees=True)
    seen = (test @ views.sample(len(test), rng).transpose(0, 2, 1))[..., :2]
    print(f"\nShapes: {len(train):,} 3-D skeletons -> a 2-D model, tried on other poses and views")
    fits = {
        "cpa, the reference alone": lambda: vf.cpa(train, views),
        "dspa from one view": lambda: vf.dspa(train, np.eye(3), 12),
        "cspa from all views": lambda: vf.cspa(train, views, 12),
    }
    for name, fit in fits.items():
        model, took = _timed(fit)
        print(f"  {name:26}{took}   squared error {model.project(seen).error.mean():.4f} torsos")
    shown = seen[rng.choice(len(seen), 10, replace=False)]
    return _Bodies(shown, model.reconstruct(shown))


def _map_poses(rng: np.random.Generator) -> _Poses:
    images, directions, _ = datasets.orbit()
    order, pairs, rest = _split(len(images), rng)
    Y = directions[order]
    print(f"\nMaps: {len(images):,} images -> the camera's direction, from {len(pairs)} pairs")
    fits: dict[str, Callable[[], vf.ConstrainedMap | vf.LearnedMap]] = {
        "constrained_map": lambda: vf.constrained_map(images, Y, pairs, dim=2),
        "learn_map": lambda: vf.learn_map(images, Y, pairs, target="direction"),
    }
    predicted = {}
    for name, fit in fits.items():
        mapping, took = _timed(fit)
        found = mapping.predict(images)
        error = metrics.angular_error(found[rest], directions[rest], degrees=True).mean()
        print(f"  {name:26}{took}   error {error:.2f} degrees")
        predicted[f"{name}: off by {error:.1f}°"] = found
    return _Poses(directions, pairs[:, 0], predicted)


def _map_figures(rng: np.random.Generator) -> dict[str, Floats]:
    X, second, _ = datasets.jointed_figures()
    order, pairs, rest = _split(len(X), rng)
    Y = second[order]
    print(f"\nMaps: {len(X):,} images of one figure -> those of another, from {len(pairs)} pairs")
    fits: dict[str, Callable[[], vf.ConstrainedMap | vf.LearnedMap]] = {
        "constrained_map": lambda: vf.constrained_map(X, Y, pairs, dim=4, charts_per_sample=8),
        "learn_map": lambda: vf.learn_map(X, Y, pairs),
    }
    for name, fit in fits.items():
        mapping, took = _timed(fit)
        exact = np.mean(order[mapping.match(X[rest])] == rest)
        print(f"  {name:26}{took}   {exact:.1%} matched exactly")
    shown = X[rng.choice(rest, 8, replace=False)]
    return {"query": shown, "predicted": mapping.predict(shown)}


def _from_above(directions: Floats) -> Floats:
    """Return points whose distance from the centre is the angle from the pole, in degrees."""
    x, y, z = directions.T
    points: Floats = np.degrees(np.arctan2(np.hypot(x, z), y)) * [x, z] / np.hypot(x, z)
    return points


def _draw(path: Path, bodies: _Bodies, poses: _Poses, figures: dict[str, Floats]) -> None:
    from matplotlib.figure import Figure

    from viewfold import plot

    figure = Figure(figsize=(13, 5.6), layout="constrained")
    axes = figure.subplot_mosaic("AAA;BCD", width_ratios=[1, 1, 2], height_ratios=[2, 3])
    plot.reconstructions(*bodies, edges=skeleton.EDGES, columns=len(bodies.truth), ax=axes["A"])
    axes["A"].set_title("cspa: new poses from new viewpoints, fitted by one 12-component 2-D model")
    truth = _from_above(poses.truth)
    for key, (title, predicted) in zip("BC", poses.predicted.items(), strict=True):
        x, y = _from_above(predicted)
        axes[key].scatter(x, y, c=np.arctan2(*truth), s=5, lw=0, cmap="hsv")
        axes[key].plot(*truth[:, poses.paired], "k.", ms=4)
        axes[key].set(title=title, aspect=1, xlim=(-98, 98), ylim=(-98, 98), xticks=[], yticks=[])
        axes[key].set_xlabel(
            "camera directions found from images,\nseen from above; pairs in black"
        )
        axes[key].set_frame_on(False)
    plot.strip(figures, ax=axes["D"])
    axes["D"].set_title("learn_map: one figure's pose on another, from 5% pairs")
    figure.savefig(path, dpi=100)


def main() -> None:
    """Print errors and times, and draw the figure."""
    parser = argparse.ArgumentParser(prog="python -m viewfold.demo", description=__doc__)
    parser.add_argument("--figure", type=Path, default="viewfold-demo.png", help="where to draw")
    path = parser.parse_args().figure

    print(f"viewfold {vf.__version__}, {vf.instruction_set()}, {vf.get_num_threads()} threads")
    rng = np.random.default_rng(0)
    results = _model_bodies(rng), _map_poses(rng), _map_figures(rng)
    if importlib.util.find_spec("matplotlib") is None:
        print('\nThe figure needs matplotlib: pip install ".[plot]"')
        return
    _draw(path, *results)
    print(f"\nWrote {path}")


if __name__ == "__main__":
    main()
