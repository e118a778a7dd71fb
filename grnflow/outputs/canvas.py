"""The look that all figures share, and their saving.

Figures are laid out by hand, in points: matplotlib's layout engines would draw each one twice.
"""

import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator
from PIL import Image

from grnflow.outputs.palette import INK, MUTED
from grnflow.stats.arrays import Floats

POINTS_PER_INCH = 72
PNG_DPI = 200

_STYLE = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "grnflow",
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}


@contextmanager
def styled() -> Iterator[None]:
    """The house style, whatever the user's own matplotlib settings. Also a decorator."""
    if rcParams["svg.hashsalt"] == _STYLE["svg.hashsalt"]:  # already in force
        yield
        return
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def blank(width: float, height: float) -> Figure:
    """An empty figure, sized in points."""
    return Figure(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH))


def sheet(left: float, top: float, right: float, bottom: float) -> tuple[Figure, Axes]:
    """A figure to draw on freely, in points, with y growing downwards."""
    figure = blank(right - left, bottom - top)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    return figure, axes


@styled()
def text_widths(texts: Iterable[str], size: float) -> Floats:
    """The width of each text, in points."""
    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=size)
    return np.array([measure(text, font, ismath=False)[0] for text in texts])


def panel(
    figure: Figure, left: float, bottom: float, width: float, height: float, labels: tuple[str, str]
) -> Axes:
    """Labelled axes, placed in points."""
    across, up = figure.get_size_inches() * POINTS_PER_INCH
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.xaxis.set_label_coords(0.5, -18 / height)
    axes.yaxis.set_label_coords(-30 / width, 0.5)
    return axes


def log_ticks(axis: XAxis | YAxis, low: float, high: float) -> None:
    """Make an axis logarithmic, with a few plain numbers as ticks."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log", f"{axis.axis_name}lim": (low, high)})
    decades = np.log10(high / low)
    powers = 10.0 ** np.arange(-8, 12, 1 + decades // 4.5)
    ticks = np.outer(powers, (1, 2, 5) if decades < 2.1 else (1,)).ravel()
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks, [f"{tick:,.0f}" if tick >= 1 else f"{tick:.1g}" for tick in ticks])


@dataclass(frozen=True)
class Drawing:
    """A finished figure, with the name of its files and its caption."""

    name: str
    figure: Figure
    caption: str = ""

    @cached_property
    @styled()
    def svg(self) -> bytes:
        file = BytesIO()
        self.figure.savefig(file, dpi=PNG_DPI, format="svg", metadata={"Date": None})
        return file.getvalue()


@styled()
def save(drawings: Iterable[Drawing], folder: Path) -> None:
    """Write each `<name>.svg` and `<name>.png`. A thread, which never touches matplotlib,
    compresses one picture while the next is drawn."""
    folder.mkdir(parents=True, exist_ok=True)
    Image.preinit()  # so that the thread imports nothing
    with ThreadPoolExecutor(1) as packer:
        packed = []
        for drawing in drawings:
            path = folder / f"{drawing.name}.png"
            packed.append(packer.submit(_write_png, _pixels(drawing.figure), path))
            path.with_suffix(".svg").write_bytes(drawing.svg)
    for picture in packed:
        picture.result()


def _pixels(figure: Figure) -> Image.Image:
    figure.set_dpi(PNG_DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGB", size, pixels, "raw", "RGBX")


def _write_png(pixels: Image.Image, path: Path) -> None:
    pixels.save(path, "png", dpi=(PNG_DPI, PNG_DPI), compress_level=1)
