"""Experiment 5: one jointed figure drives another."""

import numpy as np
from PIL import Image, ImageDraw

import viewfold as vf
from benchmarks.baselines.maps import squared_distances
from benchmarks.experiments import methods
from benchmarks.experiments.report import new_figure

FRAMES = 24  # of each motion
_WAVE = np.sin(np.linspace(-np.pi / 2, 1.5 * np.pi, FRAMES, endpoint=False))[:, None]
MOTIONS = {  # left arm, right arm, left leg and right leg, in degrees
    "walking": _WAVE * [40, -40, -30, 30],
    "hurray": _WAVE * [80, 80, 10, -10] + [80, 80, 10, -10],
}


def joint_errors(found, truth):
    """The mean error of the four joints, in degrees."""
    return np.degrees(abs(found - truth)).mean(1)


def scores(found, unpaired_truth, motion_truth):
    """`found` holds the angles for the unpaired images, and then for the motions' frames."""
    errors = joint_errors(found, np.vstack([unpaired_truth, motion_truth]))
    on_grid, *by_motion = np.split(errors, [len(unpaired_truth), len(unpaired_truth) + FRAMES])
    return [100 * np.mean(on_grid == 0), on_grid.mean(), *map(np.mean, by_motion)]


def draw_strips(rows):
    """Figure 7: the first half of each cycle."""
    figure, axes = new_figure(11, 5.4, columns=2)
    for i, (ax, name) in enumerate(zip(axes, MOTIONS, strict=True)):
        half = slice(i * FRAMES, i * FRAMES + FRAMES // 2 + 1, 2)
        vf.plot.strip({label: images[half] for label, images in rows.items()}, ax=ax)
        ax.set_title(name)
    axes[1].set_yticks([])
    return figure


def animate(rows):
    frames = [Image.new("L", (100 * len(rows), 140)) for _ in range(len(MOTIONS) * FRAMES)]
    for column, (label, images) in enumerate(rows.items()):
        for frame, image in zip(frames, images, strict=True):
            pixels = np.kron(17 * (15 * image).round(), np.ones((2, 2))).astype(np.uint8)
            frame.paste(Image.fromarray(pixels), (100 * column + 20, 140 - len(pixels)))
            text = label.replace(", ", ",\n")
            ImageDraw.Draw(frame).text(
                (100 * column + 50, 4), text, 255, anchor="ma", align="center"
            )
    return frames


def run(data, report, rng, quick):
    few_poses = np.radians(rng.uniform([-40, -40, -30, -30], [160, 160, 30, 30], (400, 4)))
    X, Y, angles = vf.datasets.jointed_figures(few_poses if quick else None)
    motions = vf.datasets.jointed_figures(np.radians(np.vstack(list(MOTIONS.values()))))
    n_pairs, draws = len(X) // 20, 1 if quick else 3
    results, shown = {name: [] for name in methods.NAMES}, {}
    for _ in range(draws):
        order, pairs, unpaired = methods.draw_pairs(len(X), n_pairs, rng)
        queries = np.concatenate([X[unpaired], motions.first])
        for name, mapping in methods.fit_all(X, Y[order], pairs, dim=4).items():
            matched = order[mapping.match(queries)]
            results[name].append(scores(angles[matched], angles[unpaired], motions.angles))
            shown.setdefault(name, Y[matched[len(unpaired) :]])

    rows = {name: methods.mean_and_deviation(each) for name, each in results.items()}
    best = angles[squared_distances(motions.angles, angles).argmin(1)]
    floor = scores(np.vstack([angles, best]), angles, motions.angles)
    rows["The nearest pose of the set"] = [f"{value:.2f}" for value in floor]
    header = ["Method", "Unpaired images matched exactly, %", "Their error", "Walking", "Hurray"]
    caption = (
        f"Joint-angle error in degrees: mean ± standard deviation of {draws} draws of {n_pairs} "
        f"pairs among {len(X):,} images. Data: `vf.datasets.jointed_figures`."
    )
    report.table("figures", header, rows, caption)
    shown = {"query": motions.first, **shown, "true pose": motions.second}
    report.figure("figures", draw_strips(shown))
    report.animation("figures", animate(shown))
