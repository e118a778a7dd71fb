"""The default network: each target's best-ranked sources, tested in turn."""

import numpy as np
import pandas as pd

from grnflow.engines.common.effects import Effects
from grnflow.engines.common.job import Job
from grnflow.engines.direct import constants
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, sparse_factors
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.correlations import correlation_p_values, paired_test, residuals
from grnflow.stats.largest import largest
from grnflow.stats.strata import Strata

_TASK_VALUES = 250_000


def tested_pairs(job: Job, ranked: Ranked, parents: int, profiles: Profiles) -> pd.DataFrame:
    """The test of each target's best sources, best score first. Genes are given by their rows.

    Two genes that may regulate each other appear at most once, in the better-scored direction.
    """
    ranking, samples = ranked.ranking, profiles.levels.shape[1]
    columns, (rivals, scores) = (
        np.arange(len(ranking.targets)),
        largest(ranking.scores, parents + 1),
    )
    untested = scores[:, parents] if scores.shape[1] > parents else np.zeros(len(scores))
    best = rivals[:, : min(parents, ranked.fit.samples // 2 - 1)]
    width, cuts = best.shape[1], blocks(len(best), _TASK_VALUES // samples)
    tasks = [(ranking.targets[cut], ranking.sources[best[cut]]) for cut in cuts]
    limits, share = job.significance, min(1, best.size / job.roles.unordered_pairs)
    reach = limits.alpha * (1 if limits.correction == "none" else share)
    shared = profiles, ranked.fit.samples, job.expression.design.strata, reach
    tests = job.context.map("Testing edges", in_turn, tasks, *shared)
    pairs = pd.concat(tests, ignore_index=True).assign(
        score=scores[:, :width].ravel(),
        probability=ranked.probability(columns, best).ravel(),
        turn=np.tile(np.arange(width), len(best)),
    )
    sources, targets, scores = (pairs[key].to_numpy() for key in ("source", "target", "score"))
    rows = pd.Index(ranking.sources).get_indexer(targets)
    columns = pd.Index(ranking.targets).get_indexer(sources)
    has_reverse, untested = (rows >= 0) & (columns >= 0), untested.repeat(width)
    if ranked.expression_factors is None:
        reverse = has_reverse * ranked.probability(columns, rows[:, None])[:, 0]
        tasks = [(ranking.targets[cut], ranking.sources[rivals[cut]]) for cut in cuts]
        views = profiles.damped, profiles.damped_responses, ranked.fit.samples
        own = np.concatenate(list(job.context.map("Weighing rivals", _own_parts, tasks, *views)))
        by_score = _lead(pairs, reverse, untested, ranked.fit.trust)
        pairs["lead"] = np.maximum(by_score, own[:, :width].ravel() / constants.OWN_PART)
    else:
        pairs["lead"] = scores / np.maximum(constants.PRIOR_LEAD * untested, 1e-30)
        pairs["expression_factor"] = ranked.expression_factors[:, :width].ravel()
    reverse = np.where(has_reverse, ranking.scores[rows, columns], -1)
    is_better = (scores > reverse) | ((scores == reverse) & (sources < targets))
    return pairs[is_better].sort_values("score", ascending=False, kind="stable")


def _lead(pairs: pd.DataFrame, reverse: Floats, untested: Floats, trust: float) -> Floats:
    """Each score over the least that an edge needs. Doubt about its direction is no doubt about
    the edge, so the probability of its `reverse` counts too."""
    own = pairs["probability"].to_numpy()
    scores = pairs["score"] * sparse_factors(own + reverse, trust) / sparse_factors(own, trust)
    likely = np.array(constants.LIKELY)
    rest = np.maximum(untested, constants.LEAST_PARTIAL + 1)  # as a typical source scores
    return np.asarray(scores / (constants.LEAD * rest * sparse_factors(likely, trust)))


def _own_parts(
    task: tuple[Indices, Indices], damped: Floats, responses: Floats, samples: int
) -> Floats:
    """Targets x sources, in standard errors: what each source adds to all the others."""
    targets, sources = task
    others = damped[sources] * (sources != targets[:, None])[..., None]
    rows = np.concatenate([responses[targets, None], others], axis=1)
    precision = np.linalg.inv(rows @ rows.mT + 1e-4 * np.eye(rows.shape[1]))
    sizes = np.sqrt(np.einsum("tii->ti", precision))
    partials = np.abs(precision[:, 0, 1:]) / sizes[:, :1] / sizes[:, 1:]
    return np.asarray(
        np.arctanh(partials.clip(max=0.999)) * np.sqrt(max(0, samples - rows.shape[1] - 1))
    )


def tested_by_perturbation(pairs: pd.DataFrame, effects: Effects) -> pd.DataFrame:
    """The same tests, with the effect of perturbing the source wherever that does better."""
    ends = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    p_values = constants.PERTURBATION_PENALTY * effects.p_values(*ends)
    deviates = effects.whole(*ends)
    return pairs.assign(
        p_value=np.minimum(p_values, pairs["p_value"]),
        sign=np.where(p_values < pairs["p_value"], np.sign(deviates), pairs["sign"]),
        effect=np.where(effects.places(ends[0]) >= 0, deviates, np.nan),
    )


def in_turn(
    task: tuple[Indices, Indices],
    profiles: Profiles,
    samples: int,
    strata: Strata | None = None,
    reach: float = 1,
) -> pd.DataFrame:
    """Test each of a target's sources alone, and given those that are ranked above it.

    A source enters by its normal scores or by its U-shape, whichever follows the target better,
    and pays for that choice; the rarer U-shape pays more. The p-value is the larger of the two
    tests', or 1 if they differ in sign. With a lag, both are given the target's own past, and the
    link must hold without that too: what smooth genes' pasts leave is alike, linked or not.
    `samples` is their effective number. After a target's first source, a pair that cannot come
    down to the p-value `reach` is spared the test, and gets 1.
    """
    targets, ranked_sources = task
    rest = target = profiles.responses[targets]
    pasts = [past[targets] for past in profiles.pasts]
    bases = list(pasts)
    tests: list[dict[str, object]] = []
    for sources in ranked_sources.T:
        straight, u_shape = profiles.scores[sources], profiles.u_shapes[sources]
        if pasts:
            straight, u_shape = residuals(straight, pasts), residuals(u_shape, pasts)
        is_straight = np.abs(np.vecdot(straight, target)) >= np.abs(np.vecdot(u_shape, target))
        source = np.where(is_straight[:, None], straight, u_shape)
        new = residuals(source, bases) if tests else source
        plain, partial = np.vecdot(source, target), np.vecdot(new, rest)
        penalty = np.where(is_straight, constants.STRAIGHT_PENALTY, constants.U_SHAPE_PENALTY)
        least = correlation_p_values(np.minimum(np.abs(plain), np.abs(partial)), samples - 2)
        at = np.flatnonzero((plain * partial > 0) & ((penalty * least <= reach) | (not tests)))
        p_values = np.ones(len(targets))
        if len(at):
            p_values[at] = paired_test(source[at], target[at], samples, strata, len(pasts))[1]
        if len(at) and profiles.present is not None:
            whole = profiles.scores[sources[at]], profiles.u_shapes[sources[at]]
            ends = np.where(is_straight[at, None], *whole), profiles.present[targets[at]]
            p_values[at] = np.maximum(p_values[at], paired_test(*ends, samples, strata)[1])
        if len(at) and tests:
            given = paired_test(new[at], rest[at], samples, strata, len(bases))[1]
            p_values[at] = np.maximum(p_values[at], given)
        tests.append(
            {
                "source": sources,
                "target": targets,
                "sign": np.sign(plain) * is_straight,
                "p_value": np.minimum(penalty * p_values, 1),
                "partial_correlation": partial,
            }
        )
        if len(tests) < ranked_sources.shape[1]:
            bases.append(new)
            bases.append(residuals(np.where(is_straight[:, None], u_shape, straight), bases))
            rest = residuals(rest, bases[-2:])
    return pd.DataFrame({key: np.ravel([test[key] for test in tests], "F") for key in tests[0]})
