"""The default network: each target's best-ranked sources, tested in turn."""

import numpy as np
import pandas as pd

from grnflow.core.ranking import Ranking
from grnflow.engines.direct.profiles import Profiles, beyond
from grnflow.engines.direct.ranking import Ranked
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Mask, blocks
from grnflow.stats.correlations import critical_correlation
from grnflow.stats.tails import correlation_shapes, correlation_tail

HALVES = 50
STABLE_P = 0.01
_STRAIGHT_PENALTY = 2
_BEND_PENALTY = 10
_TASK_VALUES = 250_000


def tested_pairs(
    ranked: Ranked, parents: int, profiles: Profiles, context: Context
) -> pd.DataFrame:
    """The test of each target's best sources, best score first. Genes are given by their rows.

    Two genes that may regulate each other appear at most once, in the better-scored direction.
    """
    ranking, samples = ranked.ranking, profiles.levels.shape[1]
    columns = np.arange(len(ranking.targets))[:, None]
    is_self = ranking.sources[ranked.shortlists] == ranking.targets[columns]
    scores = np.where(is_self, -1, ranking.scores[ranked.shortlists, columns])
    best = np.argsort(-scores, kind="stable")[:, : min(parents, ranked.fit.samples // 2 - 1)]
    sources = ranking.sources[ranked.shortlists[columns, best]]
    halves = context.rng("halves").permuted(np.tile(np.arange(samples) % 2, (HALVES, 1)), axis=1)
    cuts = blocks(len(sources), _TASK_VALUES // samples)
    tasks = [(ranking.targets[cut], sources[cut]) for cut in cuts]
    shared = profiles, ranked.fit.samples, halves.T.astype(np.float32)
    tests = context.map("Testing edges", in_turn, tasks, *shared)
    pairs = pd.concat(tests, ignore_index=True).assign(
        score=scores[columns, best].ravel(), probability=ranked.probabilities[columns, best].ravel()
    )
    return pairs[_leads(pairs, ranking)].sort_values("score", ascending=False, kind="stable")


def _leads(pairs: pd.DataFrame, ranking: Ranking) -> Mask:
    """Whether each pair outscores its reverse, if it has one."""
    sources, targets, scores = (pairs[key].to_numpy() for key in ("source", "target", "score"))
    rows = pd.Index(ranking.sources).get_indexer(targets)
    columns = pd.Index(ranking.targets).get_indexer(sources)
    reverse = np.where((rows >= 0) & (columns >= 0), ranking.scores[rows, columns], -1)
    return np.asarray((scores > reverse) | ((scores == reverse) & (sources < targets)))


def in_turn(
    task: tuple[Indices, Indices], profiles: Profiles, samples: int, halves: Floats
) -> pd.DataFrame:
    """Test each of a target's sources alone, and given those that are ranked above it.

    A source enters by its normal scores or by its bend, whichever follows the target more closely,
    and pays for that choice; the rarer U-shape pays more. The p-value is the larger of the two
    tests', or 1 if they differ in sign.

    `samples` is their effective number. Each column of `halves` marks half of them.
    """
    targets, ranked_sources = task
    rest = target = profiles.responses[targets]
    bases: list[Floats] = []
    tests = []
    for sources in ranked_sources.T:
        straight = profiles.responses[sources]
        bend = profiles.bends[sources]
        is_straight = np.abs(np.vecdot(straight, target)) >= np.abs(np.vecdot(bend, target))
        source = np.where(is_straight[:, None], straight, bend)
        new = beyond(source, bases)
        plain, p_plain = _correlate(source, target, samples)
        partial, p_partial = _correlate(new, rest, samples - len(bases))
        penalty = np.where(is_straight, _STRAIGHT_PENALTY, _BEND_PENALTY)
        p_values = np.where(plain * partial > 0, penalty * np.maximum(p_plain, p_partial), 1)
        tests.append(
            {
                "source": sources,
                "target": targets,
                "sign": np.sign(plain) * is_straight,
                "p_value": np.minimum(p_values, 1),
                "partial_correlation": partial,
                "stability": _stability(new * np.sign(plain)[:, None], rest, halves, len(bases)),
            }
        )
        for term in (straight, bend):
            bases.append(beyond(term, bases))
        rest = beyond(rest, bases[-2:])
    return pd.DataFrame({key: np.ravel([test[key] for test in tests], "F") for key in tests[0]})


def _correlate(x: Floats, y: Floats, samples: int) -> tuple[Floats, Floats]:
    """The correlations of paired unit rows, and p-values that allow for ties and outliers."""
    r, rows = np.vecdot(x, y), np.arange(len(x))
    shapes = correlation_shapes(np.concatenate([x, y]))
    return r, correlation_tail(r, shapes, rows, rows + len(x), samples)


def _stability(x: Floats, y: Floats, halves: Floats, given: int) -> Floats:
    """The share of the halves in which paired rows are correlated, positively and significantly."""
    size = len(halves) // 2
    least = critical_correlation(2 * STABLE_P, max(1, size - 2 - given))  # one-sided
    sx, sy, sxy, sxx, syy = (term @ halves for term in (x, y, x * y, x**2, y**2))
    spread = np.sqrt(np.maximum((sxx - sx**2 / size) * (syy - sy**2 / size), 1e-10))
    return np.asarray(np.mean((sxy - sx * sy / size) / spread > least, axis=1))
