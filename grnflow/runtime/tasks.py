"""The one place that runs tasks: joblib, checkpoints and progress."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from grnflow.errors import WorkerLost
from grnflow.runtime.checkpoints import Checkpoints
from grnflow.runtime.machine import available_memory
from grnflow.runtime.progress import Progress
from grnflow.stats.arrays import blocks

if TYPE_CHECKING:
    from collections.abc import Generator

    from grnflow.runtime.cluster import Cluster

R = TypeVar("R")

# joblib adds about 10 ms to each map, so a run starts its threads only once it has lasted a while.
SERIAL_SECONDS = 0.25
# Worker processes take a second or two to import the libraries, so only more work starts them.
_WORTH_PROCESSES_SECONDS = 5.0
_WAVE_TASKS = 16


@dataclass
class TaskRunner:
    """Runs tasks here, in threads, in processes or on a cluster, with the same results."""

    workers: int = 1
    memory: int = field(default_factory=available_memory)
    cluster: "Cluster | None" = None
    checkpoints: Checkpoints | None = None
    progress: Progress | None = None
    _stages: int = 0
    _started: float = field(default_factory=time.perf_counter)

    def map(
        self,
        label: str,
        function: Callable[..., R],
        tasks: Sequence[Any],
        shared: tuple[Any, ...],
        holds_gil: bool,
    ) -> Iterator[R]:
        """See `Context.map`. A run is deterministic, so its nth map is always the same work."""
        self._stages += 1
        results = self._in_order(self._stages, function, tasks, shared, holds_gil)
        return self.progress.track(label, results, len(tasks)) if self.progress else results

    def _in_order(
        self,
        stage: int,
        function: Callable[..., R],
        tasks: Sequence[Any],
        shared: tuple[Any, ...],
        holds_gil: bool,
    ) -> Iterator[R]:
        store = self.checkpoints
        saved = store.saved(stage) if store else set()
        pending = [(index, task) for index, task in enumerate(tasks) if index not in saved]
        early: dict[int, R] = {}
        with closing(self._as_finished(function, pending, shared, holds_gil)) as finished:
            for index in range(len(tasks)):
                if store and index in saved:
                    early[index] = store.load(stage, index)
                while index not in early:
                    done, early[done] = next(finished)
                    if store:
                        store.save(stage, done, early[done])
                if index == len(tasks) - 1:
                    next(finished, None)  # let joblib wind up, even if the caller stops here
                yield early.pop(index)

    def _as_finished(
        self,
        function: Callable[..., R],
        pending: list[tuple[int, Any]],
        shared: tuple[Any, ...],
        holds_gil: bool,
    ) -> "Generator[tuple[int, R]]":
        if self.cluster:
            yield from self.cluster.map(function, dict(pending), shared)
            return
        started = time.perf_counter()
        for done, (index, task) in enumerate(pending):
            left, now = len(pending) - done, time.perf_counter()
            if holds_gil:
                is_long = (now - started) / max(done, 1) * left > _WORTH_PROCESSES_SECONDS
            else:
                is_long = now - self._started >= SERIAL_SECONDS
            if self.workers > 1 and left > 1 and is_long:
                yield from self._in_parallel(function, pending[done:], shared, holds_gil)
                return
            yield index, function(task, *shared)

    def _in_parallel(
        self,
        function: Callable[..., R],
        pending: list[tuple[int, Any]],
        shared: tuple[Any, ...],
        holds_gil: bool,
    ) -> Iterator[tuple[int, R]]:
        from joblib import Parallel, delayed, parallel_config

        if holds_gil:
            options = {"backend": "loky", "n_jobs": self.workers, "inner_max_num_threads": 1}
        else:
            options = {"backend": "threading", "n_jobs": self.workers}
        with parallel_config(**options):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
        # joblib runs ahead of a slow reader, so large results come in waves that bound them.
        wave = len(pending) if holds_gil else _WAVE_TASKS * self.workers
        for part in blocks(len(pending), wave):
            calls = (delayed(_numbered)(function, item, *shared) for item in pending[part])
            try:
                yield from parallel(calls)
            except BrokenExecutor as error:
                raise WorkerLost from error


def _numbered(function: Callable[..., R], item: tuple[int, Any], *shared: Any) -> tuple[int, R]:
    index, task = item
    return index, function(task, *shared)
