"""How an engine chose each layer's size."""

import numpy as np

from grnflow.core.network import Tuning
from grnflow.outputs.canvas.figure import Figure
from grnflow.outputs.canvas.panel import Axis, Panel
from grnflow.outputs.palette import BLUE, VERMILION

_COLUMNS, _ACROSS, _DOWN = 3, 176, 170


def draw_tuning(tuning: Tuning) -> Figure:
    """A panel for each layer: the score against the size, with the chosen one marked."""
    layers = list(tuning.points.groupby("layer"))
    rows = -(-len(layers) // _COLUMNS)
    figure = Figure(0, 0, min(len(layers), _COLUMNS) * _ACROSS + 14, max(rows, 1) * _DOWN)
    for place, (layer, curve) in enumerate(layers):
        row, column = divmod(place, _COLUMNS)
        curve = curve.sort_values("size", kind="stable")
        sizes, mean, error = curve["size"], curve["score"], curve["error"].fillna(0)
        low, high = np.nan_to_num([(mean - error).min(), (mean + error).max()])
        across = Axis.log(tuning.labels[0], max(sizes.min(), 1) / 1.25, max(sizes.max(), 2) * 1.25)
        up = Axis.linear(tuning.labels[1], low, high, 3)
        panel = Panel(44 + column * _ACROSS, 22 + row * _DOWN, 130, 114, across, up)
        chosen = curve[curve["chosen"]]
        kept = "".join(f": {size:g} kept" for size in chosen["size"][:1])
        panel.frame(figure, f"Layer {layer}{kept}")
        band = np.vstack((panel.at(sizes, mean - error), panel.at(sizes, mean + error)[::-1]))
        figure.draw([band], fill=BLUE, opacity=0.18)
        figure.draw([panel.at(sizes, mean)], BLUE, 1)
        figure.dots(panel.at(sizes, mean), 2.2, fill=BLUE)
        figure.dots(panel.at(chosen["size"], chosen["score"]), 5.5, fill=VERMILION)
    return figure
