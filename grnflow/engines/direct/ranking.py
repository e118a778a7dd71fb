"""Scoring every pair: the dense model's evidence, raised by the sparse model's where that fits."""

from typing import NamedTuple

import numpy as np

from grnflow.core.ranking import Ranking
from grnflow.engines.common.job import Job
from grnflow.engines.common.scan import scan
from grnflow.engines.direct import constants
from grnflow.engines.direct.fit import Fit, assess
from grnflow.engines.direct.gibbs import Shortlists, edge_odds, edge_probabilities
from grnflow.engines.direct.knockouts import Knockouts
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ridge import Ridge
from grnflow.engines.direct.screen import screen_targets
from grnflow.stats.arrays import Floats, Indices, blocks, evenly

_TASK_TARGETS = 256
_TASK_PAIRS = 4_000_000


class Ranked(NamedTuple):
    """The ranking, and what lies behind it."""

    ranking: Ranking
    shortlists: Indices
    """Targets x candidates: rows of the ranking."""
    probabilities: Floats
    """Targets x candidates: each edge's probability in the sparse model."""
    fit: Fit
    knockouts: Indices
    """The genes that were recognised as knocked out."""
    expression_factors: Floats | None = None
    """Under a prior, targets x candidates: how many times the expression raises the edge's odds."""


def rank(job: Job, profiles: Profiles) -> Ranked:
    """With trust w, a pair scores dense (1 + probability / 0.02)^(1.5 w) / t^((1 - w) / 2).

    t is the source's typical dense score: without trust, a source that scores high for every
    target is taken for a bystander rather than a hub.
    """
    sources, targets = job.roles.sources, job.roles.targets
    modelled = np.union1d(targets, evenly(len(profiles.levels), constants.BACKGROUND_GENES))
    is_target, knockouts = np.isin(modelled, targets), Knockouts.among(profiles.levels[sources])
    cuts = blocks(len(modelled), min(_TASK_TARGETS, _TASK_PAIRS // len(sources)))
    strips = [(modelled[cut], is_target[cut]) for cut in cuts]
    shared = sources, Ridge.of(profiles.damped[sources]), knockouts, profiles
    found: list[tuple[Floats, Shortlists]] = []
    shape = len(sources), len(targets)
    scores = scan(job.context, shape, screen_targets, strips, shared, found.append)
    typical = np.sqrt(sum(squares.astype(float) for squares, _ in found) / len(modelled))
    lists = Shortlists(*map(np.concatenate, zip(*(part for _, part in found), strict=True)))
    found.clear()
    probabilities = _sample_networks(job, lists)
    fit = assess(profiles.levels, lists, probabilities)

    rows = np.searchsorted(sources, lists.sources[is_target])
    probabilities = probabilities[is_target]
    raised = 1 + probabilities / constants.LEAST_PROBABILITY
    scores /= (typical ** ((1 - fit.trust) / 2)).astype(np.float32)[:, None]
    scores[rows, np.arange(len(rows))[:, None]] *= raised ** (constants.SPARSE_POWER * fit.trust)
    ranking = Ranking(sources, targets, scores)
    return Ranked(ranking, rows, probabilities, fit, sources[knockouts.rows])


def _sample_networks(job: Job, lists: Shortlists) -> Floats:
    """Targets x candidates: the share of sampled networks that hold each edge."""
    best = np.max(lists.links**2 * (lists.sources != lists.targets[:, None]), axis=1)
    per_sample = max(-np.log1p(-float(np.median(best))), 1e-9)
    most = constants.MOST_SAMPLES * len(job.expression.samples)
    samples = min(most, max(constants.LEAST_SAMPLES, constants.TYPICAL_EVIDENCE / per_sample))
    chains = [job.context.rng("chain", chain) for chain in range(constants.CHAINS)]
    model = lists, lists.reverse_places(), edge_odds(len(lists.targets)), samples, constants.SWEEPS
    runs = job.context.map("Sampling networks", edge_probabilities, chains, *model)
    return np.minimum(sum(runs, np.float32(0)) / constants.CHAINS, 1)
