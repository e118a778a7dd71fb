"""A layer by default: candidates scored on damped data, against shuffles and random gene sets."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from grnflow.core.prior import Prior
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.family import Family
from grnflow.engines.common.job import Job
from grnflow.engines.ggm.constants import (
    ENOUGH_OTHERS,
    ENOUGH_PER_GENE,
    RANDOM_SETS,
    RESAMPLED_SHARE,
    RESAMPLES,
)
from grnflow.engines.ggm.evidence import Evidence
from grnflow.engines.ggm.layers import Layer, Step
from grnflow.engines.ggm.prior import Guide
from grnflow.engines.ggm.selection import Selection, Thresholds, Views, times_selected
from grnflow.engines.ggm.set_scores import other_set_scores, redundancy_weights, shuffled_maxima
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.corrections import significant_ranks
from grnflow.stats.correlations import correlation_p_values, critical_correlation
from grnflow.stats.damping import damp, robust_profiles
from grnflow.stats.tails import Shapes, correlation_shapes, tempered_correlations

_TASK_PRODUCTS = 10**10
_TASK_CANDIDATES = 250


class Calibrated:
    """Called with a step, it gives the layer. `others` are the values of genes without a role.

    A trusted `prior` covers the job's genes and then those others.
    """

    def __init__(
        self,
        job: Job,
        measured: Floats,
        others: Floats,
        alphas: list[float],
        lists_triplets: bool,
        prior: Prior | None,
    ) -> None:
        self.measured, self.alphas, self.lists_triplets = measured, alphas, lists_triplets
        shapes = job.by_gene(correlation_shapes, measured)
        self.shapes = Shapes(*map(np.concatenate, zip(*shapes, strict=True)))
        parts = job.by_gene(_profiles, job.expression.values) + job.by_gene(_profiles, others)
        self.damped = damp(np.concatenate(parts))
        self.guide = Guide(prior, self.damped) if prior and prior.strengths.nnz else None
        strata = job.expression.design.strata
        self.design_test = DesignTest(strata, measured[:, None]) if strata else None

    def __call__(self, step: Step) -> Layer:
        views = self._views(step)
        shuffled, chance = _shuffled_maxima(step, views), self._chance_scores(step, views)
        thresholds, q_links = _thresholds(step, views, shuffled, chance, len(self.damped))
        selection = Selection(views, thresholds)
        by_chance = _reaching(chance, views.scores)
        support = self.guide(step, views.weights) if self.guide else None
        of_prior = support.apply(selection, (1 + by_chance) / (1 + len(chance))) if support else {}
        linked_only = np.where(selection.linked, views.correlations, np.nan)
        evidence = Evidence(step, views.below, linked_only, self.alphas)
        candidates = pd.DataFrame(
            {
                "score": views.scores,
                "outcome": selection.outcomes(),
                "p_adjusted": (1 + _reaching(shuffled, views.scores)) / (1 + len(shuffled)),
                "by_chance": by_chance / RANDOM_SETS,
                "stability": _stability(step, selection),
                "triplets": evidence.counts,
                "targets": selection.linked.sum(axis=1),
            }
            | of_prior
        ).iloc[selection.order]

        def describe(z: Indices, x: Indices) -> dict[str, object]:
            return {
                "directed": step.number == 1 or (support.arrows[z, x] > 0 if support else False),
                "sign": np.sign(views.correlations[z, x]),
                "p_value": correlation_p_values(views.links[z, x], views.samples - 2),
                "q_value": q_links[z, x],
                "correlation": views.correlations[z, x],
                "damped_correlation": views.damped[z, x],
                "triplets": evidence.tally.counts[z, x],
            }

        tables = {"beaten": _beaten(step, selection)}
        if self.lists_triplets:
            tables["triplets"] = evidence.table(candidates)
        return Layer(candidates, views.links, selection.direct, describe, _loss(candidates), tables)

    def _views(self, step: Step) -> Views:
        pool, below = self.measured[step.pool], self.measured[step.below]
        sizes, (z, x) = np.maximum(np.abs(pool @ below.T), 1e-9), np.ix_(step.pool, step.below)
        design, samples = step.job.expression.design, pool.shape[1]
        held = tempered_correlations(sizes, self.shapes, z, x, samples)
        if self.design_test:  # as the correlation that is as rare among independent samples
            p_values = self.design_test.p_values(
                *(end.ravel() for end in np.broadcast_arrays(z, x))
            )
            as_rare = np.sqrt(-np.expm1(-(ndtri(p_values / 2) ** 2) / (samples - 2.5)))
            held = np.minimum(held, as_rare.reshape(held.shape))
        damped = self.damped[step.pool], self.damped[step.below]
        worth = design.effective_samples(*damped) / samples
        return Views(pool, below, *damped, redundancy_weights(damped[1]), held / sizes, worth)

    def _chance_scores(self, step: Step, views: Views) -> Floats:
        """All candidates' scores for random sets of genes, rising."""
        others, rng = np.delete(np.arange(len(self.damped)), step.below), step.rng("sets")
        sets = rng.choice(others, (RANDOM_SETS, len(step.below)))
        tasks = [step.pool[part] for part in blocks(len(step.pool), _TASK_CANDIDATES)]
        scores = step.map("random genes", other_set_scores, tasks, self.damped, sets, views.weights)
        return np.sort(np.hstack(list(scores)), axis=None)


