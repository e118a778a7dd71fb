"""Scoring every pair: the dense model's evidence, raised by the sparse model's where that fits."""

from typing import NamedTuple

import numpy as np

from grnflow.core.ranking import Ranking
from grnflow.engines.common.effects import Effects
from grnflow.engines.common.job import Job
from grnflow.engines.common.scan import scan
from grnflow.engines.direct import constants
from grnflow.engines.direct.denoise import denoised
from grnflow.engines.direct.fit import Fit, assess
from grnflow.engines.direct.gibbs import Shortlists, edge_odds, edge_probabilities
from grnflow.engines.direct.neighbours import Neighbours
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ridge import Ridge
from grnflow.engines.direct.screen import screen_targets
from grnflow.engines.direct.sources import Sources
from grnflow.stats.arrays import Floats, Indices, blocks, evenly, same_genes
from grnflow.stats.damping import Damped

_TASK_TARGETS = 256
_TASK_PAIRS = 2_000_000
_BLOCK_PAIRS = 500_000


class Ranked(NamedTuple):
    """The ranking, and what lies behind it."""

    ranking: Ranking
    shortlists: Indices
    """Targets x candidates: rows of the ranking."""
    probabilities: Floats
    """Targets x candidates: each edge's probability in the sparse model."""
    fit: Fit
    ridge: Ridge
    neighbours: Neighbours
    expression_factors: Floats | None = None
    """Under a prior, targets x best sources: how many times the expression raises the odds."""

    def probability(self, columns: Indices, rows: Indices) -> Floats:
        """In the sparse model, of a few rows of the ranking for each of these columns."""
        is_listed = rows[:, :, None] == self.shortlists[columns, None, :]
        return np.asarray(np.einsum("tcs,ts->tc", is_listed, self.probabilities[columns]))


def rank(job: Job, profiles: Profiles, effects: Effects | None = None) -> Ranked:
    """A score is the product of the dense model's, the sparse model's and a perturbation's."""
    sources, targets = job.roles.sources, job.roles.targets
    neighbours = Neighbours.of(profiles.damped, targets, job.context)
    scored = np.unique(neighbours.members)
    modelled = np.union1d(targets, evenly(len(profiles.levels), constants.BACKGROUND_GENES))
    genes = np.union1d(scored, modelled)
    acting = Sources.of(profiles, sources, len(modelled))
    cuts = target_strips(genes, len(sources), profiles)
    is_scored, is_modelled = np.isin(genes, scored), np.isin(genes, modelled)
    strips = [(genes[cut], is_scored[cut], is_modelled[cut]) for cut in cuts]
    found: list[Shortlists] = []
    shape, shared = (len(sources), len(scored)), (acting, profiles)
    scores = scan(job.context, shape, screen_targets, strips, shared, found.append)
    lists = Shortlists(*map(np.concatenate, zip(*found, strict=True)))
    ridge = acting.ridge
    del acting, shared, found
    probabilities, fit = _sample_networks(job, lists, profiles)

    pooling = neighbours.pooling(scored)
    for block in blocks(len(sources), _BLOCK_PAIRS // len(scored)):
        pooled = np.sqrt(np.square(scores[block]) @ pooling)
        scores[block, : len(targets)] = constants.LEAST_PARTIAL + pooled
    scores, is_target = scores[:, : len(targets)], np.isin(modelled, targets)
    rows, probabilities = (
        np.searchsorted(sources, lists.sources[is_target]),
        probabilities[is_target],
    )
    scores[rows, np.arange(len(rows))[:, None]] *= sparse_factors(probabilities, fit.trust)
    if effects and len((at := same_genes(sources, effects.rows))[0]):
        scores[at[0]] *= perturbation_factors(effects.evidence[np.ix_(at[1], targets)])
    scores[same_genes(sources, targets)] = 0
    return Ranked(Ranking(sources, targets, scores), rows, probabilities, fit, ridge, neighbours)


def target_strips(targets: Indices, sources: int, profiles: Profiles) -> list[slice]:
    """Tasks in which targets meet all the sources."""
    if isinstance(profiles.damped, Damped):
        return profiles.damped.plain.strips(targets, max(1, _TASK_PAIRS // sources))
    return blocks(len(targets), min(_TASK_TARGETS, _TASK_PAIRS // sources))


def sparse_factors(probabilities: Floats, trust: float) -> Floats:
    return (1 + probabilities / constants.LEAST_PROBABILITY) ** (constants.SPARSE_POWER * trust)


def perturbation_factors(evidence: Floats) -> Floats:
    """1 at an effect of one standard error. A target that stays put counts against the edge."""
    return ((1 + evidence**2) / 2) ** constants.PERTURBATION_POWER


def _sample_networks(job: Job, lists: Shortlists, profiles: Profiles) -> tuple[Floats, Fit]:
    """Targets x candidates: the share of sampled networks that hold each edge. And their fit,
    which a few chains show: if it is poor, more would be wasted."""
    best = np.max(lists.links**2 * (lists.sources != lists.targets[:, None]), axis=1)
    per_sample = max(-np.log1p(-float(np.median(best))), 1e-9)
    most = constants.MOST_SAMPLES * len(job.expression.samples)
    samples = min(most, max(constants.LEAST_SAMPLES, constants.TYPICAL_EVIDENCE / per_sample))
    chains = [job.context.rng("chain", chain) for chain in range(constants.CHAINS)]
    model = lists.reverse_places(), edge_odds(len(lists.targets)), samples, constants.SWEEPS

    def total(some: list[np.random.Generator], seen: Shortlists) -> Floats:
        runs = job.context.map("Sampling networks", edge_probabilities, some, seen, *model)
        return np.asarray(sum(runs, np.float32(0)))

    first = constants.FIRST_CHAINS
    probabilities = total(chains[:first], lists) / first
    fit = assess(profiles, lists, probabilities)
    if fit.trust > constants.LEAST_TRUST:
        half = len(chains) // 2  # a hub may be its module's best-measured gene, or may not
        rest = total(chains[first:half], lists) + total(chains[half:], denoised(lists, profiles))
        probabilities = (first * probabilities + rest) / len(chains)
    return np.minimum(probabilities, 1), fit
