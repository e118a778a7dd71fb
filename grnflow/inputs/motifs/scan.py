"""Each promoter's best match to each motif, by lightmotif, across the workers, and cached."""

import json
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from typing import Any

import joblib
import numpy as np

from grnflow.errors import import_extra
from grnflow.inputs.motifs.cache import cached
from grnflow.inputs.motifs.matrices import BASES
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


def best_scores(matrices: Sequence[Floats], promoters: Sequence[str], workers: int) -> Indices:
    """Motifs x promoters: the best log odds on either strand, in `STEPS_PER_BIT`.

    Promoters hold only A, C, G, T and N, which matches nothing.
    """
    import_extra("lightmotif", "promoters")
    scan = partial(_scan, matrices, promoters, workers)
    if sum(map(len, promoters)) * len(matrices) < _CACHED_BASES:
        return scan()
    content = [matrix.tolist() for matrix in matrices], list(promoters), STEPS_PER_BIT
    return cached(sha256(json.dumps(content).encode()).hexdigest(), scan)


def _scan(matrices: Sequence[Floats], promoters: Sequence[str], workers: int) -> Indices:
    """Long promoters are cut into overlapping pieces, and pieces of like length go together."""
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
