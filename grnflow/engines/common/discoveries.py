"""The pairs that pass a correction, picked from a stream in bounded memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from grnflow.recipe.significance import Significance
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.corrections import adjust


class Pairs(NamedTuple):
    """Tested pairs, as flat arrays. Genes are given by their rows."""

    sources: Indices
    targets: Indices
    scores: Floats
    """What the pairs are ranked by."""
    measured: Floats
    """The values that were tested."""
    p_values: Floats

    def take(self, which: Indices | Mask) -> "Pairs":
        places = np.flatnonzero(which) if which.dtype == bool else which  # quicker than five masks
        return Pairs._make(column[places] for column in self)

    @classmethod
    def join(cls, parts: Iterable["Pairs"]) -> "Pairs":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class Discoveries:
    """Collects the `limit` most significant pairs of a family of tests, with exact q-values.

    It must be shown every pair with p up to alpha. Of the pairs past the limit it keeps the
    p-values alone, and only those small enough to lower the q-value of a pair within it.
    """

    def __init__(self, tests: int, significance: Significance, limit: int) -> None:
        self.tests, self.significance, self.limit = tests, significance, limit
        self.smallest_p_value = 1.0
        self._parts: list[Pairs] = []
        self._ceiling = significance.alpha
        self._rest: Floats = np.empty(0)
        self._repeats: Indices = np.empty(0, dtype=np.int64)

    def add(self, pairs: Pairs) -> None:
        self.smallest_p_value = float(pairs.p_values.min(initial=self.smallest_p_value))
        self._parts.append(pairs.take(pairs.p_values <= self._ceiling))
        if sum(len(part.scores) for part in self._parts) > 2 * self.limit + len(self._rest):
            self._trim()

    def passed(self) -> tuple[Pairs, Floats, bool]:
        """The pairs that pass, best score first; their q-values; whether the limit cut any."""
        pairs = self._trim()
        count = len(pairs.scores)
        p_values = np.append(pairs.p_values, self._rest)
        repeats = np.append(np.ones(count, dtype=np.int64), self._repeats)
        q_values = adjust(p_values, self.significance.correction, self.tests, repeats)
        passes = q_values <= self.significance.alpha
        kept = np.flatnonzero(passes[:count])
        kept = kept[np.argsort(-pairs.scores[kept], kind="stable")]
        return pairs.take(kept), q_values[kept], bool(passes[count:].any())

    def _trim(self) -> Pairs:
        pairs = Pairs.join(self._parts)
        if len(pairs.scores) > self.limit:
            last = np.partition(pairs.p_values, self.limit - 1)[self.limit - 1]
            keep, tied = pairs.p_values < last, np.flatnonzero(pairs.p_values == last)
            tied = tied[np.argsort(-pairs.scores[tied], kind="stable")]
            keep[tied[: self.limit - keep.sum()]] = True
            # Under BH the last pair's q is at most this, and no p-value above a q can lower it.
            self._ceiling = min(self._ceiling, last * self.tests / self.limit)
            self._set_aside(pairs.p_values[~keep])
            pairs = pairs.take(keep)
        self._parts = [pairs]
        return pairs

    def _set_aside(self, p_values: Floats) -> None:
        p_values, repeats = np.unique(p_values, return_counts=True)
        p_values, repeats = np.append(self._rest, p_values), np.append(self._repeats, repeats)
        matter = p_values <= max(self._ceiling, float(p_values.min()))
        self._rest, self._repeats = p_values[matter], repeats[matter]
