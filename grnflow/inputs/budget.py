"""The memory that reading a file may take. A small compressed file can expand without end."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from grnflow.errors import UserError
from grnflow.runtime.machine import available_memory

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


def stored_bytes(element: Any) -> int:
    """The size of an HDF5 array, or of a group of them, once it is unpacked."""
    return (
        sum(map(stored_bytes, element.values())) if hasattr(element, "values") else element.nbytes
    )
