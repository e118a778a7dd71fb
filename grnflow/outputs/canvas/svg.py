"""A figure as SVG, with editable text."""

from base64 import b64encode
from html import escape
from io import BytesIO

from grnflow.outputs.canvas.figure import Figure, Pixels, Shapes, Text


def as_svg(figure: Figure) -> str:
    width, height = figure.size
    box = f'x="{figure.left:g}" y="{figure.top:g}" width="{width:g}" height="{height:g}"'
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="{figure.left:g} {figure.top:g} {width:g} {height:g}" '
        'font-family="Arial, Liberation Sans, Helvetica, sans-serif" stroke-linejoin="round">',
        f'<rect {box} fill="#fff"/>',
        *map(_image, figure.images),
        *map(_shapes, figure.shapes),
        *map(_text, figure.texts),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _image(pixels: Pixels) -> str:
    pixels.image.save(file := BytesIO(), "png")
    return (
        f'<image x="{pixels.left:g}" y="{pixels.top:g}" width="{pixels.width:g}" '
        f'height="{pixels.height:g}" preserveAspectRatio="none" image-rendering="optimizeSpeed" '
        'style="image-rendering:pixelated" '
        f'xlink:href="data:image/png;base64,{b64encode(file.getvalue()).decode()}"/>'
    )


def _shapes(shapes: Shapes) -> str:
    close = "Z" if shapes.fill else ""
    course = "".join(
        "M" + " ".join(map("{:g}".format, path.round(2).ravel().tolist())) + close
        for path in shapes.paths
    )
    look = f'fill="{shapes.fill or "none"}"'
    if shapes.stroke:
        look += f' stroke="{shapes.stroke}" stroke-width="{shapes.width:.3g}"'
    if shapes.dash:
        look += ' stroke-dasharray="{:g} {:g}"'.format(*shapes.dash)
    if shapes.opacity < 1:
        look += f' opacity="{shapes.opacity:.2g}"'
    return f'<path {look} d="{course}"/>'


def _text(text: Text) -> str:
    x, y = f"{text.x:.2f}", f"{text.y:.2f}"
    look = f'font-size="{text.size:g}" fill="{text.colour}" text-anchor="{text.anchor}"'
    look += ' font-weight="bold"' * text.bold + f' transform="rotate(-90 {x} {y})"' * text.turned
    return f'<text x="{x}" y="{y}" {look}>{escape(text.text)}</text>'
