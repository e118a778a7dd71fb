"""What the commands print. Users' text is shown as it is, never as markup or terminal codes."""

import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from rich.console import Console

from grnflow.core.audit import Event
from grnflow.errors import duration
from grnflow.runtime.progress import Progress, R

_PAUSE_SECONDS = 2, 60
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
_err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def say(*lines: str, style: str | None = None) -> None:
    for line in lines:
        _out.print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", line), style=style)


def complain(message: str) -> None:
    _err.print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", message), style="red")


def show_event(event: Event) -> None:
    """An audit listener that prints notes and warnings as they happen."""
    if event["level"] == "warning":
        say(f"Warning: {event['message']}", style="yellow")
    elif event["level"] == "note" or event["event"] in ("estimate", "resumed"):
        say(event["message"], style="dim")


def progress() -> Progress:
    """Bars on a terminal, and lines in a log."""
    return _Bars() if _out.is_terminal and _err.is_terminal else _Lines()


class _Bars:
    def __init__(self) -> None:
        from rich import progress

        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=_err,
            transient=True,
        )

    def shown(self) -> AbstractContextManager[object]:
        return self._bars

    def track(self, label: str, results: Iterator[R], total: int) -> Iterator[R]:
        bar = self._bars.add_task(label, total=total)
        for done, result in enumerate(results, 1):
            self._bars.update(bar, completed=done, visible=done < total)
            yield result
        self._bars.remove_task(bar)


class _Lines:
    """A line when a new step has begun, and more at pauses that grow with the run."""

    def __init__(self) -> None:
        self._labels: set[str] = set()
        self._started = self._said = time.monotonic()

    def shown(self) -> AbstractContextManager[object]:
        return nullcontext()

    def track(self, label: str, results: Iterator[R], total: int) -> Iterator[R]:
        started = time.monotonic()
        if total > 1 and label not in self._labels:
            self._labels.add(label)
            self._say(f"{label}: 0 of {total:,} done.")
        for done, result in enumerate(results, 1):
            now, (shortest, longest) = time.monotonic(), _PAUSE_SECONDS
            if now - self._said >= min(max((now - self._started) / 5, shortest), longest):
                left = f", about {duration((now - started) / done * (total - done))} left"
                self._say(f"{label}: {done:,} of {total:,} done{left * (done < total)}.")
            yield result

    def _say(self, line: str) -> None:
        self._said = time.monotonic()
        say(line, style="dim")
