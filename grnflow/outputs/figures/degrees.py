"""The degree distribution, with its power-law fit."""

from grnflow.outputs.canvas.figure import Figure
from grnflow.outputs.canvas.panel import Axis, Panel, draw_key
from grnflow.outputs.figures.power_law import PowerLaw, at_least
from grnflow.outputs.palette import BLUE, VERMILION
from grnflow.stats.arrays import Indices


def draw_degrees(degrees: Indices, fit: PowerLaw | None) -> Figure:
    """The share of genes with at least each number of edges, on logarithmic axes."""
    figure, (distinct, shares) = Figure(0, 0, 250, 198), at_least(degrees)
    across = Axis.log("Edges of a gene, k", max(distinct[0] / 2.5, 0.85), distinct[-1] * 2.1)
    panel = Panel(
        46, 22, 188, 126, across, Axis.log("Share with k or more", shares[-1] / 2.1, 1.25)
    )
    panel.frame(figure, "Degree distribution")
    figure.dots(panel.at(distinct, shares), 3.2, fill=BLUE)
    if fit:
        tail = distinct >= fit.start
        fitted = shares[tail][0] * fit.at_least(distinct[tail])
        figure.draw([panel.at(distinct[tail], fitted)[fitted >= panel.y.low]], VERMILION, 1.1)
        label = f"Power law from k = {fit.start:,}: exponent {fit.exponent:.2f}"
        draw_key(figure, [(label, {"stroke": VERMILION, "width": 1.1})])
    return figure
