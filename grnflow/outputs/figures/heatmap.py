"""A clustered heatmap, with strips that mark the kinds of its genes and samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.ImageColor import getrgb
from scipy.cluster.hierarchy import dendrogram, linkage

from grnflow.outputs.canvas.figure import Figure, text_widths
from grnflow.outputs.palette import BAND, DIVERGING, MUTED
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.transforms import unit_rows

_ROW, _SIZE, _TREE, _STRIP, _MARGIN, _NAMED_SAMPLES = 8, 7, 38, 8, 10, 60


class Strip(NamedTuple):
    """The kind of each row or column, as its place among the names; -1 for none."""

    title: str
    names: Sequence[str]
    colours: Sequence[str]
    kinds: Indices


def draw_heatmap(
    values: Floats,
    genes: list[str],
    samples: list[str],
    unit: str,
    roles: Strip | None = None,
    groups: Strip | None = None,
) -> Figure:
    """Genes x samples around zero. Genes are clustered by correlation, samples by distance."""
    width, height = np.clip(16 * len(samples), 150, 480), max(_ROW * len(genes), 40)
    left, top = (_STRIP * bool(strip) for strip in (roles, groups))
    rows, beside = _tree(unit_rows(values), height, left)
    columns, above = _tree(values.T, width, top)
    named = len(samples) <= _NAMED_SAMPLES
    foot = height + (float(text_widths(samples, _SIZE).max()) if named else _SIZE) + 16
    key = [entry for strip in (groups, roles) if strip for entry in _key(strip)]
    key_left = width + text_widths(genes, _SIZE).max() + 4 + _MARGIN
    right = key_left + max(text_widths([name for name, _ in key], _SIZE) + 20, default=0)
    bottom = max(foot + 22, (_ROW + 2) * len(key)) + _MARGIN
    figure = Figure(-_TREE - _MARGIN - left, -_TREE - _MARGIN - top, right, bottom)
    limit = max(np.ceil(2 * np.quantile(np.abs(values), 0.98)) / 2, 0.5)
    figure.paint(_diverging(values[np.ix_(rows, columns)] / limit), 0, 0, width, height)
    figure.draw([*beside[..., ::-1], *above], MUTED, 0.5)
    if roles:
        figure.paint(_colours(roles)[rows, None], -_STRIP, 0, _STRIP - 2, height)
    if groups:
        figure.paint(_colours(groups)[None, columns], 0, -_STRIP, width, _STRIP - 2)
    for place, row in enumerate(rows):
        figure.write(width + 4, (place + 0.5) * height / len(genes) + 2.5, genes[row], _SIZE)
    for place, column in enumerate(columns if named else ()):
        x = (place + 0.5) * width / len(samples) + 2.5
        figure.write(x, height + 4, samples[column], _SIZE, anchor="end", turned=True)
    if not named:
        count = f"{len(samples):,} samples"
        figure.write(width / 2, height + 11, count, anchor="middle", colour=MUTED)
    for place, (name, colour) in enumerate(key):
        y = place * (_ROW + 2)
        if colour:
            figure.box(key_left, y, _SIZE, _SIZE, colour)
        figure.write(key_left + 10 * bool(colour), y + 6, name, _SIZE, bold=not colour)
    _draw_scale(figure, foot, limit, unit)
    return figure


def _key(strip: Strip) -> list[tuple[str, str]]:
    used = np.unique(strip.kinds[strip.kinds >= 0])
    return [(strip.title, ""), *((strip.names[at], strip.colours[at]) for at in used), ("", "")]


def _colours(strip: Strip) -> Floats:
    return np.array([getrgb(colour) for colour in (*strip.colours, BAND)])[strip.kinds]


def _tree(rows: Floats, length: float, gap: float) -> tuple[list[int], Floats]:
    """The rows' order by average linkage, and the branches along a side, growing away from it."""
    if len(rows) < 2:
        return [0], np.empty((0, 4, 2))
    tree = dendrogram(linkage(rows, "average"), no_plot=True)
    branches = np.dstack([tree["icoord"], tree["dcoord"]])  # SciPy puts leaves ten apart
    scale = length / (10 * len(rows)), (2 - _TREE) / (branches[..., 1].max() or 1)
    return tree["leaves"], branches * scale - (0, 2 + gap)


def _diverging(values: Floats) -> Floats:
    """The colours of values from -1 to 1."""
    stops, colours = np.linspace(-1, 1, len(DIVERGING)), np.array(list(map(getrgb, DIVERGING)))
    return np.dstack([np.interp(values, stops, channel) for channel in colours.T])


def _draw_scale(figure: Figure, top: float, limit: float, unit: str) -> None:
    figure.paint(_diverging(np.linspace(-1, 1, 101)[None]), 0, top, 90, 8)
    for x, tick in (0, -limit), (45, 0), (90, limit):
        label = f"{tick:g}".replace("-", "\N{MINUS SIGN}")
        figure.write(x, top + 17, label, _SIZE, anchor="middle")
    figure.write(97, top + 7, unit, colour=MUTED)
