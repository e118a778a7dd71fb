"""Scoring every pair: the dense model's evidence, raised by the sparse model's where that fits."""

from dataclasses import dataclass

import numpy as np

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.direct.fit import Fit, assess
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.screen import Screen, screen_targets
from grnflow.engines.direct.sparse import sample_networks
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Mask, blocks, evenly
from grnflow.stats.sparse_networks import Shortlists

_WITNESSES = 1000
_TASK_TARGETS = 256
_TASK_PAIRS = 4_000_000
_LEAST_PROBABILITY = 0.02
_SPARSE_POWER = 1.5


@dataclass(frozen=True)
class Ranked:
    """The ranking, and what lies behind it."""

    ranking: Ranking
    shortlists: Indices
    """Targets x candidates: rows of the ranking."""
    probabilities: Floats
    """Targets x candidates: each edge's probability in the sparse model."""
    fit: Fit
    knockouts: Indices
    """The genes that were recognised as knocked out."""


def modelled_genes(genes: int, roles: Roles) -> Indices:
    """The targets, and a sample of all genes: a few targets alone cannot show who is a hub."""
    return np.union1d(roles.targets, evenly(genes, _WITNESSES))


def rank(profiles: Profiles, roles: Roles, context: Context) -> Ranked:
    """With trust w, a pair scores standing (1 + probability / 0.02)^(1.5 w) / t^((1 - w) / 2).

    t is the source's typical standing: without trust, a source that stands high for every target
    is taken for a bystander rather than a hub.
    """
    genes, samples = profiles.levels.shape
    screen, modelled = Screen.of(profiles, roles.sources), modelled_genes(genes, roles)
    is_target = np.isin(modelled, roles.targets)
    scores, typical, lists = _screen_all(modelled, is_target, screen, profiles, context)
    probabilities = sample_networks(lists, samples, context)
    fit = assess(profiles.levels, lists, probabilities)

    rows = np.searchsorted(roles.sources, lists.sources[is_target])
    probabilities = probabilities[is_target]
    raised = (1 + probabilities / _LEAST_PROBABILITY) ** (_SPARSE_POWER * fit.trust)
    scores /= (typical ** ((1 - fit.trust) / 2)).astype(np.float32)[:, None]
    scores[rows, np.arange(len(rows))[:, None]] *= raised
    ranking = Ranking(roles.sources, roles.targets, scores)
    return Ranked(ranking, rows, probabilities, fit, roles.sources[screen.knockouts.rows])


def _screen_all(
    modelled: Indices, is_target: Mask, screen: Screen, profiles: Profiles, context: Context
) -> tuple[Floats, Floats, Shortlists]:
    """Standings, sources x targets; each source's root mean square standing; the shortlists."""
    count = len(screen.sources)
    standings, squares = context.score_matrix(count, int(is_target.sum())), np.zeros(count)
    cuts = blocks(len(modelled), min(_TASK_TARGETS, _TASK_PAIRS // count))
    tasks, parts, start = [modelled[cut] for cut in cuts], [], 0
    results = context.map("Screening pairs", screen_targets, tasks, screen, profiles)
    for cut, (standing, lists) in zip(cuts, results, strict=True):
        squares += np.einsum("ts,ts->s", standing, standing)
        stop = start + int(is_target[cut].sum())
        standings[:, start:stop], start = standing[is_target[cut]].T, stop
        parts.append(lists)
    typical = np.sqrt(squares / len(modelled))
    return standings, typical, Shortlists(*map(np.concatenate, zip(*parts, strict=True)))
