"""The ranking under a prior: each pair's odds of being an edge, given both kinds of evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.common.effects import Effects
from grnflow.engines.common.job import Job
from grnflow.engines.common.prior_evidence import Regulons
from grnflow.engines.common.prior_evidence.features import Features
from grnflow.engines.common.scan import scan
from grnflow.engines.direct import constants
from grnflow.engines.direct.prior_model import Pairs, PriorModel, false_edge_rates, fit_prior_model
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, rank
from grnflow.stats.arrays import Floats, Indices, blocks, same_genes
from grnflow.stats.largest import largest

_TASK_PAIRS = 1_000_000
_KNOTS, _TINY = 40, 1e-9


class Surprise(NamedTuple):
    """Turns the transcripts' scores into -log of the share of pairs that score as well, less 1."""

    log_scores: Floats
    values: Floats

    @classmethod
    def of(cls, scores: Floats) -> "Surprise":
        shares = np.geomspace(1, 1 / scores.size, _KNOTS)
        knots = np.log(np.quantile(scores, 1 - shares) + _TINY)
        beyond = 100  # past the best score, the two logarithms rise together
        return cls(np.append(knots, knots[-1] + beyond), np.r_[-np.log(shares), beyond] - 1)

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(np.log(scores + _TINY), *self).astype(np.float32)


@dataclass(frozen=True)
class Odds:
    """The fitted model, as the terms of a pair's log odds."""

    surprise: Surprise
    own_weights: Floats
    """For each source: of its transcript."""
    weights: Floats
    """Of the activity and the neighbourhood."""
    rows: Indices
    """The regulators with prior edges, as rows of the ranking."""
    base: Floats
    """For each source: the log odds of a pair outside the prior, before any feature."""
    bonus: Floats
    """For each regulator with prior edges: what an edge of full strength adds."""


def rank_with_prior(
    job: Job, profiles: Profiles, effects: Effects | None, regulons: Regulons
) -> Ranked:
    """Rank by the transcripts, fit the model on a sample of all genes, and rescore the targets."""
    sources, targets = job.roles.sources, job.roles.targets
    most = constants.FITTED_PAIRS // len(regulons.regulators)
    sample, stands_for = regulons.sample(min(constants.FITTED_GENES, most))
    genes = np.union1d(targets, sample)
    plain = rank(job._replace(roles=Roles(sources, genes)), profiles, effects)
    features, scores = (
        Features.of(regulons, profiles.damped, genes, job.context),
        plain.ranking.scores,
    )
    odds = _fit(job, features, sample, stands_for, scores[:, np.searchsorted(genes, sample)])

    columns = np.searchsorted(genes, targets)
    scores = scores if len(genes) == len(targets) else scores[:, columns]
    parts = blocks(len(targets), _TASK_PAIRS // len(sources))
    strips = [(targets[part], scores[:, part]) for part in parts]
    found: list[Floats] = []
    shape, shared = (len(sources), len(targets)), (sources, features, odds)
    joined = scan(job.context, shape, _score, strips, shared, found.append)
    return plain._replace(
        ranking=Ranking(sources, targets, joined),
        shortlists=plain.shortlists[columns],
        probabilities=plain.probabilities[columns],
        neighbours=plain.neighbours.of_columns(columns),
        expression_factors=np.concatenate(found),
    )


def _fit(job: Job, features: Features, genes: Indices, stands_for: Floats, own: Floats) -> Odds:
    """From a sample of the genes, and their scores by the transcripts, sources x genes."""
    regulons, sampled = features.regulons, features(genes)
    densities = regulons.densities.astype(float)
    surprise, rows = Surprise.of(own), np.searchsorted(job.roles.sources, regulons.regulators)
    sizes = np.log(densities) - np.log(densities).mean()
    columns = [surprise(own[rows]), *sampled, np.broadcast_to(sizes[:, None], sampled[0].shape)]
    strengths = regulons.strengths[:, genes].toarray()
    chances = _chances_of_being_drawn(strengths)
    chances[same_genes(regulons.regulators, genes)] = 0
    drawn = np.nonzero(job.context.rng("prior").random(chances.shape, np.float32) < chances)
    pairs = Pairs(
        np.column_stack([column[drawn] for column in columns]),
        strengths[drawn].astype(float),
        drawn[0],
        stands_for[drawn[1]] / chances[drawn],
    )
    model = fit_prior_model(pairs, densities, np.array([constants.LEAST_OWN_WEIGHT, 0, 0, 0]))

    logits = sum(np.float32(w) * column for w, column in zip(model.weights, columns, strict=True))
    true_rates = expit(model.intercept + logits) @ stands_for / stands_for.sum()
    false_rates = false_edge_rates(densities, model.recall * true_rates)
    _record(job, model, 1 - false_rates.sum() / densities.sum())
    # A source without prior edges is taken to have as many targets as the others have. Its
    # transcript is all that shows which, and so counts in full.
    alone = max(1, model.weights[0])
    unknown = np.log(true_rates.mean() / np.exp(alone * columns[0], dtype=float).mean())
    known = model.intercept + model.weights[3] * sizes + np.log1p(-model.recall)
    base, trust = np.full(len(own), unknown), regulons.trust
    base[rows] += trust * (known - unknown)
    bonus = trust * np.log1p(model.recall / (1 - model.recall) / false_rates)
    own_weights = np.full(len(own), alone, float)
    own_weights[rows] += trust * (model.weights[0] - alone)
    terms = own_weights, trust * model.weights[1:3], base, bonus
    own_weights, weights, base, bonus = (term.astype(np.float32) for term in terms)
    return Odds(surprise, own_weights, weights, rows, base, bonus)


def _chances_of_being_drawn(strengths: Floats) -> Floats:
    """The prior's pairs are few and tell the most, so they are drawn more often than the rest."""
    held = int(np.count_nonzero(strengths))
    others = max(constants.DRAWN_PAIRS, constants.DRAWN_PER_REGULATOR * len(strengths))
    inside, outside = constants.DRAWN_PAIRS / max(1, held), others / max(1, strengths.size - held)
    return np.where(strengths > 0, np.float32(min(inside, 1)), np.float32(min(outside, 1)))


def _score(
    task: tuple[Indices, Floats], sources: Indices, features: Features, odds: Odds
) -> tuple[Floats, Floats]:
    """Sources x these genes: the odds. And for each gene, its best sources' factors."""
    genes, own = task
    by_expression = odds.own_weights[:, None] * odds.surprise(own)
    by_expression[odds.rows] += np.tensordot(odds.weights, features(genes), 1)
    logits = by_expression + odds.base[:, None]
    logits[odds.rows] += odds.bonus[:, None] * features.regulons.strengths[:, genes].toarray()
    logits[same_genes(sources, genes)] = -np.inf
    scores = np.exp(np.minimum(logits, 80))
    factors = np.take_along_axis(
        by_expression.T, largest(scores, constants.MOST_PARENTS)[0], axis=1
    )
    return scores, np.exp(np.minimum(factors, 80))


def _record(job: Job, model: PriorModel, borne_out: float) -> None:
    names = "transcript", "activity", "neighbourhood", "regulon_size"
    job.context.audit.note(
        "prior",
        f"By the fitted model, about {borne_out:.0%} of the prior's edges show in these samples. "
        "Scores are odds, from the prior, the source's transcript and its other targets. A likely "
        "pair may also pass by its correlation with the sum of those targets, the activity.",
        borne_out=round(float(borne_out), 3),
        recall=round(model.recall, 3),
        weights=dict(zip(names, model.weights.round(3).tolist(), strict=True)),
    )
