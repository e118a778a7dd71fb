"""The one place that configures numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

# Enough for sums to vectorise, while NaN and infinity keep their meaning.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile a serial function that releases the GIL, so that threads can share out the work.

    numba's cache does not notice a change in another file, so a kernel calls only the kernels of
    its own module. They are inlined: else a fresh compilation calls another copy of them than the
    cache holds, with its sums in another order, and a first run differs from all later ones.
    """
    compiled = njit(nogil=True, fastmath=_FASTMATH, error_model="numpy", forceinline=True)(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        cast(Any, compiled).enable_caching()
    return cast(F, compiled)
