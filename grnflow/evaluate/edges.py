"""Scoring edges against a gold standard: directed, undirected, and the arrows alone."""

from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.network import Network
from grnflow.core.roles import Roles
from grnflow.core.study import Truth
from grnflow.evaluate.pairs import ListedPairs, RankedPairs, pair_codes, scored_roles
from grnflow.evaluate.prior import score_prior
from grnflow.evaluate.scores import Cut, section
from grnflow.evaluate.tally import Tally
from grnflow.recipe.evaluate import Evaluate
from grnflow.stats.arrays import Indices, Mask, pair_keys


def score_edges(network: Network, truth: Truth, settings: Evaluate) -> dict[str, Any]:
    """The `edges` section. At least one known edge must be among the rule's pairs."""
    known = truth.edges
    assert known is not None
    pairs = scored_roles(settings.rule, network.roles, known)
    true = known[pairs.allow(*known.T)]
    edges, directed = network.ends, network.edges["directed"].to_numpy()
    ranked: RankedPairs | ListedPairs
    if network.ranking is None:
        strength = network.edges["score"].to_numpy()
        arcs = np.concatenate([edges, edges[~directed, ::-1]])
        ranked = ListedPairs(arcs, np.append(strength, strength[~directed]), pairs)
    else:
        ranked = RankedPairs(network.ranking, pairs, len(network.genes))

    tally = Tally.count(ranked.scores_of(true), ranked.ordered(), pairs.pairs)
    direction = _direction(edges[directed], known)
    scores = section(tally, _selection(edges, directed, true, pairs), settings.top)
    scores["chance"]["direction_accuracy"] = 0.5
    return {
        "rule": settings.rule,
        "known_missing": truth.edges_missing,
        "known_unscored": len(known) - len(true),
        **direction,
        **scores,
        "undirected": _undirected(ranked, edges, known, tally),
        **(score_prior(prior, ranked, true) if (prior := network.roles.prior) else {}),
        "curves": tally.curves(),
    }


def _selection(edges: Indices, directed: Mask, true: Indices, pairs: Roles) -> Cut:
    """An undirected edge is true if either direction is. Edges outside the pairs do not count."""
    arcs = np.concatenate([edges, edges[:, ::-1]])
    scored = pairs.allow(*arcs.T) & np.concatenate([np.ones_like(directed), ~directed])
    codes = pair_codes(arcs)
    hits = scored & _among(codes, pair_codes(true))
    return Cut(
        selected=int(scored.reshape(2, -1).any(axis=0).sum()),
        correct=int(hits.reshape(2, -1).any(axis=0).sum()),
        found=len(_distinct(codes[hits])),
        draws=len(_distinct(codes[scored])),
    )


def _direction(arrows: Indices, known: Indices) -> dict[str, Any]:
    """The share of arrows that point the right way, among those on a known one-way edge."""
    codes = pair_codes(known)
    along = _among(pair_codes(arrows), codes)
    against = _among(pair_codes(arrows[:, ::-1]), codes)
    judged = int(np.sum(along != against))
    right = int(np.sum(along & ~against))
    return {"arrows_judged": judged, "direction_accuracy": right / judged if judged else None}


def _undirected(
    ranked: RankedPairs | ListedPairs, edges: Indices, known: Indices, directed: Tally
) -> dict[str, Any]:
    """Scores over unordered pairs, each ranked by its better direction."""
    pairs = ranked.pairs

    def unordered(edges: Indices) -> Indices:
        scored = edges[pairs.allow(*edges.T) | pairs.allow(*edges.T[::-1])]
        return _distinct(pair_keys(*scored.T))

    true, selected = unordered(known), unordered(edges)
    tally = directed
    if (pairs.unordered_pairs, len(true)) != (directed.total, directed.true):
        ends = np.column_stack(np.divmod(true, 1 << 32))
        true_scores = np.fmax(ranked.scores_of(ends), ranked.scores_of(ends[:, ::-1]))
        tally = Tally.count(true_scores, ranked.unordered(), pairs.unordered_pairs)
    correct = int(_among(selected, true).sum())
    return section(tally, Cut(len(selected), correct, correct, len(selected)))


def _among(codes: Indices, known: Indices) -> Mask:
    """By hashing, where `np.isin` would sort them all."""
    return np.asarray(pd.Index(codes, copy=False).isin(known))


def _distinct(codes: Indices) -> Indices:
    ordered = np.sort(codes)
    return ordered[np.diff(ordered, prepend=-1) > 0]
