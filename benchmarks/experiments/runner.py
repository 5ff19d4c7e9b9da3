"""Experiment 1: one runner, by the number of training views."""

import viewfold as vf
from benchmarks.experiments.bodies import draw_curves, seen_from, sweep, tabulate
from benchmarks.experiments.report import new_figure

COMPONENTS = 9
CONTINUOUS = {"CPA": vf.cpa, "CSPA": lambda shapes, views: vf.cspa(shapes, views, COMPONENTS)}
DISCRETE = {
    "PA": vf.ppa,
    "SGPA": lambda shapes, rotations: vf.sgpa_pca(seen_from(shapes, rotations), 0),
    "DSPA": lambda shapes, rotations: vf.dspa(shapes, rotations, COMPONENTS),
    "SGPA+PCA": lambda shapes, rotations: vf.sgpa_pca(seen_from(shapes, rotations), COMPONENTS),
}


def run(data, report, rng, quick):
    errors = sweep(data.runs.values, 3, 2, CONTINUOUS, DISCRETE, 3 if quick else 100, rng)
    rigid = {name: errors[name] for name in ("CPA", "PA", "SGPA")}
    deformable = {name: errors[name] for name in ("CSPA", "DSPA", "SGPA+PCA")}
    tabulate(report, "runner", rigid | deformable, data.runs)

    figure, (left, right) = new_figure(9, 3.3, columns=2)
    draw_curves(left, rigid, "(a) Rigid models")
    draw_curves(right, deformable, f"(b) Deformable models, {COMPONENTS} components")
    right.set_yscale("log")
    report.figure("runner", figure)
