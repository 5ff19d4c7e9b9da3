"""Experiment 2: many motions, by the number of training views."""

import viewfold as vf
from benchmarks.experiments import bodies
from benchmarks.experiments.data import Data
from benchmarks.experiments.report import new_figure

COMPONENTS = 12
CONTINUOUS = {"CSPA": lambda shapes, views: vf.cspa(shapes, views, COMPONENTS)}
DISCRETE = {"DSPA": lambda shapes, rotations: vf.dspa(shapes, rotations, COMPONENTS)}


def draw_examples(report, source, rng):
    """Figure 4: random test bodies, each from a random view."""
    train, test = bodies.split(source.values[0], 20, 5, rng)
    views = bodies.YAW_AND_PITCH
    truth = rng.choice(test, 7, replace=False) @ views.sample(7, rng)[:, :2].transpose(0, 2, 1)
    figure, axes = new_figure(10, 3.8, rows=2)
    for ax, count in zip(axes, (1, 30), strict=True):
        discrete = vf.dspa(train, views.sample(count, rng), COMPONENTS)
        fits = {
            "CSPA": vf.cspa(train, views, COMPONENTS).reconstruct(truth),
            f"DSPA from {count} view{'s' * (count > 1)}": discrete.reconstruct(truth),
        }
        vf.plot.reconstructions(truth, fits, edges=vf.skeleton.EDGES, columns=7, ax=ax)
    report.figure("many-motions-examples", figure, shows_samples_of=source)


def run(data, report, rng, quick):
    sequences, _ = data.motions.values
    errors = bodies.sweep(sequences, 20, 5, CONTINUOUS, DISCRETE, 3 if quick else 100, rng)
    errors = {name: errors[name] for name in ("CSPA", "DSPA")}
    bodies.tabulate(report, "many-motions", errors, data.motions)

    figure, ax = new_figure(4.8, 3.3)
    bodies.draw_curves(ax, errors, f"(c) Deformable models, {COMPONENTS} components")
    report.figure("many-motions", figure)
    if data.motions.is_real:
        draw_examples(report, data.motions, rng)
    draw_examples(report, Data().motions, rng)
