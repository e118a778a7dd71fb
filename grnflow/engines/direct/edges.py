"""The default network: each target's best-ranked sources, tested in turn."""

import numpy as np
import pandas as pd

from grnflow.core.ranking import Ranking
from grnflow.engines.common.job import Job
from grnflow.engines.direct import constants
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked
from grnflow.stats.arrays import Floats, Indices, Mask, blocks
from grnflow.stats.correlations import critical_correlation, paired_test, residuals
from grnflow.stats.strata import Strata

_TASK_VALUES = 250_000


def tested_pairs(job: Job, ranked: Ranked, parents: int, profiles: Profiles) -> pd.DataFrame:
    """The test of each target's best sources, best score first. Genes are given by their rows.

    Two genes that may regulate each other appear at most once, in the better-scored direction.
    """
    ranking, samples = ranked.ranking, profiles.levels.shape[1]
    columns = np.arange(len(ranking.targets))[:, None]
    is_self = ranking.sources[ranked.shortlists] == ranking.targets[columns]
    scores = np.where(is_self, -1, ranking.scores[ranked.shortlists, columns])
    best = np.argsort(-scores, kind="stable")[:, : min(parents, ranked.fit.samples // 2 - 1)]
    sources = ranking.sources[ranked.shortlists[columns, best]]
    design = job.expression.design
    halves = design.subsamples(job.context.rng("halves"), constants.HALVES, samples, 0.5)
    worth = design.effective_samples(profiles.responses, profiles.responses) / samples
    cuts = blocks(len(sources), _TASK_VALUES // samples)
    tasks = [(ranking.targets[cut], sources[cut]) for cut in cuts]
    shared = profiles, ranked.fit.samples, halves.T.astype(np.float32), design.strata, worth
    tests = job.context.map("Testing edges", in_turn, tasks, *shared)
    pairs = pd.concat(tests, ignore_index=True).assign(
        score=scores[columns, best].ravel(), probability=ranked.probabilities[columns, best].ravel()
    )
    if ranked.expression_factors is not None:
        pairs["expression_factor"] = ranked.expression_factors[columns, best].ravel()
    return pairs[_leads(pairs, ranking)].sort_values("score", ascending=False, kind="stable")


def _leads(pairs: pd.DataFrame, ranking: Ranking) -> Mask:
    """Whether each pair outscores its reverse, if it has one."""
    sources, targets, scores = (pairs[key].to_numpy() for key in ("source", "target", "score"))
    rows = pd.Index(ranking.sources).get_indexer(targets)
    columns = pd.Index(ranking.targets).get_indexer(sources)
    reverse = np.where((rows >= 0) & (columns >= 0), ranking.scores[rows, columns], -1)
    return np.asarray((scores > reverse) | ((scores == reverse) & (sources < targets)))


def in_turn(
    task: tuple[Indices, Indices],
    profiles: Profiles,
    samples: int,
    halves: Floats,
    strata: Strata | None = None,
    worth: float = 1,
) -> pd.DataFrame:
    """Test each of a target's sources alone, and given those that are ranked above it.

    A source enters by its normal scores or by its U-shape, whichever follows the target better,
    and pays for that choice; the rarer U-shape pays more. The p-value is the larger of the two
    tests', or 1 if they differ in sign.

    `samples` is their effective number. Each column of `halves` marks half of the design's
    units, and under the design a sample is `worth` so much of an independent one.
    """
    targets, ranked_sources = task
    rest = target = profiles.responses[targets]
    bases: list[Floats] = []
    tests = []
    for sources in ranked_sources.T:
        straight = profiles.responses[sources]
        u_shape = profiles.u_shapes[sources]
        is_straight = np.abs(np.vecdot(straight, target)) >= np.abs(np.vecdot(u_shape, target))
        source = np.where(is_straight[:, None], straight, u_shape)
        new = residuals(source, bases)
        plain, p_plain = paired_test(source, target, samples, strata)
        partial, p_partial = paired_test(new, rest, samples, strata, len(bases))
        penalty = np.where(is_straight, constants.STRAIGHT_PENALTY, constants.U_SHAPE_PENALTY)
        p_values = np.where(plain * partial > 0, penalty * np.maximum(p_plain, p_partial), 1)
        tests.append(
            {
                "source": sources,
                "target": targets,
                "sign": np.sign(plain) * is_straight,
                "p_value": np.minimum(p_values, 1),
                "partial_correlation": partial,
                "stability": _stability(
                    new * np.sign(plain)[:, None], rest, halves, worth, len(bases)
                ),
            }
        )
        for term in (straight, u_shape):
            bases.append(residuals(term, bases))
        rest = residuals(rest, bases[-2:])
    return pd.DataFrame({key: np.ravel([test[key] for test in tests], "F") for key in tests[0]})


def _stability(x: Floats, y: Floats, halves: Floats, worth: float, given: int) -> Floats:
    """The share of the halves in which paired rows are correlated, positively and significantly."""
    size = halves.sum(axis=0)
    least = critical_correlation(
        2 * constants.STABLE_P, max(1, worth * size.mean() - 2 - given)
    )  # one-sided
    sx, sy, sxy, sxx, syy = (term @ halves for term in (x, y, x * y, x**2, y**2))
    spread = np.sqrt(np.maximum((sxx - sx**2 / size) * (syy - sy**2 / size), 1e-10))
    return np.asarray(np.mean((sxy - sx * sy / size) / spread > least, axis=1))
