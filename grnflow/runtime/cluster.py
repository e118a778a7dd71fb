"""Running tasks on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import joblib

from grnflow.errors import GrnflowError, UserError, WorkerLost, import_extra

R = TypeVar("R")

_CONNECT_SECONDS = 15
_SHARED_OBJECTS = 32
_LEAST_QUEUE = 32
_SEND_TRIES = 3
_NO_ANSWER = "The Dask cluster no longer answers. Run the same command again to carry on."


class Cluster:
    """A connection that sends each shared object once, however many maps use it."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[str, Any] = {}

    def map(
        self, function: Callable[..., R], pending: dict[int, Any], shared: tuple[Any, ...]
    ) -> Iterator[tuple[int, R]]:
        """Each task's number and result, as it finishes.

        A lost worker can take the only copy of what was shared along. That is sent again, for as
        long as the other workers get something done between losses.
        """
        from distributed import KilledWorker

        left_at_last_loss = None
        while pending:
            try:
                yield from self._attempt(function, pending, self.share(shared))
            except (KilledWorker, CancelledError) as error:
                is_stuck, left_at_last_loss = len(pending) == left_at_last_loss, len(pending)
                if is_stuck or self._client.status != "running" or not self._client.nthreads():
                    raise WorkerLost from error
                self._sent.clear()

    def _attempt(
        self, function: Callable[..., R], pending: dict[int, Any], shared: tuple[Any, ...]
    ) -> Iterator[tuple[int, R]]:
        """Takes each finished task out of `pending`. Results wait on the workers, so few tasks
        are under way at once."""
        from distributed import as_completed

        waiting, running = list(reversed(pending)), as_completed(loop=self._client.loop)
        numbers: dict[Any, int] = {}
        while pending:
            room = _LEAST_QUEUE + 2 * sum(self._client.nthreads().values())
            while waiting and len(numbers) < room:
                number = waiting.pop()
                call = partial(function, pending[number])  # Dask would search a bare task for keys
                future = self._client.submit(call, *shared, key=f"task-{uuid4().hex}")
                numbers[future] = number
                running.add(future)
            future = next(running)
            number, result = numbers.pop(future), future.result()
            del pending[number]
            yield number, result

    def share(self, shared: tuple[Any, ...]) -> tuple[Any, ...]:
        """Futures in place of the objects, which now lie on the workers."""
        self._client.wait_for_workers(1)  # however long they stand in a batch queue
        return tuple(map(self._send, shared))

    def _send(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float | str):
            return value
        key = joblib.hash(value)
        future = self._sent.pop(key, None)
        if future is None or future.status != "finished":
            future = self._scatter(value)
        self._sent[key] = future
        if len(self._sent) > _SHARED_OBJECTS:
            del self._sent[next(iter(self._sent))]
        return future

    def _scatter(self, value: Any) -> Any:
        """To one worker, which hands it on. A broadcast never ends if a receiver dies."""
        for _ in range(_SEND_TRIES):
            with suppress(OSError, KeyError):  # what Dask raises if a worker dies meanwhile
                return self._client.scatter([value], hash=False)[0]
            self._client.wait_for_workers(1)
        raise GrnflowError(_NO_ANSWER)


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Cluster]:
    """Join a scheduler or, without an address, start a cluster that listens on loopback only."""
    distributed = import_extra("distributed", "dask")
    with ExitStack() as stack:
        stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL))
        address = scheduler or stack.enter_context(
            distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"--scheduler {scheduler}: no Dask scheduler answers there.") from error
        try:
            yield Cluster(stack.enter_context(client))
        except Exception as error:
            if client.status == "running" and not isinstance(
                error, distributed.comm.CommClosedError
            ):
                raise
            raise GrnflowError(_NO_ANSWER) from error
