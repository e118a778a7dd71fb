"""How an engine chose each layer's size."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grnflow.core.network import Tuning
from grnflow.outputs.canvas import blank, log_ticks, panel
from grnflow.outputs.palette import BLUE, VERMILION

_COLUMNS, _ACROSS, _DOWN = 3, 176, 170


def draw_tuning(tuning: Tuning) -> Figure:
    """A panel for each layer: the score against the size, with the chosen one marked."""
    layers = list(tuning.points.groupby("layer"))
    rows = -(-len(layers) // _COLUMNS)
    figure = blank(min(len(layers), _COLUMNS) * _ACROSS + 14, rows * _DOWN)
    for place, (layer, curve) in enumerate(layers):
        row, column = divmod(place, _COLUMNS)
        corner = 44 + column * _ACROSS, 34 + (rows - 1 - row) * _DOWN
        axes = panel(figure, *corner, 130, 114, tuning.labels)
        curve = curve.sort_values("size", kind="stable")
        sizes, mean, error = curve["size"], curve["score"], curve["error"]
        axes.fill_between(sizes, mean - error, mean + error, color=BLUE, alpha=0.18, linewidth=0)
        axes.plot(sizes, mean, color=BLUE, marker="o", markersize=2.2, mew=0, linewidth=1)
        chosen = curve[curve["chosen"]]
        axes.plot(chosen["size"], chosen["score"], "o", color=VERMILION, markersize=5)
        axes.set_title(
            f"Layer {layer}" + "".join(f": {size:g} kept" for size in chosen["size"][:1])
        )
        log_ticks(axes.xaxis, max(sizes.min(), 1) / 1.25, max(sizes.max(), 2) * 1.25)
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=(1, 2, 5, 10)))
    return figure
