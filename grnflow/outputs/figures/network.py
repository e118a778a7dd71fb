"""The network: stacked layers, or genes placed freely."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np

from grnflow.outputs.canvas.figure import Figure, text_widths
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
_SPLINE = np.linspace(0, 1, 9)[1:, None]


def draw_network(diagram: Diagram) -> Figure:
    """The diagram, with its key below."""
    centres, entries = diagram.nodes[["x", "y"]].to_numpy(), key(diagram)
    left, top, right, bottom = _bounds(diagram)
    places = _flow([text for _, text in entries], right - left - 2 * _MARGIN)
    places += (left + _MARGIN, bottom)
    foot = places[-1, 1] + _KEY_LINE * bool(diagram.omission)
    figure = Figure(left, top, right, foot + _MARGIN)
    for band in diagram.bands:
        _draw_band(figure, band, left, right)
    _draw_edges(figure, edge_marks(diagram), _courses(diagram), diagram.opacity)
    _draw_nodes(figure, node_marks(diagram), centres)
    for label, (x, y) in zip(diagram.nodes["label"], centres, strict=True):
        figure.write(x, y + 0.35 * LABEL_SIZE, label, LABEL_SIZE, anchor="middle")
    _draw_key(figure, entries, places)
    figure.write(left + _MARGIN, foot + 3, diagram.omission, colour=MUTED)
    return figure


def draw_no_network(reason: str) -> Figure:
    """What stands in for a network without edges."""
    lines = wrap(reason, 95)
    figure = Figure(0, 0, _LEAST_WIDTH, 45 + 11.5 * len(lines))
    figure.write(_MARGIN, 24, "The network has no edges", 11, bold=True)
    for place, line in enumerate(lines):
        figure.write(_MARGIN, 41 + 11.5 * place, line, colour=MUTED)
    return figure


def _bounds(diagram: Diagram) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of the genes, with margins and room for the layers' names."""
    x, y, width = diagram.nodes["x"], diagram.nodes["y"], diagram.nodes["width"]
    left = (x - width / 2).min() - _MARGIN - _GUTTER * bool(diagram.bands)
    right = (x + width / 2).max() + _MARGIN
    slack = max(_LEAST_WIDTH - (right - left), 0) / 2
    return left - slack, y.min() - 1.7 * _MARGIN, right + slack, y.max() + 2.6 * _MARGIN


def _draw_band(figure: Figure, band: Band, left: float, right: float) -> None:
    width, height = right - left - 12, band.bottom - band.top
    figure.box(left + 6, band.top, width, height, BAND)
    figure.write(left + _MARGIN, band.top + height / 2 + 3, band.name, colour=MUTED, bold=True)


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


def _splines(courses: Floats) -> Floats:
    """Straight lines, or points on the quadratic splines that Cytoscape.js draws."""
    if courses.shape[1] == 2:
        return courses
    bends = courses[:, 1:-1]
    joints = np.hstack((courses[:, :1], (bends[:, :-1] + bends[:, 1:]) / 2, courses[:, -1:]))
    first, bend, last = (points[:, :, None] for points in (joints[:, :-1], bends, joints[:, 1:]))
    curves = bend + (1 - _SPLINE) ** 2 * (first - bend) + _SPLINE**2 * (last - bend)
    return np.hstack((courses[:, :1], curves.reshape(len(courses), -1, 2)))


def _draw_edges(figure: Figure, marks: Sequence[EdgeMark], courses: Floats, opacity: float) -> None:
    signs, directed, _, _ = map(np.array, zip(*marks, strict=True))
    tips, before = courses[:, -1] @ (1, 1j), courses[:, -2] @ (1, 1j)
    headings, heads = (tips - before) / np.abs(tips - before), {}
    for sign in np.unique(signs[directed]):
        headed = (signs == sign) & directed
        corners = tips[headed, None] + headings[headed, None] * (_BAR if sign < 0 else _ARROW)
        heads[sign] = np.dstack((corners.real, corners.imag))
        courses[headed, -1] = heads[sign][:, 1:3].mean(axis=1)
    for mark, line in zip(marks, _splines(courses), strict=True):
        dash = (4, 2.5) if mark.dashed else None
        figure.draw([line], SIGNS[mark.sign], mark.stroke, dash=dash, opacity=opacity)
    for sign, corners in heads.items():
        figure.draw(np.unique(corners, axis=0), fill=SIGNS[sign])


def _draw_nodes(figure: Figure, marks: Sequence[NodeMark], centres: Floats) -> None:
    for mark, centre in zip(marks, centres, strict=True):
        if mark.start:
            figure.draw([mark.outline + centre], INK, mark.ring[1] + 2.6, fill="none")
        figure.draw([mark.outline + centre], *mark.ring, fill=mark.shade)


def _flow(texts: Sequence[str], room: float) -> Floats:
    """Where each entry of the key starts, when they are set like words."""
    places, x, y = [], 0.0, 0.0
    for width in text_widths(texts, LABEL_SIZE) + 27:
        if x + width > room:
            x, y = 0, y + _KEY_LINE
        places.append((x, y))
        x += width + 14
    return np.array(places)


def _draw_key(
    figure: Figure, entries: list[tuple[NodeMark | EdgeMark, str]], places: Floats
) -> None:
    for (mark, text), (x, y) in zip(entries, places, strict=True):
        if isinstance(mark, NodeMark):
            _draw_nodes(figure, [mark], np.array([(x + mark.width / 2, y)]))
        else:
            _draw_edges(figure, [mark], np.array([[(x, y), (x + 22, y)]]), opacity=1)
        figure.write(x + 27, y + 3, text, colour=MUTED)
