"""Scoring the candidates of the first layer against the known regulators."""

from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.network import Network
from grnflow.core.study import Truth
from grnflow.evaluate.scores import Cut, section
from grnflow.evaluate.tally import Tally
from grnflow.recipe.evaluate import Evaluate
from grnflow.stats.arrays import Floats


def score_regulators(network: Network, truth: Truth, settings: Evaluate) -> dict[str, Any]:
    """The `regulators` section. At least one known regulator must be a source."""
    known, table = truth.regulators, network.ranked_regulators()
    assert known is not None
    table = table[table["layer"] == 1]
    rows, sources = network.rows(table["gene"]), network.roles.sources
    true = np.intersect1d(known, sources)
    scores = np.full(len(network.genes), np.nan)
    scores[rows] = _merit(table)
    selected = np.intersect1d(rows[table["selected"].to_numpy(bool)], sources)
    correct = int(np.isin(selected, true).sum())

    tally = Tally.count(scores[true], [scores[sources]], len(sources))
    return {
        "rule": "all",
        "known_missing": truth.regulators_missing,
        "known_unscored": len(known) - len(true),
        **section(tally, Cut(len(selected), correct, correct, len(selected)), settings.top),
        "curves": tally.curves(),
    }


def _merit(table: pd.DataFrame) -> Floats:
    """Higher for earlier rows, and equal for neighbours with the same evidence in every column.

    A table must put even such ties in some order, which should earn nothing.
    """
    evidence = table.drop(columns=["gene", "rank"]).select_dtypes("number").to_numpy(float)
    evidence = np.nan_to_num(evidence)
    falls = np.diff(evidence, axis=0, prepend=evidence[:1]).any(axis=1)
    return -np.cumsum(falls, dtype=float)
