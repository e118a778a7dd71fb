"""A clustered heatmap, with strips that mark the kinds of its genes and samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, linkage

from grnflow.outputs.canvas import sheet, text_widths
from grnflow.outputs.palette import BAND, DIVERGING, MUTED
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.transforms import unit_rows

_ROW, _SIZE, _TREE, _STRIP, _MARGIN, _NAMED_SAMPLES = 8, 7, 38, 8, 10, 60
_COLOURS = LinearSegmentedColormap.from_list("diverging", DIVERGING)


class Strip(NamedTuple):
    """The kind of each row or column, as its place among the names; -1 for none."""

    title: str
    names: Sequence[str]
    colours: Sequence[str]
    kinds: Indices

    @property
    def pixels(self) -> Floats:
        return np.asarray(to_rgba_array([*self.colours, BAND])[self.kinds])

    @property
    def key(self) -> list[tuple[str, str]]:
        """The title, then each name in use with its colour."""
        used = np.unique(self.kinds[self.kinds >= 0])
        return [(self.title, "none"), *((self.names[at], self.colours[at]) for at in used)]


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
    key = [entry for strip in (groups, roles) if strip for entry in strip.key]
    key_left = width + text_widths(genes, _SIZE).max() + 4 + _MARGIN
    right = key_left + max(text_widths([name for name, _ in key], _SIZE) + 20, default=0)
    bottom = max(foot + 22, (_ROW + 2) * len(key)) + _MARGIN
    figure, axes = sheet(-_TREE - _MARGIN - left, -_TREE - _MARGIN - top, right, bottom)
    if roles:
        _paint(axes, roles.pixels[rows, None], (-_STRIP, -2, height, 0))
    if groups:
        _paint(axes, groups.pixels[None, columns], (0, width, -2, -_STRIP))
    if key:
        _draw_key(axes, key, key_left)
    limit = max(np.ceil(2 * np.quantile(np.abs(values), 0.98)) / 2, 0.5)
    _paint(axes, _diverging(values[np.ix_(rows, columns)] / limit), (0, width, height, 0))
    branches = np.concatenate([beside[..., ::-1], above])
    strokes = np.pad(branches, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)  # as one line
    axes.plot(*strokes.reshape(-1, 2).T, color=MUTED, lw=0.5, solid_capstyle="butt")
    for place, row in enumerate(rows):
        axes.text(width + 4, (place + 0.5) * height / len(genes) + 2.5, genes[row], size=_SIZE)
    for place, column in enumerate(columns if named else ()):
        x = (place + 0.5) * width / len(samples)
        axes.text(x, height + 4, samples[column], size=_SIZE, rotation=90, ha="center", va="top")
    if not named:
        axes.text(width / 2, height + 11, f"{len(samples):,} samples", ha="center", color=MUTED)
    _draw_scale(axes, foot, limit, unit)
    return figure


def _tree(rows: Floats, length: float, gap: float) -> tuple[list[int], Floats]:
    """The rows' order by average linkage, and the branches along a side, growing away from it."""
    if len(rows) < 2:
        return [0], np.empty((0, 4, 2))
    tree = dendrogram(linkage(rows, "average"), no_plot=True)
    branches = np.dstack([tree["icoord"], tree["dcoord"]])  # SciPy puts leaves ten apart
    scale = length / (10 * len(rows)), (2 - _TREE) / (branches[..., 1].max() or 1)
    return tree["leaves"], branches * scale - (0, 2 + gap)


def _diverging(values: Floats) -> Floats:
    return np.asarray(_COLOURS(np.clip((values + 1) / 2, 0, 1)))


def _draw_key(axes: Axes, key: list[tuple[str, str]], left: float) -> None:
    places = np.arange(len(key)) * (_ROW + 2) + 3.5
    colours = [colour for _, colour in key]
    axes.scatter(np.full(len(key), left + 3.5), places, _SIZE**2, colours, marker="s", linewidths=0)
    for (name, colour), y in zip(key, places, strict=True):
        indent, weight = (0, "bold") if colour == "none" else (10, "normal")
        axes.text(left + indent, y + 2.5, name, size=_SIZE, weight=weight)


def _paint(axes: Axes, pixels: Floats, extent: tuple[float, float, float, float]) -> None:
    levels = np.rint(255 * pixels).astype(np.uint8)  # which are drawn twice as fast
    axes.imshow(levels, extent=extent, aspect="auto", interpolation="none")


def _draw_scale(axes: Axes, top: float, limit: float, unit: str) -> None:
    _paint(axes, _diverging(np.linspace(-1, 1, 101)[None]), (0, 90, top + 8, top))
    for x, tick in (0, -limit), (45, 0), (90, limit):
        axes.text(x, top + 17, f"{tick:g}".replace("-", "\N{MINUS SIGN}"), size=_SIZE, ha="center")
    axes.text(97, top + 7, unit, color=MUTED)
