"""Times each call through C++ and through Python: python -m benchmarks.native PROGRAM.

PROGRAM is the built viewfold_calls. Both sides get the same arrays, at three sizes.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import viewfold as vf
from benchmarks.speed.cases_maps import surfaces
from benchmarks.speed.harness import seconds
from benchmarks.speed.report import duration
from tests.reference.model_format import encode

SIZES = {"Small": (100, 1), "Typical": (3000, 3000), "Tenfold": (30_000, 30_000)}  # fit, queries


def arrays(count: int, queries: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    solid = vf.datasets.moving_skeleton(count)
    flat = np.ascontiguousarray(solid[..., :2])
    X, Y, pairs, *_ = surfaces(count, 133, 2, max(10, min(count // 20, 500)))
    return {
        "solid": solid,
        "flat": flat,
        "gappy": np.where(rng.random((count, 14, 1)) < 0.1, 0, flat + 10),
        "queries": flat[:queries],
        "rotations": vf.Views.uniform().sample(30, rng),
        "X": X,
        "Y": Y,
        "X_new": X[:queries] * np.float32(0.999),
        "pairs": pairs,
        "labels": rng.integers(10, size=count),
    }


def calls(path, solid, flat, gappy, queries, rotations, X, Y, X_new, pairs, labels) -> dict:
    """The calls of cpp/benchmark/calls.cpp, under the same names."""
    gaps = np.where(gappy == 0, np.nan, gappy)
    box = partial(vf.Views.euler, "yxz", [(-1.5, 1.5), (-1, 1), 0])
    views = box()
    model, fit = vf.cspa(solid, views, 12), vf.gpa(flat)
    coefficients, pca = model.project(queries).coefficients, fit.pca(12)
    paper_fit = partial(vf.constrained_map, X, Y, pairs, dim=2)
    paper, learned = paper_fit(), vf.learn_map(X, Y, pairs)
    predicted = learned.predict(X)
    return {
        "Views.euler": box,
        "Views.sample": partial(views.sample, len(queries), 0),
        "ShapeMoments": partial(vf.ShapeMoments, solid),
        "cspa": partial(vf.cspa, solid, views, 12),
        "dspa": partial(vf.dspa, solid, rotations, 12),
        "cpa": partial(vf.cpa, solid, views),
        "ppa": partial(vf.ppa, solid, rotations),
        "separate_bases": partial(vf.separate_bases, solid, views, 12),
        "sgpa_pca": partial(vf.sgpa_pca, flat, 12),
        "ShapeModel.reconstruct": partial(model.reconstruct, queries),
        "ShapeModel.reconstruct, gaps": partial(model.reconstruct, gaps[: len(queries)]),
        "ShapeModel.project": partial(model.project, queries),
        "ShapeModel.synthesize": partial(model.synthesize, coefficients),
        "gpa": partial(vf.gpa, solid),
        "gpa, rigid": partial(vf.gpa, solid, transform="rigid"),
        "gpa, affine": partial(vf.gpa, flat, transform="affine"),
        "gpa, gaps": partial(vf.gpa, gaps),
        "complete": partial(vf.complete, gaps),
        "Alignment.align": partial(fit.align, queries),
        "Alignment.pca": partial(fit.pca, 12),
        "ShapePCA.project": partial(pca.project, queries),
        "ShapePCA.synthesize": partial(pca.synthesize, coefficients),
        "constrained_map": paper_fit,
        "constrained_map, geodesic": partial(paper_fit, distance="geodesic"),
        "ConstrainedMap.predict": partial(paper.predict, X_new),
        "ConstrainedMap.match": partial(paper.match, X_new),
        "ConstrainedMap.smooth": partial(paper.smooth, X_new),
        "learn_map": partial(vf.learn_map, X, Y, pairs),
        "LearnedMap.predict": partial(learned.predict, X_new),
        "LearnedMap.match": partial(learned.match, X_new),
        "LearnedMap.nearest": partial(learned.nearest, X_new, 10),
        "LearnedMap.novelty": partial(learned.novelty, X_new),
        "foscttm": partial(vf.metrics.foscttm, predicted, Y),
        "angular_error": partial(vf.metrics.angular_error, predicted, Y),
        "label_transfer_accuracy": partial(
            vf.metrics.label_transfer_accuracy, predicted, labels, Y, labels
        ),
        "save": partial(fit.save, path),
        "load": partial(vf.load, path),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--seconds", type=float, default=0.1, help="time spent on each figure")
    options = parser.parse_args()

    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES.values():
            inputs, path = arrays(*size), Path(folder, "inputs")
            path.write_bytes(encode("inputs", inputs))
            output = subprocess.check_output(
                [options.program, path, str(options.seconds)], text=True
            )
            native = dict(line.split("\t") for line in output.splitlines())
            for name, call in calls(Path(folder, "saved"), **inputs).items():
                times = float(native[name]), seconds(call, options.seconds)
                rows.setdefault(name, []).extend(map(duration, times))
    columns = [f"{size}, {side}" for size in SIZES for side in ("C++", "Python")]
    print(f"| Call | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
