"""Each promoter's best match to each motif, by lightmotif, across the workers, and cached."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import joblib
import numpy as np

from grnflow.errors import import_extra
from grnflow.inputs.motifs.matrices import BASES
from grnflow.runtime.machine import cache_folder
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.compiled import kernel

STEPS_PER_BIT = 100
"""Scores are rounded, so that equal matches tie, and the cache is small."""
NO_MATCH = -32_000
"""The score of a promoter without a stretch of known bases as long as the motif."""

_LANES = 32  # lightmotif cuts a sequence into this many lanes, or half as many
_TASK_PROMOTERS = 4 * _LANES
_LONGEST_PIECE = 4000
_CACHED_BASES = 10**8  # times motifs; a smaller scan takes less than a second
_CACHE_BYTES = 10**9


def best_scores(matrices: Sequence[Floats], promoters: Sequence[str], workers: int) -> Indices:
    """Motifs x promoters: the best log odds on either strand, in `STEPS_PER_BIT`.

    Promoters hold only A, C, G, T and N, which matches nothing.
    """
    import_extra("lightmotif", "promoters")
    if sum(map(len, promoters)) * len(matrices) >= _CACHED_BASES:
        with suppress(OSError):  # no folder is writable
            memory = joblib.Memory(cache_folder() / "motifs", verbose=0)
            memory.reduce_size(bytes_limit=_CACHE_BYTES)
            cached = memory.cache(_scan, ignore=["matrices", "promoters", "workers"])
            key = joblib.hash([list(matrices), "\n".join(promoters), STEPS_PER_BIT])
            return np.asarray(cached(matrices, promoters, workers, key))
    return _scan(matrices, promoters, workers)


def _scan(
    matrices: Sequence[Floats], promoters: Sequence[str], workers: int, key: str = ""
) -> Indices:
    """Long promoters are cut into overlapping pieces, and pieces of like length go together.

    `key` stands for the other arguments in the cache, which would otherwise store them.
    """
    import lightmotif

    strands = []
    for matrix in matrices:
        rows = dict(zip(BASES, matrix.tolist(), strict=True)) | {"N": [-np.inf] * matrix.shape[1]}
        forward = lightmotif.ScoringMatrix(rows)
        strands.append((forward, forward.reverse_complement()))
    overlap = max(matrix.shape[1] for matrix in matrices)
    firsts, pieces = [], list[str]()
    for promoter in promoters:
        firsts.append(len(pieces))
        starts = range(0, max(1, len(promoter)), _LONGEST_PIECE)
        pieces += [promoter[start : start + _LONGEST_PIECE + overlap] for start in starts]
    order = np.argsort(list(map(len, pieces)), kind="stable")
    tasks = [order[part] for part in blocks(len(order), _TASK_PROMOTERS)]
    calls = (joblib.delayed(_best_in)([pieces[at] for at in task], strands) for task in tasks)
    results = joblib.Parallel(workers, backend="threading", return_as="generator")(calls)
    scores = np.empty((len(matrices), len(pieces)), np.int16)
    for task, best in zip(tasks, results, strict=True):
        scores[:, task] = best
    return np.maximum.reduceat(scores, firsts, axis=1)


def _best_in(pieces: list[str], strands: list[tuple[Any, Any]]) -> Floats:
    """The pieces are padded to one length, so that each lane holds a whole number of them."""
    import lightmotif

    length, padded = len(pieces[-1]) + 1, pieces + [""] * (-len(pieces) % _LANES)
    sequence = lightmotif.stripe("".join(piece.ljust(length, "N") for piece in padded))
    best = np.full((len(strands), len(padded)), -np.inf, np.float32)
    for row, matrices in zip(best, strands, strict=True):
        for matrix in matrices if len(matrices[0]) < length else ():
            lanes = np.asarray(matrix.calculate(sequence))
            _raise_to_best(row.reshape(len(lanes), -1), lanes.T.reshape(-1, length, len(lanes)))
    return np.clip(np.round(STEPS_PER_BIT * best[:, : len(pieces)]), NO_MATCH, -NO_MATCH)


@kernel
def _raise_to_best(best: Floats, scores: Floats) -> None:
    """`best` is lanes x pieces, and `scores` is pieces x positions x lanes."""
    for piece in range(len(scores)):
        top = best[:, piece].copy()
        for position in range(scores.shape[1]):
            row = scores[piece, position]
            for lane in range(len(top)):
                top[lane] = row[lane] if row[lane] > top[lane] else top[lane]
        best[:, piece] = top
