"""Finished tasks, saved as a run goes, so that the same command can carry on after a kill."""

import errno
import hashlib
import os
import pickle
import shutil
import stat
from pathlib import Path
from typing import Any

from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError, counted
from grnflow.runtime.machine import cache_folder

_REMEDY = "Set GRNFLOW_CACHE to a folder of your own, with room."


class Checkpoints:
    """The saved work for one result folder. Work saved under another fingerprint is discarded.

    Loading a pickle runs code, so only what nobody else can have written is loaded.
    """

    def __init__(self, output: Path, fingerprint: str, audit: Audit) -> None:
        self._root = cache_folder() / "checkpoints" / _digest(os.fsencode(output))
        self._folder = self._root / _digest(fingerprint.encode())
        self._audit = audit
        self._can_save = True
        self._saved: dict[int, set[int]] = {}
        files = list(self._folder.glob("*.pickle")) if self._is_safe() else []
        if not (files and all(_is_private(file.lstat()) for file in files)):
            files = []
            self.discard()
        for file in files:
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
            with file.open("rb") as stream:
                if not (self._is_safe() and _is_private(os.fstat(stream.fileno()))):
                    raise GrnflowError(f"Someone else may have changed {file}. {_REMEDY}")
                return pickle.load(stream)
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
            for folder in (self._root, self._folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._is_safe():
                raise PermissionError(errno.EACCES, "others can write to its folder")
            file.touch(mode=0o600)
            with file.open("wb") as stream:
                pickle.dump(result, stream, pickle.HIGHEST_PROTOCOL)
            file.replace(file.with_suffix(".pickle"))
        except OSError as error:
            self._can_save = False
            self._audit.warn(
                "checkpoints",
                f"Finished work can no longer be saved ({error.strerror}), so an interruption "
                f"would lose it. {_REMEDY}",
            )

    def discard(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _is_safe(self) -> bool:
        folders = self._root, self._folder
        return all(os.access(path, os.R_OK) and _is_private(path.lstat()) for path in folders)


def _is_private(status: os.stat_result) -> bool:
    """Whether it is no link, and only this user can write to it.

    Windows states neither owner nor mode, and there the default cache lies in the user's profile.
    """
    if not hasattr(os, "geteuid"):
        return True
    is_open = stat.S_ISLNK(status.st_mode) or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid == os.geteuid() and not is_open


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
