#!/usr/bin/env python3
"""Plot predicted against measured slowdowns, a panel for each task. It needs matplotlib.

Usage: plot_errors.py POINTS.csv PICTURE.png [WORD...]

POINTS.csv is what `roofshare validate -o` writes. Tasks whose names hold one of the words are left out.
"""

import csv
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLUMNS = 4
BAND = 0.1

Row = dict[str, str]


def draw(axes: Axes, task: str, rows: list[Row], colours: dict[str, str]) -> None:
    def column(name: str, chosen: list[Row]) -> list[float]:
        return [float(row[name]) for row in chosen]

    for family in sorted({row["family"] for row in rows}):
        chosen = [row for row in rows if row["family"] == family]
        label = family.replace("$", r"\$")
        axes.scatter(
            column("measured", chosen), column("predicted", chosen), 8, colours[family], alpha=0.6, lw=0, label=label
        )
    measured, predicted = column("measured", rows), column("predicted", rows)
    low, high = min(measured + predicted) / 1.1, max(measured + predicted) * 1.1
    axes.fill_between(
        [low, high], [low * (1 - BAND), high * (1 - BAND)], [low * (1 + BAND), high * (1 + BAND)], color="0.9", zorder=0
    )
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high), xlabel="measured", ylabel="predicted")
    ticks = [tick for tick in (0.5, 1, 2, 3, 5, 10, 20, 50) if low <= tick <= high]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    error = statistics.fmean(abs(ours / theirs - 1) for ours, theirs in zip(predicted, measured, strict=True))
    axes.set_title(f"{task}: {error:.1%}", fontsize=10, parse_math=False)
    axes.legend(fontsize=7, frameon=False, loc="upper left")


def main(points: str, picture: str, *left_out: str) -> None:
    tasks: dict[str, list[Row]] = defaultdict(list)
    with Path(points).open(newline="") as file:
        for row in csv.DictReader(file):
            if not any(word in row["task"] for word in left_out):
                tasks[row["task"]].append(row)
    families = sorted({row["family"] for rows in tasks.values() for row in rows})
    colours = {family: f"C{place}" for place, family in enumerate(families)}
    columns = min(COLUMNS, len(tasks))
    lines = math.ceil(len(tasks) / columns)
    figure = Figure(figsize=(3.3 * columns, 3.3 * lines), layout="constrained")
    for place, (task, rows) in enumerate(tasks.items(), 1):
        draw(figure.add_subplot(lines, columns, place), task, rows, colours)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
