"""Faces across yaw."""

import numpy as np
from scipy.spatial.transform import Rotation

import viewfold as vf
from benchmarks.experiments.report import new_figure

COMPONENTS = 12
VIEWS = vf.Views.euler("yxz", [(-90, 90), (-30, 30), (-30, 30)], degrees=True)
BAND = 15  # degrees of yaw; the first band counts as frontal
BANDS = [f"{low}–{low + BAND}°" for low in range(0, 75, BAND)] + ["over 75°"]


def unit_radius(shapes):
    centred = shapes - shapes.mean(1, keepdims=True)
    return centred / np.sqrt(np.square(centred).sum(2).mean(1))[:, None, None]


def facing_the_camera(shapes, is_frontal):
    """Align rigidly, and turn the result to the mean pose of the frontal faces."""
    fit = vf.gpa(shapes, transform="rigid")
    return fit.aligned @ Rotation.from_matrix(fit.rotations[is_frontal]).mean().as_matrix()


def run(data, report, rng, quick):
    faces, yaw = data.faces.values
    faces, bands = unit_radius(faces), np.minimum(abs(yaw) // BAND, len(BANDS) - 1)
    train, test = np.array_split(rng.permutation(len(faces)), 2)
    frontal = train[bands[train] == 0]
    models = {}
    for name, rows in (("all faces", train), ("frontal faces", frontal)):
        aligned = facing_the_camera(faces[rows], bands[rows] == 0)
        models[f"CSPA, {name}"] = vf.cspa(aligned, VIEWS, COMPONENTS)
        models[f"SGPA+PCA, {name}"] = vf.sgpa_pca(faces[rows, :, :2], COMPONENTS)

    members = [bands[test] == band for band in range(len(BANDS))]
    rows = {}
    for name, model in models.items():
        errors = 1e3 * model.project(faces[test, :, :2]).error
        rows[name] = [*(errors[each].mean() for each in members), errors.mean()]
    counts = {"Test faces": [*(str(each.sum()) for each in members), str(len(test))]}
    caption = f"Mean squared error × 1000, in squared face radii. Data: {data.faces}."
    report.table("faces", ["Yaw", *BANDS, "All"], counts | rows, caption)

    figure, ax = new_figure(6, 3.3)
    for (name, errors), style in zip(rows.items(), ("C0o-", "C1o-", "C0s--", "C1s--"), strict=True):
        ax.plot(BANDS, errors[:-1], style, label=name, markersize=4)
    ax.set(xlabel="yaw of the test faces", ylabel="mean squared error × 1000", ylim=(0, None))
    ax.legend(frameon=False)
    report.figure("faces", figure)
