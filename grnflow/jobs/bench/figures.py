"""A benchmark's figures: mean curves for each point, and each data set's scores side by side."""

import re
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnflow.jobs.bench.results import Results
from grnflow.jobs.bench.scoring import SUBJECTS
from grnflow.jobs.bench.summaries import mean_curves
from grnflow.outputs.canvas import Drawing
from grnflow.outputs.canvas.figure import MARKERS, Figure, text_widths
from grnflow.outputs.canvas.panel import KEY_LINE, LOOKS, Axis, Panel, draw_key
from grnflow.outputs.figures.curves import draw_curves
from grnflow.outputs.palette import SERIES
from grnflow.stats.arrays import Floats

_COLUMNS, _HEIGHT, _MARGIN = 3, 110, 46


def write_figures(results: Results, folder: Path) -> None:
    taken: set[str] = set()
    for title, figure in _figures(results):
        name = re.sub(r"[^\w-]+", "_", title)[:150]
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        Drawing(name, figure).save(folder)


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


def _draw_scores(results: Results, places: list[int]) -> Figure:
    """A panel for each score: the engines' means and 95% intervals along the sweep."""
    scores, entries = results.shown(places), results.grid.entries(places[0])
    swept = [results.grid.points[place].values for place in places]
    ticks = [", ".join(values.values()) for values in swept]
    width = min(600, max(128, len(places) * (float(text_widths(ticks, 8).max()) + 6)))
    rows, pitch_x, pitch_y = -(-len(scores) // _COLUMNS), width + _MARGIN, _HEIGHT + _MARGIN + 6
    figure = Figure(0, 0, _COLUMNS * pitch_x + 8, rows * pitch_y + KEY_LINE * len(entries) + 8)
    offsets = (np.arange(len(entries)) - (len(entries) - 1) / 2) * 0.5 / len(entries)
    across = Axis(", ".join(swept[0]), -0.5, len(places) - 0.5, dict(enumerate(ticks)))
    looks = [look for look, _ in zip(cycle(LOOKS), entries, strict=False)]
    for number, score in enumerate(scores):
        row, column = divmod(number, _COLUMNS)
        summaries = np.array([_along(results, places, entry, score) for entry in entries])
        up = Axis.linear("", 0, np.nanmax(summaries, initial=0))
        panel = Panel(40 + column * pitch_x, 22 + row * pitch_y, width, _HEIGHT, across, up)
        panel.frame(figure, score.replace("_", " "))
        for at, (values, offset, look) in enumerate(zip(summaries, offsets, looks, strict=True)):
            mean, low, high = (panel.at(np.arange(len(places)) + offset, y) for y in values)
            if len(swept[0]) == 1:  # only one key gives the points an order
                figure.draw([mean], **look)
            figure.draw(np.stack((low, high), axis=1), look["stroke"], 0.8)
            figure.dots(mean, 3.4, MARKERS[at // len(SERIES) % len(MARKERS)], fill=look["stroke"])
    draw_key(figure, list(zip(map(results.label, entries), looks, strict=True)))
    return figure


def _along(results: Results, places: list[int], entry: Any, score: str) -> Floats:
    """An engine's mean, and the two ends of its interval, at each point."""
    summaries = [results.summary(place, entry, score) for place in places]
    return pd.DataFrame(summaries, columns=["mean", "ci_low", "ci_high"]).to_numpy(float).T
