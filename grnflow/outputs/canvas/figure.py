"""A figure and its marks. Lengths are in points, and y grows downwards."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image, ImageFont

from grnflow.outputs.palette import INK
from grnflow.stats.arrays import Floats

TEXT_SIZE = 8
_FONT = Path(__file__).with_name("font") / "LiberationSans-Regular.ttf"
_MEASURED_SIZE = 256
_CORNERS = {"circle": 12, "square": 4, "triangle": 3}
MARKERS = tuple(_CORNERS)


class Shapes(NamedTuple):
    """Lines, or polygons if they have a fill, that share a look. A fill of `none` is clear."""

    paths: list[Floats]
    stroke: str = ""
    width: float = 0.6
    fill: str = ""
    dash: tuple[float, float] | None = None
    opacity: float = 1


class Text(NamedTuple):
    """One line on its baseline. A turned one reads upwards."""

    x: float
    y: float
    text: str
    size: float = TEXT_SIZE
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False
    turned: bool = False


class Pixels(NamedTuple):
    """An image stretched over a box, without smoothing."""

    image: Image.Image
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Figure:
    """Images lie below the shapes, and texts above."""

    left: float
    top: float
    right: float
    bottom: float
    images: list[Pixels] = field(default_factory=list)
    shapes: list[Shapes] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top

    def draw(self, paths: Iterable[Any], stroke: str = "", width: float = 0.6, **look: Any) -> None:
        """Each path is a list of points. Those that are not finite are left out."""
        points = (np.asarray(path, float).reshape(-1, 2) for path in paths)
        finite = (path[np.isfinite(path).all(axis=1)] for path in points)
        if drawn := [path for path in finite if len(path) > 1]:
            self.shapes.append(Shapes(drawn, stroke, width, **look))

    def box(self, left: float, top: float, width: float, height: float, fill: str) -> None:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width, height) + (left, top)
        self.draw([corners], fill=fill)

    def dots(self, centres: Any, size: float, marker: str = "circle", **look: Any) -> None:
        corners = _CORNERS[marker]
        turn = 2 * np.pi * (np.arange(corners) + 0.5) / corners
        outline = np.column_stack((np.sin(turn), np.cos(turn))) * size * (0.42 + 0.75 / corners)
        self.draw(np.reshape(centres, (-1, 1, 2)) + outline, **look)

    def write(self, x: float, y: float, text: str, size: float = TEXT_SIZE, **look: Any) -> None:
        if text := "".join(letter if letter.isprintable() else " " for letter in text):
            self.texts.append(Text(x, y, text, size, **look))

    def paint(self, colours: np.ndarray, *box: float) -> None:
        """Rows x columns x (red, green, blue), over left, top, width and height."""
        self.images.append(Pixels(Image.fromarray(colours.astype(np.uint8)), *box))


@cache
def font(size: float) -> ImageFont.FreeTypeFont:
    """It has the widths of Arial and Helvetica, which viewers of the SVG may use instead."""
    return ImageFont.truetype(_FONT, size, layout_engine=ImageFont.Layout.BASIC)


def text_widths(texts: Iterable[str], size: float) -> Floats:
    """The width of each text, in points."""
    return np.array([sum(map(_advance, text)) for text in texts]) * size


@cache
def _advance(letter: str) -> float:
    return font(_MEASURED_SIZE).getlength(letter) / _MEASURED_SIZE
