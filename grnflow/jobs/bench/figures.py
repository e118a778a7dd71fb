"""A benchmark's figures: mean curves for each point, and each data set's scores side by side."""

import re
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from grnflow.jobs.bench.results import Results
from grnflow.jobs.bench.scoring import SUBJECTS
from grnflow.jobs.bench.summaries import mean_curves
from grnflow.outputs.canvas import Drawing, blank, panel, save, styled, text_widths
from grnflow.outputs.figures.curves import draw_curves
from grnflow.outputs.palette import SERIES

_COLUMNS, _HEIGHT, _MARGIN, _LINE = 3, 110, 46, 11


def write_figures(results: Results, folder: Path) -> None:
    taken: set[str] = set()
    for title, figure in _figures(results):
        name = re.sub(r"[^\w-]+", "_", title)[:150]
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        save([Drawing(name, figure)], folder)


def _figures(results: Results) -> Iterator[tuple[str, Figure]]:
    points = results.grid.points
    for dataset in results.grid.benchmark.datasets:
        places = [n for n, point in enumerate(points) if point.dataset.name == dataset.name]
        if results.shown(places):
            yield f"scores {dataset.name}", _draw_scores(results, places)
    for (place, point), subject in product(enumerate(points), SUBJECTS):
        if series := dict(_mean_sections(results, place, subject)):
            yield f"curves {point.label} {subject}", draw_curves(series)


def _mean_sections(results: Results, point: int, subject: str) -> Iterator[tuple[str, Any]]:
    """Each engine's means, in the shape of one section of an evaluation."""
    for entry in results.grid.entries(point):
        curves = mean_curves(results.groups[point, entry])
        if (subject, "roc") not in curves:
            continue
        auroc, precision, chance = (
            results.summary(point, entry, SUBJECTS[subject] + name).get("mean", np.nan)
            for name in ("auroc", "average_precision", "chance_average_precision")
        )
        fpr, tpr = curves[subject, "roc"]
        recall, precisions = curves[subject, "precision_recall"]
        cutoffs, f1 = curves[subject, "f1"]
        section = {"auroc": auroc, "average_precision": precision}
        section["chance"] = {"average_precision": chance}
        section["curves"] = {
            "roc": {"fpr": np.append(0, fpr), "tpr": np.append(0, tpr)},
            "precision_recall": {"recall": recall, "precision": precisions},
            "by_cutoff": {"cutoff": cutoffs, "f1": f1},
        }
        yield results.label(entry), section


@styled()
def _draw_scores(results: Results, places: list[int]) -> Figure:
    """A panel for each score: the engines' means and 95% intervals along the sweep."""
    scores, entries = results.shown(places), results.grid.entries(places[0])
    swept = [results.grid.points[place].values for place in places]
    ticks = [", ".join(values.values()) for values in swept]
    width = min(600, max(128, len(places) * (float(text_widths(ticks, 8).max()) + 6)))
    rows, base = -(-len(scores) // _COLUMNS), _LINE * len(entries) + 8
    pitch_x, pitch_y = width + _MARGIN, _HEIGHT + _MARGIN + 6
    figure = blank(_COLUMNS * pitch_x + 8, base + rows * pitch_y)
    offsets = (np.arange(len(entries)) - (len(entries) - 1) / 2) * 0.5 / len(entries)
    for number, score in enumerate(scores):
        row, column = divmod(number, _COLUMNS)
        left, bottom = 40 + column * pitch_x, base + 30 + (rows - 1 - row) * pitch_y
        axes = panel(figure, left, bottom, width, _HEIGHT, (", ".join(swept[0]), ""))
        looks = cycle(product(("o-", "s--", "^:"), SERIES))
        for entry, offset, (line, colour) in zip(entries, offsets, looks, strict=False):
            summaries = [results.summary(place, entry, score) for place in places]
            mean, low, high = pd.DataFrame(
                summaries, columns=["mean", "ci_low", "ci_high"]
            ).T.values
            x = np.arange(len(places)) + offset
            look = line if len(swept[0]) == 1 else line[0]  # only one key gives the points an order
            axes.plot(x, mean, look, color=colour, markersize=3, linewidth=1)
            axes.vlines(x, low, high, color=colour, linewidth=0.8)
        axes.set_xticks(range(len(places)), ticks)
        axes.set(title=score.replace("_", " "), xlim=(-0.5, len(places) - 0.5), ylim=(0, None))
    labels = [results.label(entry) for entry in entries]
    figure.legend(list(figure.axes[0].lines), labels, loc="lower left", labelspacing=0.35)
    return figure