def _profiles(values: Floats) -> Floats:
    return robust_profiles(values).astype(np.float32)


def _shuffled_maxima(step: Step, views: Views) -> Floats:
    """The best score of each shuffle, rising."""
    rng, count = step.rng("shuffles"), step.job.significance.permutations
    parts = blocks(count, _TASK_PRODUCTS // (views.pool.size * len(views.below)))
    design = step.job.expression.design
    tasks = [design.shuffles(rng, part.stop - part.start, views.samples) for part in parts]
    shared = *map(design.coordinates, (views.damped_pool, views.damped_below)), views.weights
    return np.sort(np.concatenate(list(step.map("shuffling", shuffled_maxima, tasks, *shared))))


def _thresholds(
    step: Step, views: Views, shuffled: Floats, chance: Floats, genes: int
) -> tuple[Thresholds, Floats]:
    """The thresholds, and the links' adjusted p-values. A stated size waives specificity.

    A random set may give a selected regulator's score to one candidate; and to ever more as the
    matrix shrinks to a panel, whose genes are the pathway's own kin.
    """
    alpha, below = step.job.significance.alpha, len(step.below)
    significant = _highest(shuffled, significant_ranks(alpha, len(shuffled)))
    allowed = max(1, max(ENOUGH_OTHERS, ENOUGH_PER_GENE * below) / (genes - below)) ** 4
    specific = 0 if step.size else _highest(chance, int(allowed * RANDOM_SETS) + 1)

    tested, links, freedom = views.scores > significant, views.links, views.samples - 2
    family = Family(max(1, int(tested.sum())) * below, step.job.significance)
    small = tested[:, None] & (links >= critical_correlation(alpha, freedom))
    p_values, q_values = correlation_p_values(links[small], freedom), np.ones(links.shape)
    q_values[small] = family.q_values(p_values)
    link_p = float(p_values[q_values[small] <= alpha].max(initial=alpha / family.tests))
    strict = step.number > 1 and step.size is None
    thresholds = Thresholds(significant, specific, link_p * (1 + 1e-9), alpha, step.size, strict)
    step.record("bars", by_chance=allowed, **vars(thresholds))
    return thresholds, q_values


def _stability(step: Step, selection: Selection) -> Floats:
    """The share of resamples that select each candidate; 0 if it has not half the needed score."""
    views, thresholds = selection.views, selection.thresholds
    near, times = np.flatnonzero(views.scores > thresholds.score / 2), np.zeros(len(views.scores))
    if len(near):
        views, design = views.of_candidates(near), step.job.expression.design
        drawn = design.subsamples(step.rng("resamples"), RESAMPLES, views.samples, RESAMPLED_SHARE)
        size = _TASK_PRODUCTS // (views.pool.size * (10 * len(views.below) + 200))
        tasks = [drawn[part] for part in blocks(RESAMPLES, size)]
        times[near] = sum(step.map("resampling", times_selected, tasks, views, thresholds))
    return times / RESAMPLES


def _beaten(step: Step, selection: Selection) -> pd.DataFrame:
    """The contenders' significant links that are no edges, each with the leader that beat it."""
    z, x = np.nonzero(
        (selection.linked & ~selection.direct & ~selection.reversed)[selection.contenders]
    )
    z = selection.contenders[z]
    return pd.DataFrame(
        {
            "layer": step.number,
            "source": step.pool_ids[z],
            "target": step.below_ids[x],
            "leader": step.pool_ids[selection.leaders[x]],
            "damped_correlation": selection.views.damped[z, x],
            "partial": selection.partials[z, x],
        }
    )


def _loss(candidates: pd.DataFrame) -> str:
    lost = candidates["outcome"].value_counts()
    if "downstream" in lost:
        return "The prior makes the candidates that passed the targets of the genes below."
    if unlinked := lost.get("no_link", 0) + lost.get("beaten", 0):
        return (
            f"{counted(unlinked, 'candidate')} followed the genes below as a set, but no link to "
            "a single gene was both significant and direct. More independent samples would help."
        )
    if "not_specific" in lost:
        return (
            f"{counted(lost['not_specific'], 'candidate')} passed the permutation test, but none "
            "follows the genes below more closely than candidates follow random genes. To keep "
            "the best anyway, set engine.layer_size to a number."
        )
    return (
        f"None of {counted(len(candidates), 'candidate')} passed the permutation test (smallest "
        f"adjusted p-value: {candidates['p_adjusted'].min():.3g}). More independent samples, "
        "or fewer candidates, would give it more power."
    )


def _reaching(null: Floats, scores: Floats) -> Indices:
    """How many of the null's values are at least each score."""
    return len(null) - np.searchsorted(null, scores)


def _highest(null: Floats, place: int) -> float:
    """The value at this place from the top, counting from 1; 0 if there are too few."""
    return float(null[-place]) if place <= len(null) else 0
