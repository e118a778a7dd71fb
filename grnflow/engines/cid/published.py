"""The procedure of Liu et al. (2019): each path takes its most significant pCID, until none is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.cid.best_step import Shuffling, best_candidates
from grnflow.engines.cid.paths import STEP, Paths, Records, start_genes
from grnflow.engines.cid.permutations import PartialTest
from grnflow.engines.common.job import Job
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.cid import robustly_scaled
from grnflow.stats.corrections import adjust
from grnflow.stats.dependence import cosine_terms
from grnflow.stats.resampling import shuffles

_STEP = np.dtype([*STEP, ("p_swapped", float)])


@dataclass(frozen=True)
class Rules:
    """What a path may take, and when it ends."""

    layers: float
    stop_at_target_only: bool
    screen: bool


def grow_paths(job: Job, rules: Rules) -> Paths:
    """Grow a path from each start gene. The ranking holds CID(start | target)."""
    expression, roles, significance, context = job
    starts, values = start_genes(roles), robustly_scaled(expression.values)
    orders = shuffles(context.rng("shuffles"), significance.permutations, values.shape[1])
    shared = values, roles, Shuffling(orders, significance.alpha, significance.correction), rules
    scores = context.score_matrix(len(starts), len(roles.targets))
    grown, stops, passed = [], {}, []
    for row, path in enumerate(context.map("Growing paths", _grow, starts.tolist(), *shared)):
        steps, stops[int(starts[row])], scores[row], survivors = path
        grown.append(steps)
        passed += [(starts[row], target) for target in survivors]
    steps = np.concatenate(grown)
    if len(steps):
        ends, places = np.unique([steps["near"], steps["far"]], return_inverse=True)
        steps["sign"] = cosine_terms(values[ends]).signs(*places.reshape(2, -1))
    reason = (
        "The candidates were lost at the first step: no CID of a start gene with a target was "
        f"significant at {significance.alpha:g}. More samples would show weaker links."
    )
    pairs = expression.genes[np.array(passed, dtype=int).reshape(-1, 2)]
    tables = {"screen": pd.DataFrame(pairs, columns=["source", "target"])} if rules.screen else {}
    return Paths(steps, stops, Ranking(starts, roles.targets, scores), reason, tables)


def _grow(
    start: int, values: Floats, roles: Roles, shuffling: Shuffling, rules: Rules
) -> tuple[Records, str, Floats, list[int]]:
    """A path's steps, why it ended, its CID with each target, and those that passed the screen."""
    layers, sources, steps = {start: 0}, [start], np.empty(0, _STEP)
    pool = roles.targets[roles.targets != start]
    plain, survivors, stop = np.full(len(roles.targets), np.nan), [], "no candidate was left"
    while len(pool):
        screening = rules.screen and not len(steps)
        tests = [PartialTest(values[near], values[_without(layers, near)]) for near in sources]
        exhaustive = screening or shuffling.correction != "none"
        scores, p_values = best_candidates(tests, values[pool], shuffling, exhaustive)
        q_values = adjust(np.nan_to_num(p_values, nan=1), shuffling.correction)
        if not len(steps):
            plain[roles.targets != start] = scores[0]
        if q_values.min() > shuffling.alpha:
            stop = f"no candidate was significant at step {len(steps) + 1}"
            break
        step = _winner(np.array(sources), pool, scores, p_values, q_values)
        near, far = int(step["near"]), int(step["far"])
        _test_reverse(step, values, _without(layers, near), shuffling)
        layers[far] = layers[near] + 1
        step["start"], step["step"], step["layer"] = start, len(steps) + 1, layers[far]
        steps = np.append(steps, step)
        if screening:
            pool = pool[q_values[0] <= shuffling.alpha]
            survivors = pool.tolist()
        pool = pool[pool != far]
        if far in roles.sources and layers[far] < rules.layers:
            sources.append(far)
        elif far not in roles.sources and rules.stop_at_target_only:
            stop = "it took a gene that may not be a source"
            break
    return steps, stop, plain, survivors


def _without(path: dict[int, int], gene: int) -> list[int]:
    return [other for other in path if other != gene]


def _winner(
    sources: Indices, pool: Indices, scores: Floats, p_values: Floats, q_values: Floats
) -> Records:
    """The step to the smallest p-value, with ties going to the larger score."""
    places = np.lexsort((-scores.ravel(), p_values.ravel()))[:2]
    first, *others = zip(*np.unravel_index(places, scores.shape), strict=True)
    step = np.zeros((), _STEP)
    step["near"], step["far"] = sources[first[0]], pool[first[1]]
    step["score"] = step["cid"] = scores[first]
    step["p_value"], step["q_value"] = p_values[first], q_values[first]
    runners = [(sources[at[0]], pool[at[1]], scores[at], p_values[at]) for at in others]
    fields = ["runner_up_source", "runner_up_target", "runner_up_score", "runner_up_p_value"]
    step[fields] = runners[0] if runners else (-1, -1, np.nan, np.nan)
    return step


def _test_reverse(step: Records, values: Floats, given: list[int], shuffling: Shuffling) -> None:
    """Add pCID(far | near; given), and whether it is the more significant of the two."""
    test = PartialTest(values[step["far"]], values[given])
    scores, p_values = best_candidates(
        [test], values[step["near"]][None], shuffling, exhaustive=True
    )
    step["cid_reverse"], step["p_swapped"] = score, p_value = scores.item(), p_values.item()
    step["leans_back"] = (p_value, -score) < (float(step["p_value"]), -float(step["score"]))
