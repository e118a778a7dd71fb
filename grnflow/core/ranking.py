"""The score of every pair, significant or not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grnflow.stats.arrays import Floats, Indices, blocks, same_genes

_BLOCK_PAIRS = 4_000_000


@dataclass(frozen=True)
class Ranking:
    """Scores as a float32 matrix from `Context.score_matrix`: higher is better, NaN is unranked.

    A very large matrix lies on disk, so read it through `row_blocks`.
    """

    sources: Indices
    """The expression row behind each row of `scores`."""
    targets: Indices
    """The expression row behind each column of `scores`."""
    scores: Floats

    @classmethod
    def of_pairs(cls, sources: Indices, targets: Indices, scores: Floats) -> "Ranking":
        """The ranking of a list of pairs. A repeated pair keeps its best score."""
        rows, row_of = np.unique(sources, return_inverse=True)
        columns, column_of = np.unique(targets, return_inverse=True)
        matrix = np.full((len(rows), len(columns)), np.nan, dtype=np.float32)
        np.fmax.at(matrix, (row_of, column_of), scores)
        return cls(rows, columns, matrix)

    def row_blocks(self) -> Iterator[tuple[Indices, Floats]]:
        """A few sources at a time, with a copy of their scores in which self-pairs are NaN."""
        for block in blocks(len(self.sources), _BLOCK_PAIRS // max(1, len(self.targets))):
            sources, scores = self.sources[block], np.array(self.scores[block])
            scores[same_genes(sources, self.targets)] = np.nan
            yield sources, scores

    def best(self, count: int) -> tuple[Indices, Indices, Floats]:
        """Sources, targets and scores of the best pairs, best first, with ties in matrix order."""
        places, kept = np.empty(0, np.int64), np.empty(0, self.scores.dtype)
        start = 0
        for _, block in self.row_blocks() if count else ():
            scores = block.ravel()
            if len(kept) == count:
                found = np.flatnonzero(scores > kept.min())
            else:
                found = np.flatnonzero(scores >= _least_of_best(scores, count))
            places, kept = np.append(places, start + found), np.append(kept, scores[found])
            if len(kept) > count:
                last = _least_of_best(kept, count)
                keep = kept > last
                keep[np.flatnonzero(kept == last)[: count - keep.sum()]] = True
                places, kept = places[keep], kept[keep]
            start += scores.size
        order = np.argsort(-kept, kind="stable")
        rows, columns = np.divmod(places[order], max(1, len(self.targets)))
        return self.sources[rows], self.targets[columns], kept[order]


def _least_of_best(scores: Floats, count: int) -> float:
    """By sorting, since `np.partition` is slow where most scores tie."""
    best = np.sort(-scores)[:count]  # NaN sorts last
    return -float(np.fmax.reduce(best, initial=-np.inf))
