"""ROC, precision-recall and F-score curves, for one ranking or several."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grnflow.outputs.canvas import blank, log_ticks, panel, styled
from grnflow.outputs.palette import MUTED, SERIES

Scores = Mapping[str, Any]
"""The `edges` or `regulators` part of an evaluation: figures, `chance` and `curves`."""

_SIDE, _PITCH, _LEFT, _LINE = 126, 176, 43, 11
_TOPS = (0.02, 0.1, 0.2, 0.4, 1)
_CHANCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.7, "linestyle": (0, (3, 3))}


@styled()
def draw_curves(series: Mapping[str, Scores]) -> Figure:
    """Three panels with a line for each labelled series. Chance is that of the first."""
    bottom = 38 + _LINE * (len(series) + 1)
    figure = blank(3 * _PITCH + 12, bottom + _SIDE + 22)
    roc = _panel(figure, 0, bottom, "ROC", "False positive rate", "True positive rate")
    recall = _panel(figure, 1, bottom, "Precision-recall", "Recall", "Precision")
    cutoff = _panel(figure, 2, bottom, "F-score", "Top-ranked kept", "F1")
    looks = cycle(product(("-", "--", ":"), SERIES))
    for scores, (dashes, colour) in zip(series.values(), looks, strict=False):
        _plot(figure.axes, scores["curves"], color=colour, linestyle=dashes, clip_on=False)
    chance = next(iter(series.values()))["chance"]["average_precision"]
    roc.plot((0, 1), (0, 1), **_CHANCE)
    recall.plot((0, 1), (chance, chance), **_CHANCE)
    for axes in roc, recall:
        axes.set(xlim=(0, 1), xticks=(0, 0.5, 1))
    for axes in roc, recall, cutoff:
        top = min(top for top in _TOPS if top >= min(axes.dataLim.y1, 1))
        axes.set(ylim=(0, top), yticks=(0, top / 2, top))
    log_ticks(cutoff.xaxis, 1, max(cutoff.dataLim.x1, 2))
    labels = [_label(label, scores) for label, scores in series.items()]
    _key(figure, roc, [*labels, f"Chance: AUROC 0.5, average precision {chance:.3g}"])
    return figure


def _panel(figure: Figure, place: int, bottom: float, title: str, x: str, y: str) -> Axes:
    axes = panel(figure, _LEFT + place * _PITCH, bottom, _SIDE, _SIDE, (x, y))
    axes.set_title(title)
    return axes


def _plot(panels: Sequence[Axes], curves: Mapping[str, Any], **look: Any) -> None:
    roc, steps, by_cutoff = curves["roc"], curves["precision_recall"], curves["by_cutoff"]
    recall, precision = [0, *steps["recall"]], [*steps["precision"][:1], *steps["precision"]]
    panels[0].plot(roc["fpr"], roc["tpr"], **look)
    panels[1].plot(recall, precision, drawstyle="steps-pre", **look)
    panels[2].plot(by_cutoff["cutoff"], by_cutoff["f1"], **look)


def _label(name: str, scores: Scores) -> str:
    auroc, precision = scores["auroc"], scores["average_precision"]
    return f"{name}: AUROC {auroc:.3f}, average precision {precision:.3g}"


def _key(figure: Figure, axes: Axes, labels: Sequence[str]) -> None:
    figure.legend(list(axes.lines), labels, loc="lower left", labelspacing=0.35, borderaxespad=0.6)
