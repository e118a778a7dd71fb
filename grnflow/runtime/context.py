"""What an engine may ask of the run that it is part of."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.seeds import seeded
from grnflow.errors import GrnflowError
from grnflow.runtime.machine import cache_folder, stays_in_memory
from grnflow.runtime.tasks import TaskRunner
from grnflow.stats.arrays import Floats

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Context:
    """Seeded generators, the audit log and a `map` over tasks."""

    seed: int = 0
    audit: Audit = field(default_factory=Audit)
    runner: TaskRunner = field(default_factory=TaskRunner)

    def rng(self, *key: str | int) -> np.random.Generator:
        """The same stream for the same key. Give each task its own, keyed by row, never by id."""
        return seeded(self.seed, *key)

    def map(
        self,
        label: str,
        function: Callable[..., R],
        tasks: Sequence[T],
        *shared: Any,
        holds_gil: bool = False,
    ) -> Iterator[R]:
        """Yield `function(task, *shared)` for each task, in order, computed across the workers.

        The function may run in another thread, process or machine, and its result may come from a
        checkpoint. So it lives at module level, changes none of its arguments and does not audit.
        Large arrays go in `shared`, which is sent once. Size tasks by the job alone, never by the
        workers: about 0.05 to 5 seconds and at most 250 MB each.

        Tasks run in threads, which suits BLAS and numba. Say `holds_gil` if they mostly run Python.
        """
        return self.runner.map(label, function, tasks, shared, holds_gil)

    def score_matrix(self, rows: int, columns: int) -> Floats:
        """A float32 matrix to fill; on disk, if it would take a large share of the memory."""
        size = 4 * rows * columns
        if stays_in_memory(size, self.runner.memory):
            return np.empty((rows, columns), dtype=np.float32)
        cache_folder().mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(cache_folder()).free < size:  # filling it would end in a bus error
            raise GrnflowError(
                f"The scores need {size / 1e9:.2g} GB, and {cache_folder()} lacks the room. "
                "Set GRNFLOW_CACHE to a folder that has it."
            )
        with tempfile.TemporaryFile(dir=cache_folder()) as file:
            return np.memmap(file, dtype=np.float32, mode="w+", shape=(rows, columns))
