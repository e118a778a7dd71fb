"""What is drawn of a network, and where: worked out once, for both the page and the figure."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.outputs.canvas import text_widths
from grnflow.outputs.diagram.free import spread
from grnflow.outputs.diagram.layers import Band, route, stack
from grnflow.outputs.diagram.strongest import drawn_edges
from grnflow.outputs.once import once_per_result
from grnflow.outputs.palette import DEGREE_SHADES
from grnflow.result import Result
from grnflow.stats.arrays import Floats, Indices

LABEL_SIZE = 8
_LONGEST_LABEL = 22


@dataclass(frozen=True)
class Diagram:
    """The drawn part of a network. Lengths are in points, and y grows downwards."""

    nodes: pd.DataFrame
    """Rows of `Result.nodes` with `label degree shade known start x y width`."""
    edges: pd.DataFrame
    """Rows of `Result.edges`, indexed by their places in it."""
    ends: Indices
    """Shape (edges, 2): the rows of `nodes` that each edge joins."""
    bends: Floats
    """Shape (edges, points, 2): the control points of each edge's quadratic spline, if any."""
    bands: list[Band]
    """The layers, if they are stacked."""
    omission: str
    """A sentence on what is left out, if anything is."""
    support: str
    """The column that sets the edges' widths, if not their score."""
    most_edges: int
    """Of any gene in the whole network. That one has the darkest shade."""

    @property
    def most_support(self) -> int:
        return int(self.edges[self.support].max()) if self.support and len(self.edges) else 0

    @property
    def strokes(self) -> Floats:
        """The width of each edge: by its support, or by its score within its layer."""
        if self.most_support > 1:
            weight = 1.5 * (self.edges[self.support] - 1) / (self.most_support - 1) + 0.1
        else:
            weight = self.edges.groupby("layer")["score"].rank(pct=True).fillna(0) ** 2
        return (0.6 + 0.9 * weight.to_numpy()) * np.sqrt(self.opacity)

    @property
    def opacity(self) -> float:
        """Edges fade as they crowd."""
        return float(np.interp(len(self.edges), (40, 200, 900), (0.95, 0.7, 0.5)))


@once_per_result
def diagram_of(result: Result) -> Diagram:
    """Choose the genes and edges to draw, and place them."""
    layered = result.recipe.engine.layered
    layers = dict(zip(result.nodes["gene"], result.nodes["layer"], strict=True))
    edges = drawn_edges(result.edges, layers if layered else None)
    nodes = _nodes(result, edges)
    rows = pd.Index(nodes["gene"]).get_indexer
    ends = np.column_stack((rows(edges["source"]), rows(edges["target"])))
    centres, bends, bands = _place(nodes, edges, ends, layered)
    omission = ""
    if len(edges) < len(result.edges):
        omission = (
            f"Only the strongest part is drawn: {len(edges):,} of {len(result.edges):,} edges, "
            f"joining {len(nodes):,} of {len(result.degrees):,} genes."
        )
    nodes = nodes.assign(x=centres[:, 0], y=centres[:, 1])
    most = max(result.degrees, default=0)
    return Diagram(nodes, edges, ends, bends, bands, omission, result.network.support, most)


def shades(result: Result, genes: Iterable[str]) -> list[str]:
    """By their number of edges, on one scale for the whole network."""
    roots = np.sqrt(result.degrees)
    strength = ((roots - roots.min()) / (roots.max() - roots.min() or 1)).reindex(genes).fillna(0)
    return [DEGREE_SHADES[round(share * (len(DEGREE_SHADES) - 1))] for share in strength]


def shorten(name: str) -> str:
    """A name on one line, cut in the middle if it is too long for a label."""
    name, half = "".join(c if c.isprintable() else " " for c in name), _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}"


def _place(
    nodes: pd.DataFrame, edges: pd.DataFrame, ends: Indices, layered: bool
) -> tuple[Floats, Floats, list[Band]]:
    widths, layers = nodes["width"].to_numpy(), nodes["layer"].to_numpy()
    straight = np.empty((len(edges), 0, 2))
    if edges.empty:
        return np.empty((0, 2)), straight, []
    if not layered:
        return spread(widths, ends), straight, []
    centres, bands = stack(layers, widths, ends)
    return centres, route(centres, layers, bands, ends, edges["sign"].to_numpy()), bands


def _nodes(result: Result, edges: pd.DataFrame) -> pd.DataFrame:
    nodes = result.nodes[result.nodes["gene"].isin({*edges["source"], *edges["target"]})]
    labels = [shorten(result.label(gene)) for gene in nodes["gene"]]
    return nodes.reset_index(drop=True).assign(
        label=labels,
        degree=result.degrees.reindex(nodes["gene"]).to_numpy(),
        shade=shades(result, nodes["gene"]),
        known=lambda nodes: nodes["gene"].isin(result.known_regulators),
        start=lambda nodes: nodes["gene"].isin(result.network.starts),
        width=np.maximum(text_widths(labels, LABEL_SIZE) + 13, 26),
    )
