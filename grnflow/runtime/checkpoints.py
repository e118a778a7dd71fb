"""Finished tasks, saved as a run goes, so that the same command can carry on after a kill."""

import hashlib
import os
import pickle
import shutil
from pathlib import Path
from typing import Any

from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError, counted
from grnflow.runtime.machine import cache_folder


class Checkpoints:
    """The saved work for one result folder. Work saved under another fingerprint is discarded.

    The files are pickles, so they lie in the user's own cache, never in a folder that is shared.
    """

    def __init__(self, output: Path, fingerprint: str, audit: Audit) -> None:
        self._root = cache_folder() / "checkpoints" / _digest(os.fsencode(output))
        self._folder = self._root / _digest(fingerprint.encode())
        self._audit = audit
        self._can_save = True
        self._saved: dict[int, set[int]] = {}
        if not os.access(self._folder, os.R_OK):
            self.discard()
        for file in self._folder.glob("*.pickle"):
            stage, index = map(int, file.stem.split("-"))
            self._saved.setdefault(stage, set()).add(index)
        if tasks := sum(map(len, self._saved.values())):
            message = f"Carrying on from {counted(tasks, 'finished task')} of an interrupted run."
            audit.record("resumed", message, tasks=tasks)

    def saved(self, stage: int) -> set[int]:
        return self._saved.get(stage, set())

    def load(self, stage: int, index: int) -> Any:
        file = self._folder / f"{stage}-{index}.pickle"
        try:
            return pickle.loads(file.read_bytes())
        except (pickle.UnpicklingError, EOFError) as error:
            file.unlink()
            raise GrnflowError(
                f"The checkpoint {file} was damaged, and is removed. Run the same command again."
            ) from error

    def save(self, stage: int, index: int, result: Any) -> None:
        if not self._can_save:
            return
        file = self._folder / f"{stage}-{index}.partial"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with file.open("wb") as stream:
                pickle.dump(result, stream, pickle.HIGHEST_PROTOCOL)
            file.replace(file.with_suffix(".pickle"))
        except OSError as error:
            self._can_save = False
            self._audit.warn(
                "checkpoints",
                f"Finished work can no longer be saved ({error.strerror}), so an interruption "
                "would lose it. Set GRNFLOW_CACHE to a writable folder with room.",
            )

    def discard(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
