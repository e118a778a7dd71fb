"""Figures, and their saving as SVG and PNG.

A figure is a plain list of marks, placed by hand. A plotting library would take longer to import
and to lay out than a small run lasts.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grnflow.outputs.canvas.figure import Figure
from grnflow.outputs.canvas.png import write_png
from grnflow.outputs.canvas.svg import as_svg


@dataclass(frozen=True)
class Drawing:
    """A finished figure, with the name of its files and its caption."""

    name: str
    figure: Figure
    caption: str = ""

    @cached_property
    def svg(self) -> bytes:
        return as_svg(self.figure).encode()

    def save(self, folder: Path) -> None:
        """Write `<name>.svg` and `<name>.png`."""
        folder.mkdir(parents=True, exist_ok=True)
        write_png(self.figure, folder / f"{self.name}.png")
        (folder / f"{self.name}.svg").write_bytes(self.svg)
