"""The marks that stand for genes and edges, and the key to them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnflow.outputs.diagram import Diagram
from grnflow.outputs.palette import DEGREE_SHADES, KNOWN, MUTED
from grnflow.stats.arrays import Floats

NODE_HEIGHT = 15
ROLES = {"source": "candidate regulator", "target": "target", "both": "regulator or target"}
_RELATIONS = {
    (1, True): "activation",
    (-1, True): "repression",
    (0, True): "non-monotone effect",
    (1, False): "positive, undirected",
    (-1, False): "negative, undirected",
    (0, False): "non-monotone, undirected",
}


class NodeMark(NamedTuple):
    """A gene: shaped by its role, shaded by its degree, ringed if known and outlined if a start."""

    role: str
    width: float = 22
    shade: str = DEGREE_SHADES[0]
    known: bool = False
    start: bool = False

    @property
    def outline(self) -> Floats:
        """The corners of its shape around (0, 0): rounded, square or pointed at the sides."""
        radius = NODE_HEIGHT / 2
        turn = np.linspace(-np.pi / 2, np.pi / 2, 13)
        sides = {
            "source": np.column_stack((np.cos(turn) - 1, np.sin(turn))),
            "both": np.array([(-0.65, -1), (0, 0), (-0.65, 1)]),
        }
        right = sides.get(self.role, np.array([(0, -1), (0, 1)])) * radius + (self.width / 2, 0)
        return np.vstack((right, -right))

    @property
    def ring(self) -> tuple[str, float]:
        """The colour and width of its border."""
        return (KNOWN, 2.2) if self.known else (MUTED, 0.6)


class EdgeMark(NamedTuple):
    """An edge: coloured by its sign, and with a head if it has a direction."""

    sign: int
    directed: bool
    dashed: bool
    stroke: float = 1


def node_marks(diagram: Diagram) -> list[NodeMark]:
    """The mark of each drawn gene."""
    return [NodeMark(*row) for row in diagram.nodes[list(NodeMark._fields)].itertuples(index=False)]


def edge_marks(diagram: Diagram) -> list[EdgeMark]:
    """The mark of each drawn edge. Undirected ones are dashed where there are arrows too."""
    mixed = diagram.edges["directed"].nunique() > 1
    kinds = zip(diagram.edges["sign"], diagram.edges["directed"], diagram.strokes, strict=True)
    return [EdgeMark(sign, arrow, mixed and not arrow, stroke) for sign, arrow, stroke in kinds]


def key(diagram: Diagram, edges: pd.DataFrame) -> list[tuple[NodeMark | EdgeMark, str]]:
    """Each kind of mark that the diagram's genes and these edges use, with its meaning."""
    nodes = diagram.nodes
    roles = [role for role in ROLES if role in set(nodes["role"])] or ["none"]
    entries: list[tuple[NodeMark | EdgeMark, str]] = [
        (NodeMark(role), ROLES[role]) for role in roles if role in ROLES
    ]
    if nodes["known"].any():
        entries.append((NodeMark(roles[0], known=True), "known regulator"))
    if nodes["start"].any():
        entries.append((NodeMark(roles[0], start=True), "start of a path"))
    if diagram.most_edges > nodes["degree"].min():
        hub = NodeMark(roles[0], shade=DEGREE_SHADES[-1])
        entries.append((hub, f"darker: more edges (up to {diagram.most_edges:,})"))
    kinds = edges[["sign", "directed"]].drop_duplicates().itertuples(index=False)
    mixed = edges["directed"].nunique() > 1
    used = {(sign, arrow): EdgeMark(sign, arrow, mixed and not arrow) for sign, arrow in kinds}
    entries += [(used[kind], text) for kind, text in _RELATIONS.items() if kind in used]
    weight = (
        f"in more {diagram.support} (up to {diagram.most_support})"
        if diagram.most_support > 1
        else "higher score"
    )
    return [*entries, (EdgeMark(max(used)[0], False, False, 2.2), f"thicker: {weight}")]
