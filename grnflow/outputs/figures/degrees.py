"""The degree distribution, with its power-law fit."""

from matplotlib.figure import Figure

from grnflow.outputs.canvas import blank, log_ticks, panel
from grnflow.outputs.figures.power_law import PowerLaw, at_least
from grnflow.outputs.palette import BLUE, VERMILION
from grnflow.stats.arrays import Indices


def draw_degrees(degrees: Indices, fit: PowerLaw | None) -> Figure:
    """The share of genes with at least each number of edges, on logarithmic axes."""
    figure = blank(250, 208)
    axes = panel(figure, 46, 60, 188, 126, ("Edges of a gene, k", "Share with k or more"))
    distinct, shares = at_least(degrees)
    axes.plot(distinct, shares, "o", color=BLUE, markersize=3.2, mew=0, label="Observed")
    if fit:
        tail = distinct >= fit.start
        fitted = shares[tail][0] * fit.at_least(distinct[tail])
        label = f"Power law from k = {fit.start:,}: exponent {fit.exponent:.2f}"
        axes.plot(distinct[tail], fitted, color=VERMILION, linewidth=1.1, label=label)
    log_ticks(axes.xaxis, max(distinct[0] / 2.5, 0.85), distinct[-1] * 2.1)
    log_ticks(axes.yaxis, shares[-1] / 2.1, 1.25)
    axes.set_title("Degree distribution")
    if fit:
        figure.legend(loc="lower left", labelspacing=0.35, borderaxespad=0.6)
    return figure
