"""The samples on their first two principal components."""

from typing import Any

import numpy as np
import pandas as pd

from grnflow.outputs.canvas.figure import MARKERS, Figure, text_widths
from grnflow.outputs.diagram import shorten
from grnflow.outputs.groups import Groups
from grnflow.outputs.palette import FAINT, INK, MUTED, SERIES

_SIDE, _ROW, _SIZE, _NAMED = 190, 10, 7, 10


def draw_samples(components: pd.DataFrame, groups: Groups) -> Figure:
    """Marked by their groups. Both axes have one scale."""
    points = components[["pc1", "pc2"]].to_numpy()
    centre, span = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max() or 1
    places = _SIDE / 2 + (points - centre) * (1, -1) * (_SIDE - 20) / span
    names, group = list(map(shorten, groups.names)), groups.of(components["label"])
    key_width = text_widths(names, _SIZE).max() + 22 if names else 0
    figure = Figure(-24, -10, _SIDE + key_width + 10, max(_SIDE + 24, _ROW * len(names) + 6))
    figure.draw([[(0, 0), (0, _SIDE), (_SIDE, _SIDE)]], MUTED)
    size = np.clip(40 / np.sqrt(len(places)), 1.5, 5)
    figure.dots(places[group < 0], size, fill=FAINT if names else MUTED)
    for place, name in enumerate(names):
        marker, colour = divmod(place, len(SERIES))
        look: dict[str, Any] = {"marker": MARKERS[marker], "fill": SERIES[colour]}
        figure.dots(places[group == place], size, **look)
        figure.dots((_SIDE + 12, (place + 0.5) * _ROW), 5, **look)
        figure.write(_SIDE + 19, (place + 0.5) * _ROW + 2.5, name, _SIZE)
    for row in np.flatnonzero(components["doubt"] != "")[:_NAMED]:
        (x, y), name = places[row], shorten(components["sample"].iloc[row])
        figure.dots((x, y), 9.5, fill="none", stroke=INK)
        shift, anchor = (7, "start") if x < _SIDE / 2 else (-7, "end")
        figure.write(x + shift, y + 2.5, name, _SIZE, anchor=anchor)
    first, second = np.square(points).sum(axis=0)
    figure.write(_SIDE / 2, _SIDE + 14, f"PC1 ({first:.0%} of the variance)", anchor="middle")
    figure.write(-8, _SIDE / 2, f"PC2 ({second:.0%})", anchor="middle", turned=True)
    return figure
