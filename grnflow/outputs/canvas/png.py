"""A figure as PNG: shapes by aggdraw, which smooths their edges, and the rest by Pillow."""

import zlib
from functools import cache
from pathlib import Path

import aggdraw
import numpy as np
from PIL import Image, ImageDraw

from grnflow.outputs.canvas.figure import Figure, Shapes, Text, font, text_widths
from grnflow.stats.arrays import Floats

DPI = 200
_SCALE = DPI / 72
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_STEPS = 4
"""Letters are placed to a quarter of a pixel, so that each is rendered only a few times."""


def write_png(figure: Figure, path: Path) -> None:
    origin = np.array([figure.left, figure.top])
    image = Image.new("RGB", _whole(figure.size), "white")
    for picture, left, top, width, height in figure.images:
        stretched = picture.resize(_whole((width, height)), Image.Resampling.NEAREST)
        image.paste(stretched, _whole((left, top) - origin))
    canvas = aggdraw.Draw(image)
    for shapes in figure.shapes:
        _draw(canvas, shapes, origin)
    canvas.flush()
    for text in figure.texts:
        _write(image, text, origin)
    image.save(path, dpi=(DPI, DPI), compress_level=1, compress_type=zlib.Z_RLE)


def _whole(points: tuple[float, float] | Floats) -> tuple[int, int]:
    return round(points[0] * _SCALE), round(points[1] * _SCALE)


def _draw(canvas: aggdraw.Draw, shapes: Shapes, origin: Floats) -> None:
    opacity = round(255 * shapes.opacity)
    # Without a pen, aggdraw would widen a polygon.
    pen = aggdraw.Pen(
        shapes.stroke or "white", shapes.width * _SCALE * bool(shapes.stroke), opacity
    )
    brush = aggdraw.Brush(shapes.fill, opacity) if shapes.fill not in ("", "none") else None
    for path in shapes.paths:
        for piece in _dashes(path, *shapes.dash) if shapes.dash else [path]:
            points = ((piece - origin) * _SCALE).ravel().tolist()
            if shapes.fill:
                canvas.polygon(points, pen, brush)
            else:
                canvas.line(points, pen)


def _dashes(path: Floats, length: float, gap: float) -> Floats:
    along = np.append(0, np.hypot(*np.diff(path, axis=0).T).cumsum())
    ends = np.arange(0, along[-1], length + gap)[:, None] + (0, length)
    return np.dstack([np.interp(ends, along, coordinate) for coordinate in path.T])


def _write(image: Image.Image, text: Text, origin: Floats) -> None:
    size = text.size * _SCALE
    places = np.append(0, text_widths(text.text, size).cumsum())
    margin = round(1.2 * size)
    line = Image.new("L", (round(places[-1]) + 2 * margin, 2 * margin))
    for letter, place in zip(
        text.text, np.rint(places * _STEPS).astype(int).tolist(), strict=False
    ):
        whole, part = divmod(place, _STEPS)
        line.paste(255, (whole, 0), _letter(letter, size, text.bold, part, margin))
    x, y = _whole((text.x, text.y) - origin)
    before = margin + round(places[-1] * _ANCHORS[text.anchor])
    if text.turned:
        line = line.transpose(Image.Transpose.ROTATE_90)
    corner = (x - margin, y + before - line.height) if text.turned else (x - before, y - margin)
    image.paste(text.colour, corner, line)


@cache
def _letter(letter: str, size: float, bold: bool, part: int, margin: int) -> Image.Image:
    """With its origin at the margins, and that part of a pixel to the right."""
    if bold:
        mask = _letter(letter, size, False, part, margin).copy()
        mask.paste(255, (1, 0), mask.copy())
        return mask
    mask = Image.new("L", (round(2.5 * margin), 2 * margin))
    ImageDraw.Draw(mask).text((margin + part / _STEPS, margin), letter, 255, font(size), "ls")
    return mask
