"""The pairs that a rule scores, and a ranking's scores over them."""

from collections.abc import Iterator

import numpy as np

from grnflow.core.prior import Prior
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.recipe.evaluate import Rule
from grnflow.stats.arrays import Floats, Indices


def scored_roles(rule: Rule, roles: Roles, known: Indices) -> Roles:
    """The pairs that a rule scores."""
    if rule == "dream5":
        return Roles(
            np.intersect1d(roles.sources, known[:, 0]), np.intersect1d(roles.targets, known)
        )
    return roles


def pair_codes(edges: Indices) -> Indices:
    """One number for each (source, target) row."""
    return edges[:, 0].astype(np.int64) << 32 | edges[:, 1]


class RankedPairs:
    """A ranking, seen through the pairs of a rule."""

    def __init__(self, ranking: Ranking, pairs: Roles, genes: int) -> None:
        self.ranking, self.pairs = ranking, pairs
        self.row_of = _places(ranking.sources, pairs.sources, genes)
        self.column_of = _places(ranking.targets, pairs.targets, genes)

    def scores_of(self, edges: Indices) -> Floats:
        """The score of each (source, target) row; NaN if it is unranked or not among the pairs."""
        rows, columns = self.row_of[edges[:, 0]], self.column_of[edges[:, 1]]
        ranked = (rows >= 0) & (columns >= 0)
        scores = np.full(len(edges), np.nan, dtype=self.ranking.scores.dtype)
        scores[ranked] = self.ranking.scores[rows[ranked], columns[ranked]]
        return scores

    def ordered(self) -> Iterator[Floats]:
        """The scores of the ordered pairs, a block at a time."""
        return (scores for _, scores in self._blocks())

    def outside(self, prior: Prior) -> Iterator[Floats]:
        """The same, with the prior's pairs unranked."""
        for sources, scores in self._blocks():
            scores[prior.strengths[sources][:, self.ranking.targets].nonzero()] = np.nan
            yield scores

    def unordered(self) -> Iterator[Floats]:
        """The same, with only the better direction of each pair of genes left ranked."""
        targets = self.ranking.targets
        mutual = (self.row_of >= 0) & (self.column_of >= 0)
        columns = np.flatnonzero(mutual[targets])
        for sources, scores in self._blocks():
            rows = np.flatnonzero(mutual[sources])
            first, second = sources[rows], targets[columns]
            back = self.ranking.scores[np.ix_(self.row_of[second], self.column_of[first])].T
            forth = scores[np.ix_(rows, columns)]
            forth[(back > forth) | ((back == forth) & (first[:, None] > second))] = np.nan
            scores[np.ix_(rows, columns)] = forth
            yield scores

    def _blocks(self) -> Iterator[tuple[Indices, Floats]]:
        outside = self.column_of[self.ranking.targets] < 0
        for sources, scores in self.ranking.row_blocks():
            scores[self.row_of[sources] < 0] = np.nan
            scores[:, outside] = np.nan
            yield sources, scores


class ListedPairs:
    """The same view of a list of scored (source, target) rows, however many genes it spans."""

    def __init__(self, edges: Indices, scores: Floats, pairs: Roles) -> None:
        held = pairs.allow(*edges.T)
        self.pairs, self.edges, self.scores = pairs, edges[held], scores[held]
        self.codes, self.best = _best_of_each(pair_codes(self.edges), self.scores)

    def scores_of(self, edges: Indices) -> Floats:
        codes = pair_codes(edges)
        listed = np.isin(codes, self.codes)
        scores = np.full(len(edges), np.nan)
        scores[listed] = self.best[self.codes.searchsorted(codes[listed])]
        return scores

    def ordered(self) -> Iterator[Floats]:
        yield self.best

    def outside(self, prior: Prior) -> Iterator[Floats]:
        yield self.best[~prior.holds(self.codes >> 32, self.codes & 0xFFFFFFFF)]

    def unordered(self) -> Iterator[Floats]:
        yield _best_of_each(pair_codes(np.sort(self.edges, axis=1)), self.scores)[1]


def _best_of_each(codes: Indices, scores: Floats) -> tuple[Indices, Floats]:
    distinct, places = np.unique(codes, return_inverse=True)
    best = np.full(len(distinct), np.nan)
    np.fmax.at(best, places, scores)
    return distinct, best


def _places(genes: Indices, allowed: Indices, rows: int) -> Indices:
    """For each row of the matrix, its place among `genes`; -1 if it has none or is not allowed."""
    places = np.full(rows, -1)
    places[genes] = np.arange(len(genes))
    return np.where(np.isin(np.arange(rows), allowed), places, -1)
