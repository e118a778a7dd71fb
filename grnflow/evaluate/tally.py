"""The scores of a ranking, from one pass over its blocks.

Every score depends only on how many items lie above and beside each true one. So those are
counted, and the items are never held or sorted together.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grnflow.stats.arrays import Floats, Indices

CURVE_POINTS = 300
_DIGITS = 6


@dataclass(frozen=True)
class Tally:
    """The corners of a ranking's ROC curve, as counts: from nothing kept to everything.

    Between two corners lies one group of ties, or false items alone.
    """

    kept: Indices
    hits: Indices
    early: tuple[int, int]
    """Hits and items among the best k, with k true items in all and with ties at the boundary."""

    @classmethod
    def count(cls, true_scores: Floats, blocks: Iterable[Floats], total: int) -> "Tally":
        """Count `total` items, whose ranked scores, the true ones included, come in blocks.

        NaN is unranked, as is any item that no block holds. Unranked items tie for last.
        """
        true = _ascending(true_scores)
        levels = np.unique(true)[::-1]
        kept = np.zeros(2 * len(levels), dtype=np.int64)
        best, early, ranked = true[:0], 0, 0
        for block in blocks:
            scores = _ascending(block)
            if len(scores):
                kept += _above_and_from(scores, levels)
                best, early = _merge_best(best, early, scores, len(true_scores))
                ranked += len(scores)
        return cls(
            kept=np.concatenate([[0], kept, [ranked, total]]),
            hits=np.concatenate(
                [[0], _above_and_from(true, levels), [len(true), len(true_scores)]]
            ),
            early=(int(np.sum(true >= best[0])) if early else 0, early),
        )

    @property
    def total(self) -> int:
        return int(self.kept[-1])

    @property
    def true(self) -> int:
        return int(self.hits[-1])

    @property
    def density(self) -> float:
        return self.true / self.total

    def scores(self) -> dict[str, float | None]:
        """AUROC (None if every item is true), average precision and early precision."""
        misses, hits = self.kept - self.hits, self.hits
        area = np.sum(np.diff(misses) * (hits[1:] + hits[:-1]) / 2)
        precision = hits[1:] / np.maximum(self.kept[1:], 1)
        if self.early[1] >= self.true:
            early = self.early[0] / self.early[1]
        else:  # a short list is filled up at random, or listing one sure edge would beat all
            early = float(self.hits_within([self.true])[0]) / self.true
        return {
            "auroc": float(area / self.true / misses[-1]) if misses[-1] else None,
            "average_precision": float(np.sum(np.diff(hits) * precision) / self.true),
            "early_precision": early,
            "early_precision_ratio": early / self.density,
        }

    def hits_within(self, cutoffs: Sequence[int] | Indices) -> Floats:
        """True items among the best so many. A cut through ties takes its share of them."""
        return np.interp(cutoffs, self.kept, self.hits)

    def curves(self) -> dict[str, dict[str, list[Any]]]:
        """ROC, precision-recall, and the scores of keeping the best `cutoff` items."""
        false = max(self.total - self.true, 1)
        corners = _thinned(np.flatnonzero(np.diff(self.kept, prepend=-1)))
        gains = _thinned(np.flatnonzero(np.diff(self.hits, prepend=0)))
        cutoffs = np.arange(1, min(self.total, CURVE_POINTS) + 1)
        if self.total > CURVE_POINTS:
            cutoffs = np.unique(np.geomspace(1, self.total, CURVE_POINTS).round().astype(np.int64))
        hits = self.hits_within(cutoffs)
        return {
            "roc": _lists(
                fpr=(self.kept - self.hits)[corners] / false, tpr=self.hits[corners] / self.true
            ),
            "precision_recall": _lists(
                recall=self.hits[gains] / self.true, precision=self.hits[gains] / self.kept[gains]
            ),
            "by_cutoff": _lists(
                cutoff=cutoffs,
                sensitivity=hits / self.true,
                specificity=1 - (cutoffs - hits) / false,
                precision=hits / cutoffs,
                f1=2 * hits / (cutoffs + self.true),
            ),
        }


def _ascending(scores: Floats) -> Floats:
    """The ranked scores, sorted."""
    ordered = np.sort(scores, axis=None)
    return ordered[: ordered.searchsorted(ordered.dtype.type(np.nan))]


def _above_and_from(ascending: Floats, levels: Floats) -> Indices:
    """For each level in turn: how many scores exceed it, and how many reach it."""
    places = ascending.searchsorted(levels, "right"), ascending.searchsorted(levels, "left")
    return len(ascending) - np.column_stack(places).ravel()


def _merge_best(best: Floats, reach: int, ascending: Floats, k: int) -> tuple[Floats, int]:
    """The best k scores once a block is added, and how many scores so far reach the last."""
    merged = np.sort(np.concatenate([best, ascending[-k:]]))[-k:]
    if len(best) and merged[0] > best[0]:
        reach = int(np.sum(best >= merged[0]))
    return merged, reach + len(ascending) - int(ascending.searchsorted(merged[0]))


def _thinned(points: Indices) -> Indices:
    if len(points) <= CURVE_POINTS:
        return points
    return points[np.linspace(0, len(points) - 1, CURVE_POINTS).round().astype(int)]


def _lists(**columns: Floats | Indices) -> dict[str, list[Any]]:
    return {name: values.round(_DIGITS).tolist() for name, values in columns.items()}
