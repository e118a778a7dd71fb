"""What passes from an earlier result to the one that replaces it: users' files, and permissions."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grnflow.core.audit import Audit
from grnflow.errors import some
from grnflow.outputs.manifest import MANIFEST, Manifest

EARLIER = "earlier"


def keep_the_rest(folder: Path, manifest: Manifest, draft: Path, audit: Audit) -> None:
    """Copy into the draft every file of the folder that is not provably as grnflow wrote it."""
    changed = manifest.changed(folder)
    written = {folder / name for name in (MANIFEST, *manifest.files) if name not in changed}
    renamed = _merge(folder, draft, lambda path: path not in written)
    if renamed:
        names = some(path.relative_to(draft).as_posix() for path in renamed)
        audit.note("kept", f"Kept the files that you changed or added, as {names}.")
    if not manifest.sha256:
        copy = _free(draft / EARLIER)
        copy.mkdir()
        _merge(folder, copy, lambda path: path in written)
        message = "The earlier result has no checksums to show whether you edited it"
        audit.note("kept", f"{message}, so it is kept in {copy.name}/.")


def copy_access(old: Path, new: Path) -> None:
    """What was private stays private: the group, the mode and any access list."""
    _copy_group(old, new)
    shutil.copystat(old, new)
    os.utime(new)


def _merge(old: Path, new: Path, is_kept: Callable[[Path], bool]) -> list[Path]:
    """Copy the kept files of one folder into another. Gives the copies that needed a new name."""
    renamed = []
    # Longest first, so that an earlier `edges.yours.tsv` keeps its name.
    for path in sorted(old.iterdir(), key=lambda path: -len(path.name)):
        copy = new / path.name
        if path.is_dir() and not path.is_symlink():
            copy = copy if copy.is_dir() else _free(copy)
            copy.mkdir(mode=0o700, exist_ok=True)
            renamed += _merge(path, copy, is_kept)
            if any(copy.iterdir()) or (is_kept(path) and not any(path.iterdir())):
                copy_access(path, copy)
            else:
                copy.rmdir()
        elif path.is_symlink() or path.is_file():
            if copy.is_file() and not path.is_symlink():
                copy_access(path, copy)
            if is_kept(path):
                copy = _free(copy)
                shutil.copy2(path, copy, follow_symlinks=False)
                renamed += [copy] * (copy.name != path.name)
                if not path.is_symlink():
                    _copy_group(path, copy)
    return renamed


def _copy_group(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # a group that the user is not in
            os.chown(new, -1, old.stat().st_gid)


def _free(path: Path) -> Path:
    while os.path.lexists(path):
        path = path.with_stem(f"{path.stem}.yours")
    return path
