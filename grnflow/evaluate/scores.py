"""A section of the evaluation: a ranking's scores and a selection's, each beside chance."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grnflow.evaluate.tally import Tally


class Cut(NamedTuple):
    """What passed the engine's cut."""

    selected: int
    correct: int
    """Selected items that are true."""
    found: int
    """True items that were selected. An undirected edge can find two."""
    draws: int
    """Candidates that the selection covers. An undirected edge can cover two."""


def section(tally: Tally, selection: Cut, top: Sequence[int] | None = None) -> dict[str, Any]:
    """Scores, with those that a random ranking and a random selection of this size would get."""
    selected, correct, found, draws = selection
    lucky = min(1.0, tally.density * (draws / selected if selected else 1))
    chance = {
        "auroc": 0.5,
        "average_precision": tally.density,
        "early_precision": tally.density,
        "early_precision_ratio": 1.0,
        **_precision_and_recall(lucky, draws / tally.total),
        **{f"true_in_top_{k}": min(k, tally.total) * tally.density for k in top or ()},
    }
    return {
        "candidates": tally.total,
        "known": tally.true,
        "selected": selected,
        "correct": correct,
        **tally.scores(),
        **_precision_and_recall(correct / selected if selected else 0.0, found / tally.true),
        **{f"true_in_top_{k}": float(tally.hits_within([k])[0]) for k in top or ()},
        "chance": chance,
    }


def _precision_and_recall(precision: float, recall: float) -> dict[str, float]:
    f1 = 2 * precision * recall / (precision + recall) if recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}
