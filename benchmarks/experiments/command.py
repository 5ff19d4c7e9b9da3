"""Runs the experiments of both papers. docs/experiments.md explains them."""

import argparse
import os
from pathlib import Path

import numpy as np

from benchmarks.experiments import faces, figures, leeds, lips, many_motions, pose, runner, times
from benchmarks.experiments.data import Data
from benchmarks.experiments.report import Report, update_page

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "experiments.md"
EXPERIMENTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (runner, many_motions, times, leeds, faces, pose, figures, lips)
}


def parse(arguments):
    parser = argparse.ArgumentParser("python -m benchmarks.experiments", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"any of {', '.join(EXPERIMENTS)}; all by default")
    add("--output", type=Path, default=Path("experiment-results"), help="default: %(default)s")
    add("--data", type=Path, default=os.environ.get("VIEWFOLD_DATA") or None,
        help="the folder of real data sets; default: $VIEWFOLD_DATA")  # fmt: skip
    add("--cmu", type=Path, help="a folder that holds the CMU database's ASF and AMC files")
    add("--lsp", type=Path, help="joints.mat of Leeds Sports Pose")
    add("--seed", type=int, default=0)
    add("--quick", action="store_true", help="few repeats, on small sets")
    add("--update-page", action="store_true", help="also rewrite docs/experiments.md")
    options = parser.parse_args(arguments)

    if unknown := [name for name in options.names if name not in EXPERIMENTS]:
        parser.error(f"unknown experiment {unknown[0]!r}; choose from {', '.join(EXPERIMENTS)}")
    for name, exists in (("data", Path.is_dir), ("cmu", Path.is_dir), ("lsp", Path.is_file)):
        if (path := getattr(options, name)) and not exists(path):
            parser.error(f"--{name}: {path} is not a {'file' if name == 'lsp' else 'folder'}")
    if options.seed < 0:
        parser.error(f"--seed must not be negative; got {options.seed}")
    if options.update_page and (options.quick or not options.data):
        parser.error("the page describes a full run on real data: give --data, and no --quick")
    return options


def main(arguments=None):
    options = parse(arguments)
    data, report = Data(options.data, options.cmu, options.lsp), Report(options.output)
    for name in options.names or EXPERIMENTS:
        experiment = EXPERIMENTS[name]
        report.write(f"## {experiment.__doc__.splitlines()[0].rstrip('.')}")
        # A generator of its own, so that a subset gives the figures of the whole run.
        experiment.run(data, report, np.random.default_rng(options.seed), options.quick)
    print(f"Tables and figures: {report.path}")
    if options.update_page:
        update_page(PAGE, report)
