"""Collects the CASES of every cases_*.py, times them and prints a Markdown table."""

import argparse
import importlib
import json
import re
from pathlib import Path

from threadpoolctl import threadpool_limits

import viewfold as vf
from benchmarks.speed.harness import Case, peak_bytes, time_ours, time_rival

HEADER = (
    "| Call | Input | 1 thread | 2 threads | Baseline | Ratio | Target | Peak memory | Others |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|---|"
)


def all_cases() -> list[Case]:
    files = sorted(Path(__file__).parent.glob("cases_*.py"))
    modules = [importlib.import_module(f"benchmarks.speed.{file.stem}") for file in files]
    return [case for module in modules for case in module.CASES]


def measure(case: Case, budget: float) -> dict:
    with threadpool_limits(1):  # or BLAS threads would still be spinning while we are timed
        contest = case.prepare()
    row = {"call": case.call, "input": case.input, "target": case.target}
    row["memory"] = peak_bytes(contest.ours)
    row["one"], row["two"] = (time_ours(contest.ours, threads, budget) for threads in (1, 2))
    if contest.baseline:
        contest.agree(contest.ours(), contest.baseline())
    row["baseline"] = contest.baseline and time_rival(contest.baseline, budget)
    row["peers"] = {name: time_rival(call, budget) for name, call in contest.peers.items()}
    return row


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def line(row: dict) -> str:
    ratio = row["baseline"] and row["baseline"] / row["two"]
    missed = row["target"] and ratio < row["target"]
    cells = [
        f"`{row['call']}`",
        row["input"],
        duration(row["one"]),
        duration(row["two"]),
        duration(row["baseline"]) if ratio else "",
        f"{ratio:,.1f}" if ratio else "",
        f"{row['target']:,g}{' (missed)' if missed else ''}" if row["target"] else "",
        "" if row["memory"] is None else f"{row['memory'] / 1e6:,.0f} MB",
        ", ".join(f"{name} {duration(time)}" for name, time in row["peers"].items()),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time viewfold beside tuned NumPy.")
    parser.add_argument("pattern", nargs="?", help="only rows whose 'call, input' matches this")
    parser.add_argument("--all", action="store_true", help="every row, not only the headline ones")
    parser.add_argument("--seconds", type=float, default=0.3, help="time spent on each figure")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    options = parser.parse_args()

    print(f"Instruction set: {vf.instruction_set()}\n\n{HEADER}")
    rows = []
    for case in all_cases():
        if options.pattern:
            is_wanted = re.search(options.pattern, f"{case.call}, {case.input}")
        else:
            is_wanted = options.all or case.target
        if is_wanted:
            rows.append(measure(case, options.seconds))
            print(line(rows[-1]), flush=True)
            if options.json:
                options.json.write_text(json.dumps(rows, indent=1))
