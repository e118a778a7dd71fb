"""ROC, precision-recall and F-score curves, for one ranking or several."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from grnflow.outputs.canvas.figure import Figure
from grnflow.outputs.canvas.panel import KEY_LINE, LOOKS, Axis, Panel, draw_key
from grnflow.outputs.palette import MUTED

Scores = Mapping[str, Any]
"""The `edges` or `regulators` part of an evaluation: figures, `chance` and `curves`."""

_SIDE, _PITCH, _LEFT, _TOP = 126, 176, 43, 22
_TOPS = (0.02, 0.1, 0.2, 0.4, 1)
_CHANCE: dict[str, Any] = {"stroke": MUTED, "width": 0.7, "dash": (2, 2)}
_TITLES = (
    ("ROC", "False positive rate", "True positive rate"),
    ("Precision-recall", "Recall", "Precision"),
    ("F-score", "Top-ranked kept", "F1"),
)


def draw_curves(series: Mapping[str, Scores]) -> Figure:
    """Three panels with a line for each labelled series. Chance is that of the first."""
    figure = Figure(0, 0, 3 * _PITCH + 12, _TOP + _SIDE + 38 + KEY_LINE * (len(series) + 1))
    chance = next(iter(series.values()))["chance"]["average_precision"]
    by_chance = [((0, 1), (0, 1)), ((0, 1), (chance, chance)), ((), ())]
    looks = [look for look, _ in zip(cycle(LOOKS), series, strict=False)]
    panels = zip(*(_lines(scores["curves"]) for scores in series.values()), by_chance, strict=True)
    for place, ((title, across, up), lines) in enumerate(zip(_TITLES, panels, strict=True)):
        x, y = (np.nanmax(np.concatenate(values), initial=0) for values in zip(*lines, strict=True))
        x_axis = Axis.log(across, 1, max(x, 2)) if place == 2 else Axis.linear(across, 0, 1, 2)
        y_axis = Axis.linear(up, 0, min(top for top in _TOPS if top >= min(y, 1)), 2)
        panel = Panel(_LEFT + place * _PITCH, _TOP, _SIDE, _SIDE, x_axis, y_axis)
        panel.frame(figure, title)
        for line, look in zip(lines, [*looks, _CHANCE], strict=True):
            figure.draw([panel.at(*line)], **look)
    labels = [_label(label, scores) for label, scores in series.items()]
    labels.append(f"Chance: AUROC 0.5, average precision {chance:.3g}")
    draw_key(figure, list(zip(labels, [*looks, _CHANCE], strict=True)))
    return figure


def _lines(curves: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    """Precision holds from the recall before, as a step."""
    roc, steps, by_cutoff = curves["roc"], curves["precision_recall"], curves["by_cutoff"]
    stairs = np.repeat([0, *steps["recall"]], 2)[1:-1], np.repeat(steps["precision"], 2)
    return [(roc["fpr"], roc["tpr"]), stairs, (by_cutoff["cutoff"], by_cutoff["f1"])]


def _label(name: str, scores: Scores) -> str:
    auroc, precision = scores["auroc"], scores["average_precision"]
    return f"{name}: AUROC {auroc:.3f}, average precision {precision:.3g}"
