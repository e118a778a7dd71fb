"""Finished scans, kept as plain arrays: a pickle in a shared cache could run anyone's code."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from grnflow.runtime.machine import cache_folder
from grnflow.stats.arrays import Indices

_MOST_BYTES = 10**9


def cached(key: str, compute: Callable[[], Indices]) -> Indices:
    """The array saved under this key. It is computed if that is absent, or fails its checksum."""
    file = cache_folder() / "motifs" / f"{key}.npz"
    with suppress(OSError, EOFError, KeyError, ValueError, BadZipFile), file.open("rb") as stream:
        return np.asarray(np.load(stream, allow_pickle=False)["scores"])
    scores = compute()
    with suppress(OSError):  # the run needs no cache
        file.parent.mkdir(parents=True, exist_ok=True)
        _drop_oldest(file.parent)
        unfinished = file.with_stem(uuid4().hex)
        np.savez(unfinished, scores=scores)
        unfinished.replace(file)
    return scores


def _drop_oldest(folder: Path) -> None:
    files = sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_mtime)
    for file, total in zip(files, accumulate(file.stat().st_size for file in files), strict=True):
        if total > _MOST_BYTES:
            file.unlink()
