"""How often a source is chosen again: on half of the design's units, with one sampled network."""

import numpy as np

from grnflow.engines.common.job import Job
from grnflow.engines.direct import constants
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, sparse_factors
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.compiled import kernel
from grnflow.stats.largest import largest
from grnflow.stats.rows import Matrix

_FOLDS = 24
"""Halves are made of so many groups of units, so that their cost does not grow with the samples."""
_TASK_TARGETS, _TASK_VALUES = 1000, 5_000_000


def stabilities(
    job: Job, ranked: Ranked, profiles: Profiles, columns: Indices, turns: Indices
) -> Floats:
    """For each edge, by its target's column and its place among that one's sources: the share of
    resamples in which it is as high as the target's lowest edge is now."""
    if not len(columns):
        return np.empty(0)
    columns, target_of = np.unique(columns, return_inverse=True)
    rows = largest(ranked.ranking.scores, turns.max() + 1 + constants.CONTENDERS)[0][columns]
    scores, lowest = _resampled_scores(job, ranked, profiles, columns, rows), np.zeros_like(columns)
    np.maximum.at(lowest, target_of, turns)
    ahead = (scores[target_of] > scores[target_of, turns][:, None]).sum(axis=1)
    return np.asarray(np.mean(ahead <= lowest[target_of, None], axis=1))


def _resampled_scores(
    job: Job, ranked: Ranked, profiles: Profiles, columns: Indices, rows: Indices
) -> Floats:
    """Targets x candidates x halves, for some columns of the ranking and a few rows for each."""
    rng, samples = job.context.rng("halves"), len(job.expression.samples)
    units = job.expression.design.units
    units = np.arange(samples) if units is None else units
    folds = (rng.permutation(units.max() + 1) % _FOLDS)[units]
    order, bounds = np.argsort(folds, kind="stable"), np.cumsum(np.r_[0, np.bincount(folds)])
    count = len(bounds) - 1
    halves = rng.permuted(np.tile(np.arange(count) % 2 * 2.0, (constants.HALVES, 1)), axis=1)
    halves = np.column_stack([halves.T, np.ones(count)]).astype(np.float32)
    neighbours = ranked.neighbours.of_columns(columns)
    size = _TASK_VALUES // (samples * neighbours.members.shape[1])
    tasks = [
        (rows[cut], neighbours.members[cut], neighbours.weights[cut])
        for cut in blocks(len(columns), min(size, _TASK_TARGETS))
    ]
    views = ranked.ridge.filters(order), profiles.damped_responses
    shared = job.roles.sources, *views, order, bounds, halves
    dense = np.concatenate(list(job.context.map("Resampling", _resample, tasks, *shared)))
    chances = ranked.probability(columns, rows)[..., None]
    drawn = (rng.random(dense[..., :-1].shape, np.float32) < chances).astype(np.float32)
    scores = ranked.ranking.scores[rows, columns[:, None]][..., None]
    scores = scores / sparse_factors(chances, ranked.fit.trust) / (dense[..., -1:] + 1e-9)
    return np.asarray(scores * dense[..., :-1] * sparse_factors(drawn, ranked.fit.trust))


def _resample(
    task: tuple[Indices, Indices, Floats],
    sources: Indices,
    filters: Floats,
    responses: Matrix,
    order: Indices,
    bounds: Indices,
    halves: Floats,
) -> Floats:
    rows, members, weights = task
    genes, places = np.unique(members, return_inverse=True)
    weights = weights[:, None] * (members[:, None] != sources[rows][..., None])
    ordered = np.take(responses[genes], order, axis=1)
    return _pooled(rows, places, weights, filters, ordered, bounds, halves)


@kernel
def _pooled(
    rows: Indices,
    members: Indices,
    weights: Floats,
    filters: Floats,
    responses: Floats,
    bounds: Indices,
    halves: Floats,
) -> Floats:
    """The dense model's pooled scores, with the folds weighted by each column of `halves`."""
    squares = np.zeros((*rows.shape, halves.shape[1]), np.float32)
    sums, lean = np.empty(halves.shape[1], np.float32), np.float32(constants.ACTIVATION_LEAN)
    for t in range(len(rows)):
        for c in range(rows.shape[1]):
            for m in range(members.shape[1]):
                x, y = filters[rows[t, c]], responses[members[t, m]]
                sums[:] = 0
                for fold in range(len(halves)):
                    a, b = x[bounds[fold] : bounds[fold + 1]], y[bounds[fold] :]
                    product = np.float32(0)
                    for i in range(len(a)):
                        product += a[i] * b[i]
                    for h in range(len(sums)):
                        sums[h] += product * halves[fold, h]
                for h in range(len(sums)):
                    squares[t, c, h] += weights[t, c, m] * (abs(sums[h]) + lean * sums[h]) ** 2
    return np.sqrt(squares)
