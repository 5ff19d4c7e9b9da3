"""Importing, saving and loading. They compute nothing, so NumPy stands beside them as a peer."""

import subprocess
import sys
from functools import partial

import numpy as np

import viewfold as vf
from benchmarks.speed.cases_files import folder
from benchmarks.speed.harness import Case, Contest


def importing() -> Contest:
    def run(module):
        return partial(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True)

    return Contest(run("viewfold"), peers={"NumPy alone": run("numpy")})


def storing(call: str, count: int) -> Contest:
    fit, path = vf.gpa(vf.datasets.moving_skeleton(count)), folder()
    names = "reference", "aligned", "linear", "translations", "sizes", "distances"
    save = partial(fit.save, path / "a.vf")
    savez = partial(np.savez, path / "a.npz", **{name: getattr(fit, name) for name in names})
    if call == "save":
        return Contest(save, peers={"savez, which does not flush": savez})
    save(), savez()
    return Contest(
        partial(vf.load, path / "a.vf"), peers={"NumPy": lambda: dict(np.load(path / "a.npz"))}
    )


CASES = [
    Case("import viewfold", "in a new process", importing),
    *(
        Case(call, f"an alignment of {count:,} × 14", partial(storing, call, count))
        for call in ("save", "load")
        for count in (10, 10_000, 100_000)
    ),
]
