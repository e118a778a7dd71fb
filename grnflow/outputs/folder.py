"""A result folder that appears whole or not at all, and replaces only its own recipe's work."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError, UserError
from grnflow.outputs.keeping import copy_access, keep_the_rest
from grnflow.outputs.manifest import MANIFEST, Maker, Manifest, read_manifest, write_manifest
from grnflow.outputs.records import LOCKS
from grnflow.recipe.files import input_paths, path_from
from grnflow.recipe.load import read
from grnflow.recipe.lock import pinned
from grnflow.recipe.settings import Settings

_REMEDY = "Choose another folder with -o or output."


@dataclass(frozen=True)
class Destination:
    """A folder, and the job that means to write it."""

    folder: Path
    maker: Maker
    name: str = ""
    inputs: Sequence[Path] = ()

    @classmethod
    def of(cls, command: str, source: Path | str, settings: Settings, folder: Path) -> Self:
        """`source` is the file that the command was given or, without one, the name."""
        folder = folder.resolve()
        place = path_from(folder, source.resolve()) if isinstance(source, Path) else source
        content = pinned(settings, folder) | {"compute": None, "versions": None}
        maker = Maker(
            command=command, file=Path(source).name, place=_digest(place), settings=_digest(content)
        )
        return cls(folder, maker, str(content.get("name")), input_paths(settings))

    def check(self) -> Manifest | None:
        """Refuse a place where the result would overwrite something else, or cannot be put.

        Gives the manifest of the result that it would replace.
        """
        folder, earlier = self.folder, read_manifest(self.folder)
        if earlier:
            self._check_own(earlier)
        elif folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise UserError(f"{folder} exists and is not a grnflow result, so it stays. {_REMEDY}")
        if Path.cwd().is_relative_to(folder) or os.path.ismount(folder):
            raise UserError(
                f"{folder} is the working directory or a mount point, which a result cannot "
                "replace. Name a folder inside it."
            )
        parent = next(parent for parent in folder.parents if parent.exists())
        for place in (parent, folder):
            if place.exists() and not (place.is_dir() and os.access(place, os.W_OK)):
                raise UserError(f"{place} is not a folder that you can write to. {_REMEDY}")
        return earlier

    def _check_own(self, earlier: Manifest) -> None:
        written = {self.folder / name for name in (MANIFEST, *earlier.files)}
        for path in self.inputs:
            if path.resolve() in written:
                raise UserError(
                    f"Replacing {self.folder} would lose the input {path.name}. {_REMEDY}"
                )
        other = earlier.made_by
        if not (self.maker.is_same_recipe(other) if other else self._has_own_lock(earlier)):
            made_by = f" (grnflow {other.command} {other.file})" if other else ""
            raise UserError(
                f"{self.folder} holds the result of another recipe or command{made_by}, "
                f"so it stays. {_REMEDY} Or remove this one, if you no longer need it."
            )

    def _has_own_lock(self, earlier: Manifest) -> bool:
        """All that tells who made a result of release 0.1.0. It is then kept whole, to be safe."""
        locks = [lock for lock in LOCKS.values() if lock in earlier.files]
        if self.maker.command not in LOCKS:
            return not locks
        own = LOCKS[self.maker.command]
        return own in locks and read(self.folder / own).data["name"] == self.name

    @contextmanager
    def draft(self, audit: Audit) -> Iterator[Path]:
        """Claim the folder, and give a draft to fill, which takes its place on success."""
        folder = self.folder
        self.check()
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft, previous = _beside(folder, "draft"), _beside(folder, "previous")
        with _claimed(folder):
            if read_manifest(previous) and not self.check():  # killed between the renames below
                _remove(folder)  # empty, if it is there
                previous.rename(folder)
                self.check()
            _remove(draft)
            _remove(previous)
            try:
                draft.mkdir()
                if folder.exists():
                    copy_access(folder, draft)
                yield draft
                self._complete(draft, audit)
                if folder.exists():
                    folder.rename(previous)
                draft.rename(folder)
                _remove(previous)
            except OSError as error:
                raise GrnflowError(
                    f"The result could not be written to {folder}: {error.strerror or error}. "
                    "Any earlier result is unchanged, and the same command will carry on."
                ) from error
            finally:
                if previous.exists() and not folder.exists():
                    previous.rename(folder)
                _remove(draft)

    def _complete(self, draft: Path, audit: Audit) -> None:
        earlier, maker = self.check(), self.maker
        if earlier and earlier.made_by and earlier.made_by.place != maker.place:
            maker = earlier.made_by  # a lock or a copy repeats a recipe, and does not take over
        write_manifest(draft, maker)
        if earlier:
            keep_the_rest(self.folder, earlier, draft, audit)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _beside(folder: Path, purpose: str) -> Path:
    """A hidden name that nothing of the user's will have, since what has it is deleted."""
    return folder.with_name(f".{folder.name}.grnflow-{purpose}")


def _remove(folder: Path) -> None:
    """Delete a draft or a replaced result, with the write-protected copies that it may hold."""
    for parent, _, files in os.walk(folder) if not folder.is_symlink() else ():
        for name in files if os.name == "nt" else ["."]:  # what must be writable for a deletion
            with suppress(OSError):
                Path(parent, name).chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    path = _beside(folder, "lock")
    try:
        claim = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another run is writing to {folder}. Wait for it, or choose another folder with -o."
        ) from None
    with claim:
        try:
            yield
        finally:
            if os.name == "posix":  # filelock retries a claim on a file that was removed meanwhile
                path.unlink(missing_ok=True)
