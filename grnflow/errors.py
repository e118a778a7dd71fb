"""The errors that are not bugs, and the wording that their messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class GrnflowError(Exception):
    """A run cannot go on, for a reason that the message explains. Shown without a traceback."""

    exit_code = 1


class UserError(GrnflowError, ValueError):
    """A fault in the user's recipe or data. The message gives place, value, reason and remedy."""

    exit_code = 2
    key = ""
    """The recipe's dotted key that is at fault, where that is known."""


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Lay any fault of the user's at a key of the recipe."""
    try:
        yield
    except UserError as error:
        error.key = key
        raise


class WorkerLost(GrnflowError):
    """A process that ran tasks has died."""

    def __str__(self) -> str:
        return (
            "A worker was lost, perhaps for want of memory. Run the same command again to carry "
            "on, with fewer workers if it recurs."
        )


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a word that is not among the known ones."""
    known = sorted(known)
    folded = {name.lower(): name for name in known}
    if close := get_close_matches(word.lower(), folded, n=1):
        return f"Did you mean {folded[close[0]]}?"
    return f"Choose from: {', '.join(known)}." if known else "Remove it."


def some(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, and how many more there are."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def counted(count: int, noun: str) -> str:
    """`1 gene`, `1,200 genes`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """`40 s`, `12 min`."""
    return f"{seconds:.0f} s" if seconds < 180 else f"{seconds / 60:,.0f} min"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f"This needs the package {module}. Install grnflow with its '{extra}' extra: "
            f'pip install ".[{extra}]" in the grnflow folder.'
        ) from error
