"""A clustered heatmap of the drawn genes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, linkage

from grnflow.outputs.canvas import sheet, text_widths
from grnflow.outputs.palette import DIVERGING, MUTED
from grnflow.stats.arrays import Floats
from grnflow.stats.transforms import unit_rows

_ROW, _SIZE, _TREE, _MARGIN, _NAMED_SAMPLES = 8, 7, 38, 10, 60
_COLOURS = LinearSegmentedColormap.from_list("diverging", DIVERGING)


def draw_heatmap(values: Floats, genes: list[str], samples: list[str], unit: str) -> Figure:
    """Genes x samples around zero. Genes are clustered by correlation, samples by distance."""
    width, height = np.clip(16 * len(samples), 150, 480), max(_ROW * len(genes), 40)
    (rows, beside), (columns, above) = _tree(unit_rows(values), height), _tree(values.T, width)
    named = len(samples) <= _NAMED_SAMPLES
    foot = height + (float(text_widths(samples, _SIZE).max()) if named else _SIZE) + 16
    right = width + text_widths(genes, _SIZE).max() + 4 + _MARGIN
    figure, axes = sheet(-_TREE - _MARGIN, -_TREE - _MARGIN, right, foot + 22 + _MARGIN)
    limit = max(np.ceil(2 * np.quantile(np.abs(values), 0.98)) / 2, 0.5)
    _paint(axes, values[np.ix_(rows, columns)] / limit, (0, width, height, 0))
    axes.add_collection(
        LineCollection([*beside[..., ::-1], *above], colors=MUTED, lw=0.5), autolim=False
    )
    for place, row in enumerate(rows):
        axes.text(width + 4, (place + 0.5) * height / len(genes) + 2.5, genes[row], size=_SIZE)
    for place, column in enumerate(columns if named else ()):
        x = (place + 0.5) * width / len(samples)
        axes.text(x, height + 4, samples[column], size=_SIZE, rotation=90, ha="center", va="top")
    if not named:
        axes.text(width / 2, height + 11, f"{len(samples):,} samples", ha="center", color=MUTED)
    _draw_scale(axes, foot, limit, unit)
    return figure


def _tree(rows: Floats, length: float) -> tuple[list[int], Floats]:
    """The rows' order by average linkage, and the branches along a side, growing away from it."""
    if len(rows) < 2:
        return [0], np.empty((0, 4, 2))
    tree = dendrogram(linkage(rows, "average"), no_plot=True)
    branches = np.dstack([tree["icoord"], tree["dcoord"]])  # SciPy puts leaves ten apart
    scale = length / (10 * len(rows)), (2 - _TREE) / (branches[..., 1].max() or 1)
    return tree["leaves"], branches * scale - (0, 2)


def _paint(axes: Axes, values: Floats, extent: tuple[float, float, float, float]) -> None:
    pixels = _COLOURS(np.clip((values + 1) / 2, 0, 1), bytes=True)
    axes.imshow(pixels, extent=extent, aspect="auto", interpolation="none")


def _draw_scale(axes: Axes, top: float, limit: float, unit: str) -> None:
    _paint(axes, np.linspace(-1, 1, 101)[None], (0, 90, top + 8, top))
    for x, tick in (0, -limit), (45, 0), (90, limit):
        axes.text(x, top + 17, f"{tick:g}".replace("-", "\N{MINUS SIGN}"), size=_SIZE, ha="center")
    axes.text(97, top + 7, unit, color=MUTED)
