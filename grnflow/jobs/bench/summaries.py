"""Replicates, summed up: means with intervals, mean curves, and counts of edges and genes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from grnflow.jobs.bench.cells import Outcome
from grnflow.jobs.bench.scoring import GRIDS
from grnflow.stats.arrays import Floats

Row = dict[str, Any]

_SHARES = ("auroc", "precision", "recall", "f1", "accuracy")
"""How the names of scores from 0 to 1 end."""


def describe(values: Iterable[float | None]) -> Row:
    """The mean with its 95% interval (Student's; Wilson's for yes-or-no), and the quartiles."""
    given = [value for value in values if value is not None]
    if not given:
        return {"n": 0}
    n, mean = len(given), float(np.mean(given))
    if isinstance(given[0], bool):
        low, high = proportion_confint(np.sum(given), n, method="wilson")
    else:
        low, high = DescrStatsW(given).tconfint_mean() if n > 1 else (np.nan, np.nan)
    q1, median, q3 = np.quantile(np.array(given, dtype=float), [0.25, 0.5, 0.75])
    interval = {"ci_low": low, "ci_high": high}
    return {"n": n, "mean": mean, **interval, "median": median, "q1": q1, "q3": q3}


def describe_score(outcomes: Sequence[Outcome], name: str) -> Row:
    """A score over the replicates, with its interval cut to the values that it can take."""
    row = describe(outcome.scores.get(name) for outcome in outcomes)
    most = 1 if name.endswith(_SHARES) else None
    return row | {end: np.clip(row[end], 0, most) for end in ("ci_low", "ci_high") if end in row}


def mean_curves(outcomes: Sequence[Outcome]) -> dict[tuple[str, str], tuple[Floats, Floats]]:
    """The x and mean y of each curve, as far as all replicates reach."""
    means = {}
    for key in dict.fromkeys(key for outcome in outcomes for key in outcome.curves):
        curves = [outcome.curves[key] for outcome in outcomes if key in outcome.curves]
        length = min(map(len, curves))
        means[key] = GRIDS[key[1]][:length], np.mean([y[:length] for y in curves], axis=0)
    return means


def count_edges(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    """A row for each pair that was ever true or found, written the way that the truth points."""
    true = Counter(edge for outcome in outcomes for edge in outcome.true_edges)
    found: Counter[frozenset[str]] = Counter()
    lines: Counter[frozenset[str]] = Counter()
    arrows: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        found.update({frozenset((a, b)) for a, b, _ in outcome.edges})
        lines.update({frozenset((a, b)) for a, b, directed in outcome.edges if not directed})
        arrows.update({(a, b) for a, b, directed in outcome.edges if directed})
    false = [(min(pair), max(pair)) for pair in set(found) - set(map(frozenset, true))]
    for source, target in (*sorted(true), *sorted(false)):
        pair = frozenset((source, target))
        yield {
            "source": source,
            "target": target,
            "n": len(outcomes),
            "true": true[source, target],
            "found": found[pair],
            "forward": arrows[source, target],
            "backward": arrows[target, source],
            "undirected": lines[pair],
        }


def count_genes(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    """A row for each gene that was ever in the true network or in the one found."""
    true = Counter(g for outcome in outcomes for g in {g for e in outcome.true_edges for g in e})
    found = Counter(g for outcome in outcomes for g in {g for e in outcome.edges for g in e[:2]})
    for gene in sorted(true | found):
        yield {"gene": gene, "n": len(outcomes), "true": true[gene], "found": found[gene]}
