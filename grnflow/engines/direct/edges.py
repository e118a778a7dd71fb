"""The default network: each target's best-ranked sources, tested in turn."""

import numpy as np
import pandas as pd

from grnflow.engines.common.effects import Effects
from grnflow.engines.common.job import Job
from grnflow.engines.direct import constants
from grnflow.engines.direct.own_parts import own_parts
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, sparse_factors
from grnflow.stats.arrays import Floats, Indices, Mask, blocks
from grnflow.stats.correlations import correlation_p_values, paired_test, residuals
from grnflow.stats.largest import largest
from grnflow.stats.strata import Strata

_TASK_VALUES, _LEAST_TARGETS = 250_000, 16
_TEST_COLUMNS = ["source", "target", "sign", "p_value", "partial_correlation"]


def tested_pairs(job: Job, ranked: Ranked, parents: int, profiles: Profiles) -> pd.DataFrame:
    """The test of each target's best sources, best score first. Genes are given by their rows.

    Two genes that may regulate each other appear at most once, in the better-scored direction.
    """
    ranking = ranked.ranking
    rivals, scores = largest(ranking.scores, parents + 1)
    untested = scores[:, parents] if scores.shape[1] > parents else np.zeros(len(scores))
    best = rivals[:, : min(parents, ranked.fit.samples // 2 - 1)]
    count, width = best.shape
    sources, targets = ranking.sources[best].ravel(), ranking.targets.repeat(width)
    scores, untested = scores[:, :width].ravel(), untested.repeat(width)
    pairs = pd.DataFrame(
        {
            "score": scores,
            "probability": ranked.probability(np.arange(count), best).ravel(),
            "turn": np.tile(np.arange(width), count),
        }
    )
    rows = pd.Index(ranking.sources).get_indexer(targets)
    columns = pd.Index(ranking.targets).get_indexer(sources)
    has_reverse = (rows >= 0) & (columns >= 0)
    if ranked.expression_factors is None:
        reverse = has_reverse * ranked.probability(columns, rows[:, None])[:, 0]
        own = own_parts(job, ranked, profiles, rivals)[:, :width].ravel() / constants.OWN_PART
        pairs["lead"] = np.maximum(_lead(pairs, reverse, untested, ranked.fit.trust), own)
        may_pass = pairs["lead"] >= 1
    else:
        pairs["lead"] = scores / np.maximum(constants.PRIOR_LEAD * untested, 1e-30)
        pairs["expression_factor"] = ranked.expression_factors[:, :width].ravel()
        may_pass = pairs[["lead", "score"]].max(axis=1) >= 1
    reverse = np.where(has_reverse, ranking.scores[rows, columns], -1)
    is_better = (scores > reverse) | ((scores == reverse) & (sources < targets))
    wanted = None
    if count * profiles.levels.shape[1] > constants.TESTED_VALUES:
        wanted = (may_pass.to_numpy() & is_better).reshape(count, width)
    tests = _tests(job, ranked, profiles, best, wanted).reindex(pairs.index)
    tests = tests.assign(source=sources, target=targets).fillna({"sign": 0, "p_value": 1})
    return tests.join(pairs)[is_better].sort_values("score", ascending=False, kind="stable")


def _tests(
    job: Job, ranked: Ranked, profiles: Profiles, best: Indices, wanted: Mask | None
) -> pd.DataFrame:
    """Of each target's `best` sources, or the `wanted` ones; indexed by their flat places there."""
    ranking, size = ranked.ranking, max(_LEAST_TARGETS, _TASK_VALUES // profiles.levels.shape[1])
    turns, limits = np.arange(best.shape[1]), job.significance
    marks = np.ones(best.shape, bool) if wanted is None else wanted
    share = min(1, marks.sum() / job.roles.unordered_pairs)
    reaches = marks * limits.alpha * (1 if limits.correction == "none" else share)
    if wanted is None:
        reaches[:, 0] = np.inf
    depths, tasks, places = (marks * (turns + 1)).max(axis=1), [], [turns[:0]]
    for depth in turns + 1:
        columns = np.flatnonzero(depths == depth)
        for some in (columns[cut] for cut in blocks(len(columns), size)):
            sources = ranking.sources[best[some, :depth]]
            tasks.append((ranking.targets[some], sources, reaches[some, :depth]))
            places.append((some[:, None] * len(turns) + turns[:depth]).ravel())
    shared = profiles, ranked.fit.samples, job.expression.design.strata
    tests = list(job.context.map("Testing edges", in_turn, tasks, *shared))
    none = pd.DataFrame(columns=_TEST_COLUMNS, dtype=float)
    found = pd.concat(tests or [none]).set_axis(np.concatenate(places))
    return found[marks.ravel()[found.index]]


def _lead(pairs: pd.DataFrame, reverse: Floats, untested: Floats, trust: float) -> Floats:
    """Each score over the least that an edge needs. Doubt about its direction is no doubt about
    the edge, so the probability of its `reverse` counts too."""
    own = pairs["probability"].to_numpy()
    scores = pairs["score"] * sparse_factors(own + reverse, trust) / sparse_factors(own, trust)
    likely = np.array(constants.LIKELY)
    rest = np.maximum(untested, constants.LEAST_PARTIAL + 1)  # as a typical source scores
    return np.asarray(scores / (constants.LEAD * rest * sparse_factors(likely, trust)))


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
    task: tuple[Indices, Indices, Floats],
    profiles: Profiles,
    samples: int,
    strata: Strata | None = None,
) -> pd.DataFrame:
    """Test each of a target's sources alone, and given those that are ranked above it.

    A source enters by its normal scores or by its U-shape, whichever follows the target better,
    and pays for that choice; the rarer U-shape pays more. The p-value is the larger of the two
    tests', or 1 if they differ in sign. With a lag, both are given the target's own past, and the
    link must hold without that too: what smooth genes' pasts leave is alike, linked or not.
    `samples` is their effective number. A pair that cannot come down to the p-value that the
    task gives for it is spared the test, and gets 1.
    """
    targets, ranked_sources, reaches = task
    rest = target = profiles.responses[targets]
    pasts = [past[targets] for past in profiles.pasts]
    bases = list(pasts)
    tests: list[dict[str, object]] = []
    for sources, reach in zip(ranked_sources.T, reaches.T, strict=True):
        straight, u_shape = profiles.scores[sources], profiles.u_shapes[sources]
        if pasts:
            straight, u_shape = residuals(straight, pasts), residuals(u_shape, pasts)
        is_straight = np.abs(np.vecdot(straight, target)) >= np.abs(np.vecdot(u_shape, target))
        source = np.where(is_straight[:, None], straight, u_shape)
        new = residuals(source, bases) if tests else source
        plain, partial = np.vecdot(source, target), np.vecdot(new, rest)
        penalty = np.where(is_straight, constants.STRAIGHT_PENALTY, constants.U_SHAPE_PENALTY)
        least = correlation_p_values(np.minimum(np.abs(plain), np.abs(partial)), samples - 2)
        p_values = np.where((plain * partial > 0) & (penalty * least < reach), 0.0, 1.0)
        trials = [(source, target, len(pasts)), *[(new, rest, len(bases))] * bool(tests)]
        if profiles.present is not None:
            whole = profiles.scores[sources], profiles.u_shapes[sources]
            trials.append((np.where(is_straight[:, None], *whole), profiles.present[targets], 0))
        for x, y, given in trials:
            if len(at := np.flatnonzero(p_values < 1)):
                found = paired_test(x[at], y[at], samples, strata, given, (reach / penalty)[at])[1]
                p_values[at] = np.maximum(p_values[at], found)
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
