"""Time and memory of experiments 1 and 2, with 30 views."""

from functools import partial

from benchmarks.experiments import many_motions, runner
from benchmarks.experiments.bodies import YAW_AND_PITCH, seen_from, split
from benchmarks.speed.harness import peak_bytes, time_ours

PAPER_SECONDS = {
    90: {"CSPA": 0.03, "DSPA": 1.44, "SGPA+PCA": 3.54},
    600: {"CSPA": 0.04, "DSPA": 14.75},
}


def run(data, report, rng, quick):
    rotations, rows = YAW_AND_PITCH.sample(30, rng), {}
    for experiment, sequences, count in (
        (runner, data.runs.values, 3),
        (many_motions, data.motions.values[0], 20),
    ):
        train, _ = split(sequences, count, 1, rng)
        fits = experiment.CONTINUOUS | experiment.DISCRETE
        for name, theirs in PAPER_SECONDS[len(train)].items():
            fit = partial(fits[name], train, YAW_AND_PITCH if name == "CSPA" else rotations)
            seconds, peak = time_ours(fit, 1, 0.01 if quick else 0.2), peak_bytes(fit)
            held = seen_from(train, rotations) if name == "SGPA+PCA" else train
            rows[f"{name}, {len(train)} bodies"] = [
                f"{1e3 * theirs:,.0f}",
                f"{1e3 * seconds:.2g}",
                f"{held.nbytes / 1e3:.0f}",
                "unknown" if peak is None else f"{peak / 1e3:.0f}",
            ]
    header = ["Fit", "The paper, ms", "Here, ms", "Training shapes, kB", "Rise in memory, kB"]
    caption = f"Median times on one thread. Data: {data.runs}; {data.motions}."
    report.table("times", header, rows, caption)
