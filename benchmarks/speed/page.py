"""Makes the tables and the plot of docs/speed.md: python -m benchmarks.speed.page JSON."""

import json
import statistics
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.speed.report import HEADER, line

PLOT = Path(__file__).resolve().parents[2] / "docs" / "images" / "speed.png"
GOAL = 2


def ratio(row: dict) -> float:
    return row["baseline"] / row["two"]


def draw(by_call: dict[str, list[float]]) -> None:
    figure = Figure(figsize=(8, 0.8 + 0.21 * len(by_call)), layout="constrained")
    ax = figure.subplots()
    for place, ratios in enumerate(by_call.values()):
        colours = np.where(np.less(ratios, GOAL), "#d55e00", "#0072b2")
        ax.scatter(ratios, [place] * len(ratios), 18, colours, alpha=0.7, lw=0, zorder=2)
    ax.axvline(1, color="black", lw=0.8)
    ax.axvline(GOAL, color="grey", lw=0.8, ls="--")
    ax.set(xscale="log", xlabel="times as fast as tuned NumPy; one dot for each input")
    ax.set_yticks(range(len(by_call)), by_call, fontsize=8)
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.grid(axis="y", color="0.93")
    figure.savefig(PLOT, dpi=90)


def main() -> None:
    rows = json.loads(Path(sys.argv[1]).read_text())
    raced = sorted((row for row in rows if row["baseline"]), key=lambda row: row["call"])
    groups = [(call, list(map(ratio, same))) for call, same in groupby(raced, lambda r: r["call"])]
    draw(dict(sorted(groups, key=lambda group: statistics.median(group[1]))))
    median = statistics.median(map(ratio, raced))
    print(f"{len(raced)} inputs have a baseline; the median ratio is {median:.1f}.")
    for title, chosen in {
        "With a target": [row for row in rows if row["target"]],
        f"Below {GOAL}": [row for row in raced if ratio(row) < GOAL and not row["target"]],
        "With no baseline": [row for row in rows if not row["baseline"]],
    }.items():
        print(f"\n{title}\n\n{HEADER}", *map(line, chosen), sep="\n")


if __name__ == "__main__":
    main()
