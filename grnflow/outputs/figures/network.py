"""The network: stacked layers, or genes placed freely."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.path import Path

from grnflow.outputs.canvas import sheet, text_widths
from grnflow.outputs.diagram import LABEL_SIZE, Diagram
from grnflow.outputs.diagram.layers import Band
from grnflow.outputs.diagram.marks import (
    NODE_HEIGHT,
    EdgeMark,
    NodeMark,
    edge_marks,
    key,
    node_marks,
)
from grnflow.outputs.palette import BAND, INK, MUTED, SIGNS
from grnflow.stats.arrays import Floats

_MARGIN, _LEAST_WIDTH, _KEY_LINE, _GUTTER = 14, 400, 18, 44
_ARROW = np.array([0, -5.5 + 2.2j, -5.5 - 2.2j])
_BAR = np.array([3.2j, -1.3 + 3.2j, -1.3 - 3.2j, -3.2j])


def draw_network(diagram: Diagram) -> Figure:
    """The diagram, with its key below."""
    centres, entries = diagram.nodes[["x", "y"]].to_numpy(), key(diagram, diagram.edges)
    left, top, right, bottom = _bounds(diagram)
    places = _flow([text for _, text in entries], right - left - 2 * _MARGIN)
    places += (left + _MARGIN, bottom)
    foot = places[-1, 1] + _KEY_LINE * bool(diagram.omission)
    figure, axes = sheet(left, top, right, foot + _MARGIN)
    for band in diagram.bands:
        _draw_band(axes, band, left, right)
    _draw_edges(axes, edge_marks(diagram), _courses(diagram), diagram.opacity)
    _draw_nodes(axes, node_marks(diagram), centres)
    for label, (x, y) in zip(diagram.nodes["label"], centres, strict=True):
        axes.text(x, y + 0.35 * LABEL_SIZE, label, size=LABEL_SIZE, ha="center", zorder=4)
    _draw_key(axes, entries, places)
    axes.text(left + _MARGIN, foot + 3, diagram.omission, color=MUTED)
    return figure


def draw_no_network(reason: str) -> Figure:
    """What stands in for a network without edges."""
    text = fill(reason, 95)
    figure, axes = sheet(0, 0, _LEAST_WIDTH, 56 + 11.5 * text.count("\n"))
    axes.text(_MARGIN, 24, "The network has no edges", size=11, weight="bold")
    axes.text(_MARGIN, 34, text, color=MUTED, va="top", linespacing=1.4)
    return figure


def _bounds(diagram: Diagram) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the genes, with margins and room for the layers' names."""
    x, y, width = diagram.nodes["x"], diagram.nodes["y"], diagram.nodes["width"]
    left = (x - width / 2).min() - _MARGIN - _GUTTER * bool(diagram.bands)
    right = (x + width / 2).max() + _MARGIN
    slack = max(_LEAST_WIDTH - (right - left), 0) / 2
    return left - slack, y.min() - 1.7 * _MARGIN, right + slack, y.max() + 2.6 * _MARGIN


def _draw_band(axes: Axes, band: Band, left: float, right: float) -> None:
    width, height = right - left - 12, band.bottom - band.top
    axes.add_artist(Rectangle((left + 6, band.top), width, height, facecolor=BAND, zorder=0))
    middle = band.top + height / 2
    axes.text(left + _MARGIN, middle, band.name, color=MUTED, weight="bold", va="center")


def _courses(diagram: Diagram) -> Floats:
    """Each edge's points, from the centre of its source to the border of its target."""
    centres = diagram.nodes[["x", "y"]].to_numpy()[diagram.ends]
    points = np.concatenate((centres[:, :1], diagram.bends, centres[:, 1:]), axis=1)
    widths = diagram.nodes["width"].to_numpy()[diagram.ends[:, 1]]
    box = np.column_stack((widths, np.full(len(widths), NODE_HEIGHT))) / 2 + 1.3
    back = points[:, -2] - points[:, -1]
    share = 1 / np.abs(back / box).max(axis=1) * diagram.edges["directed"].to_numpy()
    points[:, -1] += back * share[:, None]
    return points


def _splines(courses: Floats) -> list[Path]:
    """Straight lines, or the quadratic splines that Cytoscape.js draws through such points."""
    if courses.shape[1] == 2:
        return [Path(points) for points in courses]
    vertices = courses.repeat(2, axis=1)[:, 1:-2]
    vertices[:, 2:-1:2] = (courses[:, 1:-2] + courses[:, 2:-1]) / 2
    vertices[:, -1] = courses[:, -1]
    codes = np.array([Path.MOVETO] + [Path.CURVE3] * (vertices.shape[1] - 1))
    return [Path(points, codes) for points in vertices]


def _draw_edges(axes: Axes, marks: Sequence[EdgeMark], courses: Floats, opacity: float) -> None:
    signs, directed, dashed, strokes = map(np.array, zip(*marks, strict=True))
    tips, before = courses[:, -1] @ (1, 1j), courses[:, -2] @ (1, 1j)
    headings = (tips - before) / np.abs(tips - before)
    for sign in np.unique(signs[directed]):
        headed = (signs == sign) & directed
        heads = tips[headed, None] + headings[headed, None] * (_BAR if sign < 0 else _ARROW)
        corners = np.dstack((heads.real, heads.imag))
        courses[headed, -1] = corners[:, 1:3].mean(axis=1)
        distinct = list(np.unique(corners, axis=0))
        axes.add_collection(PolyCollection(distinct, fc=SIGNS[sign], lw=0, zorder=2), autolim=False)
    lines = PathCollection(_splines(courses), facecolors="none", linewidths=strokes, zorder=1)
    lines.set_edgecolor([to_rgba(SIGNS[sign], opacity) for sign in signs])
    lines.set_linestyle([(0, (4, 2.5)) if broken else "solid" for broken in dashed])
    axes.add_collection(lines, autolim=False)


def _draw_nodes(axes: Axes, marks: Sequence[NodeMark], centres: Floats) -> None:
    shapes = [mark.outline + centre for mark, centre in zip(marks, centres, strict=True)]
    colours, widths = zip(*(mark.ring for mark in marks), strict=True)
    for shape, mark in zip(shapes, marks, strict=True):
        if mark.start:
            axes.add_artist(Polygon(shape, ec=INK, lw=mark.ring[1] + 2.6, zorder=2.5, snap=False))
    shades = [mark.shade for mark in marks]
    drawn = PolyCollection(shapes, fc=shades, ec=colours, lw=widths, zorder=3, snap=False)
    axes.add_collection(drawn, autolim=False)


def _flow(texts: Sequence[str], room: float) -> Floats:
    """Where each entry of the key starts, when they are set like words."""
    places, x, y = [], 0.0, 0.0
    for width in text_widths(texts, LABEL_SIZE) + 27:
        if x + width > room:
            x, y = 0, y + _KEY_LINE
        places.append((x, y))
        x += width + 14
    return np.array(places)


def _draw_key(axes: Axes, entries: list[tuple[NodeMark | EdgeMark, str]], places: Floats) -> None:
    for (mark, text), (x, y) in zip(entries, places, strict=True):
        if isinstance(mark, NodeMark):
            _draw_nodes(axes, [mark], np.array([(x + mark.width / 2, y)]))
        else:
            _draw_edges(axes, [mark], np.array([[(x, y), (x + 22, y)]]), opacity=1)
        axes.text(x + 27, y + 3, text, color=MUTED)
