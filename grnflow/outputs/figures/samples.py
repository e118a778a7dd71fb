"""The samples on their first two principal components."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from grnflow.outputs.canvas import sheet, text_widths
from grnflow.outputs.diagram import shorten
from grnflow.outputs.groups import Groups
from grnflow.outputs.palette import FAINT, MUTED, SERIES

_SIDE, _ROW, _SIZE, _NAMED = 190, 10, 7, 10
_MARKERS = "os^"


def draw_samples(components: pd.DataFrame, groups: Groups) -> Figure:
    """Marked by their groups. Both axes have one scale."""
    points = components[["pc1", "pc2"]].to_numpy()
    centre, span = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max() or 1
    x, y = (_SIDE / 2 + (points - centre) * (1, -1) * (_SIDE - 20) / span).T
    labels, keyed = components["label"], groups.names
    names = [shorten(label) for label in keyed]
    key_width = text_widths(names, _SIZE).max() + 22 if names else 0
    figure, axes = sheet(-24, -10, _SIDE + key_width + 10, _SIDE + 28)
    axes.plot([0, 0, _SIDE], [0, _SIDE, _SIDE], color=MUTED, lw=0.6)
    style: dict[str, Any] = {"ms": np.clip(40 / np.sqrt(len(x)), 1.5, 5), "mew": 0, "ls": ""}
    rest = ~labels.isin(keyed).to_numpy()
    axes.plot(x[rest], y[rest], marker="o", color=FAINT if keyed else MUTED, **style)
    for place, (label, name) in enumerate(zip(keyed, names, strict=True)):
        own, top = (labels == label).to_numpy(), (place + 0.5) * _ROW
        mark: dict[str, Any] = style | {
            "marker": _MARKERS[place // len(SERIES)],
            "color": SERIES[place % len(SERIES)],
        }
        axes.plot(x[own], y[own], **mark)
        axes.plot(_SIDE + 12, top, **mark)[0].set_markersize(5)
        axes.text(_SIDE + 19, top + 2.5, name, size=_SIZE)
    doubtful = np.flatnonzero(components["doubt"] != "")
    axes.plot(x[doubtful], y[doubtful], "o", ms=9, mfc="none", mec="black", mew=0.6)
    for row in doubtful[:_NAMED]:
        name, side = shorten(components["sample"].iloc[row]), 1 if x[row] < _SIDE / 2 else -1
        align = "left" if side > 0 else "right"
        axes.text(x[row] + 7 * side, y[row] + 2.5, name, size=_SIZE, ha=align)
    first, second = np.square(points).sum(axis=0)
    axes.text(_SIDE / 2, _SIDE + 14, f"PC1 ({first:.0%} of the variance)", ha="center")
    axes.text(-10, _SIDE / 2, f"PC2 ({second:.0%})", ha="center", va="center", rotation=90)
    return figure
