"""Axes on a figure, and keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from grnflow.outputs.canvas.figure import Figure
from grnflow.outputs.palette import MUTED, SERIES
from grnflow.stats.arrays import Floats

KEY_LINE = 11
LOOKS: list[dict[str, Any]] = [
    {"stroke": colour, "dash": dash, "width": 1.4}
    for dash, colour in product((None, (5, 2), (1.5, 2)), SERIES)
]
"""Lines that can be told apart."""
_TICK = 2.5


class Axis(NamedTuple):
    """A range, with a label for each of its ticks."""

    title: str
    low: float
    high: float
    ticks: Mapping[float, str]
    is_log: bool = False

    @classmethod
    def linear(cls, title: str, low: float, high: float, most_steps: int = 4) -> Self:
        """Widened to round ticks."""
        span = high - low or 1
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(span / most_steps))
        step = steps[span / steps <= most_steps + 1e-9][0]
        first, last = np.floor(low / step + 1e-9), np.ceil((low + span) / step - 1e-9)
        ticks = np.arange(first, last + 1) * step + 0
        return cls(title, ticks[0], ticks[-1], {tick: f"{tick:g}" for tick in ticks})

    @classmethod
    def log(cls, title: str, low: float, high: float) -> Self:
        """With a few plain numbers as ticks."""
        decades = np.log10(high / low)
        powers = 10.0 ** np.arange(-8, 12, 1 + decades // 4.5)
        ticks = np.outer(powers, (1, 2, 5) if decades < 2.1 else (1,)).ravel()
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        labels = {tick: f"{tick:,.0f}" if tick >= 1 else f"{tick:.1g}" for tick in ticks}
        return cls(title, low, high, labels, True)

    def share(self, values: Any) -> Floats:
        """How far along each value lies, from 0 to 1."""
        values = np.clip(np.append([self.low, self.high], values).astype(float), *self[1:3])
        low, high, *_ = values = np.log(values) if self.is_log else values
        return np.asarray((values[2:] - low) / (high - low))


@dataclass(frozen=True)
class Panel:
    """A box with two axes."""

    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis

    def at(self, x: Any, y: Any) -> Floats:
        """The places of values on the figure."""
        across, up = self.x.share(x) * self.width, self.y.share(y) * self.height
        return np.column_stack((self.left + across, self.top + self.height - up))

    def frame(self, figure: Figure, title: str) -> None:
        """Draw the axes, their ticks and their titles."""
        left, top, bottom = self.left, self.top, self.top + self.height
        lines = [[(left, top), (left, bottom), (left + self.width, bottom)]]
        for tick, label in self.x.ticks.items():
            x = self.at(tick, self.y.low)[0, 0]
            lines.append([(x, bottom), (x, bottom + _TICK)])
            figure.write(x, bottom + 12, label, colour=MUTED, anchor="middle")
        for tick, label in self.y.ticks.items():
            y = self.at(self.x.low, tick)[0, 1]
            lines.append([(left, y), (left - _TICK, y)])
            figure.write(left - 5, y + 2.8, label, colour=MUTED, anchor="end")
        figure.draw(lines, MUTED)
        figure.write(left + self.width / 2, bottom + 24, self.x.title, anchor="middle")
        figure.write(left - 32, top + self.height / 2, self.y.title, anchor="middle", turned=True)
        figure.write(left, top - 7, title, 9, bold=True)


def draw_key(figure: Figure, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """Each label beside a piece of its line, in the figure's lower left corner."""
    for place, (label, look) in enumerate(entries):
        y = figure.bottom - (len(entries) - place) * KEY_LINE
        figure.draw([[(8, y), (24, y)]], **look)
        figure.write(30, y + 2.8, label)
