"""One result as a row of scores, and its curves on grids that replicates share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from grnflow.recipe.benchmark import SCORES
from grnflow.result import Result
from grnflow.stats.arrays import Floats, Indices

SUBJECTS = {"edges": "", "regulators": "regulators_"}
"""The sections of an evaluation, with the prefix of their columns."""

_RATES = np.linspace(0, 1, 201)
_CUTOFFS = np.unique(np.append(np.arange(1, 101), np.logspace(2, 10, 161).round()))
GRIDS: dict[str, Any] = {
    "roc": _RATES,
    "precision_recall": _RATES,
    "f1": _CUTOFFS,
    "sensitivity": _CUTOFFS,
}
"""Each curve's x values. A curve by cutoff ends where its candidates do."""


def flat_scores(result: Result) -> dict[str, float | None]:
    """The columns of `scores.tsv` that this result has."""
    sections = {prefix: result.evaluation.get(subject, {}) for subject, prefix in SUBJECTS.items()}
    for part in "undirected", "prior", "outside_prior":
        sections[f"{part}_"] = sections[""].get(part, {})
    scores: dict[str, float | None] = {
        "network_edges": len(result.edges),
        "any_edge": not result.edges.empty,
    }
    for prefix, section in sections.items():
        chance = {f"chance_{name}": value for name, value in section.get("chance", {}).items()}
        scores |= {
            prefix + name: value
            for name, value in (section | chance).items()
            if prefix + name in SCORES or name.startswith("true_in_top_")
        }
    true = result.study.truth.edges
    return scores if true is None else scores | _exactness(result, true)


def _exactness(result: Result, true: Indices) -> dict[str, float | None]:
    """Whether the network has just the true genes, and just the true edges, direction aside."""
    found = set(map(frozenset, zip(result.edges["source"], result.edges["target"], strict=True)))
    known = set(map(frozenset, result.study.expression.genes[true]))
    return {
        "exact_genes": frozenset().union(*found) == frozenset().union(*known),
        "exact_edges": found == known,
    }


def curves_on_grids(evaluation: Mapping[str, Any]) -> dict[tuple[str, str], Floats]:
    gridded: dict[tuple[str, str], Floats] = {}
    for subject, section in evaluation.items():
        roc, steps, cut = (section["curves"][n] for n in ("roc", "precision_recall", "by_cutoff"))
        cutoffs = _CUTOFFS[section["candidates"] >= _CUTOFFS]
        reached = np.searchsorted(steps["recall"], _RATES - 1e-6)
        curves = {
            "roc": np.interp(_RATES, roc["fpr"], roc["tpr"]),
            "precision_recall": np.take(steps["precision"], reached, mode="clip"),
            **{
                name: np.interp(cutoffs, cut["cutoff"], cut[name]) for name in ("f1", "sensitivity")
            },
        }
        gridded |= {(subject, name): y.astype(np.float32) for name, y in curves.items()}
    return gridded
