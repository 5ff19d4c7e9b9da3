"""Experiment 3: from motion capture to the Leeds Sports skeletons."""

import numpy as np

import viewfold as vf
from benchmarks.experiments import leeds_ranking
from benchmarks.experiments.data import Data
from benchmarks.experiments.leeds_models import COMPONENTS, PAPER, four_models, prepared
from benchmarks.experiments.report import new_figure

DEFORMABLE = ("CSPA-MoCap", "SGPA+PCA-LSP")


def hidden_joints(models, train, test, occluded, rng):
    """Return each model's mean distance from the joints that it was not shown."""
    in_train, in_test = np.split(occluded, [len(train)])
    with_gaps = vf.sgpa_pca(np.where(in_train[..., None], np.nan, train), COMPONENTS)
    models = models | {"SGPA+PCA-LSP, trained without the occluded joints": with_gaps}
    truth = np.tile(test, (10, 1, 1))
    ranks = rng.random(truth.shape[:2]).argsort(1)
    masks = [ranks < 2, ranks < 4, ranks < 6, np.tile(in_test, (10, 1))]

    def distance(model, hidden):
        fitted = model.reconstruct(np.where(hidden[..., None], np.nan, truth))
        return np.linalg.norm(fitted - truth, axis=2)[hidden].mean()

    return {name: [distance(model, mask) for mask in masks] for name, model in models.items()}


def draw_examples(report, data, rng):
    """Figure 5: random test skeletons."""
    captures, train, test = prepared(data, rng)
    models, truth = four_models(captures, train), rng.choice(test, 14, replace=False)
    fits = {name: models[name].reconstruct(truth) for name in DEFORMABLE}
    figure, ax = new_figure(10, 4.2)
    vf.plot.reconstructions(truth, fits, edges=vf.skeleton.EDGES, columns=7, ax=ax)
    source = data.athletes if data.athletes.is_real else data.motions
    report.figure("leeds-examples", figure, shows_samples_of=source)


def run(data, report, rng, quick):
    captures, train, test = prepared(data, rng)
    sources = f"Data: {len(captures)} frames of {data.motions}; {data.athletes}."
    rows = {"The paper": [str(value) for value in PAPER.values()]}
    rows |= leeds_ranking.by_torso(captures, train, test)
    report.table("leeds", ["Mean squared error", *PAPER], rows, sources)

    leeds_ranking.report_causes(data, report, captures, train, test)

    rows = hidden_joints(four_models(captures, train), train, test, data.athletes.values[1], rng)
    header = ["Hidden joints", "2 at random", "4", "6", "Those labelled occluded"]
    caption = f"Mean distance in torso lengths; ten random masks a skeleton. {sources}"
    report.table("leeds-hidden", header, rows, caption)

    if data.athletes.is_real or data.motions.is_real:
        draw_examples(report, data, rng)
    draw_examples(report, Data(), rng)
