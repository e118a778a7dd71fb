"""The memory and disk that reading may take. A small compressed file can expand without end."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from grnflow.core.spool import no_room
from grnflow.errors import UserError
from grnflow.runtime.machine import available_memory, cache_folder

_ALWAYS_AFFORDABLE = 100e6
# Not an argument, since the contract of a reader has no place for one.
_budget: ContextVar[int] = ContextVar("budget")


@contextmanager
def reading_within(memory_bytes: int) -> Iterator[None]:
    """Outside this context, the budget is the machine's memory."""
    token = _budget.set(memory_bytes)
    try:
        yield
    finally:
        _budget.reset(token)


def afford(needed_bytes: float, name: str) -> None:
    """Refuse a file before it takes this much, if that is more than the budget."""
    if needed_bytes <= _ALWAYS_AFFORDABLE:
        return
    if needed_bytes > (budget := _budget.get(None) or available_memory()):
        raise UserError(
            f"{name} expands to more than can be read in {budget / 1e9:.2g} GB of memory. Give "
            "the job more (compute.memory, such as 16GB), or give a smaller file."
        )


def stored_bytes(element: Any, but: tuple[str, ...] = ()) -> int:
    """The size of an HDF5 array, or of a group of them, once it is unpacked."""
    if not hasattr(element, "items"):
        return int(element.nbytes)
    return sum(stored_bytes(part) for name, part in element.items() if name not in but)


def spool_folder(needed_bytes: float = 0) -> Path:
    """Where a large matrix is unpacked: the cache or, if that is read-only, the system's folder."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    is_open = cache_folder().is_dir() and os.access(cache_folder(), os.W_OK)
    folder = cache_folder() if is_open else Path(tempfile.gettempdir())
    if needed_bytes > max(_ALWAYS_AFFORDABLE, shutil.disk_usage(folder).free):
        raise no_room(folder, f"it needs {needed_bytes / 1e9:.2g} GB")
    return folder
