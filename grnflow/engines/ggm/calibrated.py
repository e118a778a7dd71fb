"""A layer by default: candidates scored on damped data, against shuffles and random gene sets."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.design_test import DesignTest
from grnflow.engines.common.family import Family
from grnflow.engines.ggm.constants import (
    ENOUGH_OTHERS,
    ENOUGH_PER_GENE,
    RANDOM_SETS,
    RESAMPLED_SHARE,
    RESAMPLES,
)
from grnflow.engines.ggm.evidence import Evidence
from grnflow.engines.ggm.genes import Genes
from grnflow.engines.ggm.layers import Layer, Step
from grnflow.engines.ggm.prior import Guide
from grnflow.engines.ggm.selection import Selection, Thresholds, Views, times_selected
from grnflow.engines.ggm.set_scores import other_set_scores, redundancy_weights, shuffled_maxima
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices, Labels, blocks
from grnflow.stats.corrections import significant_ranks
from grnflow.stats.correlations import correlation_p_values, critical_correlation
from grnflow.stats.tails import tempered_correlations

_TASK_PRODUCTS = 10**10
_TASK_CANDIDATES = 250


class Calibrated:
    """Called with a step, it gives the layer. A trusted prior covers the real `genes`."""

    def __init__(
        self, genes: Genes, arrows: Arrows, alphas: list[float], lists_triplets: bool
    ) -> None:
        self.genes, self.arrows = genes, arrows
        self.alphas, self.lists_triplets = alphas, lists_triplets
        prior, strata = arrows.prior, arrows.expression.design.strata
        self.guide = Guide(prior, genes.real) if prior and prior.strengths.nnz else None
        self.design_test = DesignTest(strata, genes.measured[:, None]) if strata else None

    def __call__(self, step: Step) -> Layer:
        views, windows = self._views(step)
        every = self.genes.versions(step.pool)[1]
        shuffled = _shuffled_maxima(step, self.genes.damped[every.ravel()], views)
        chance = self._chance_scores(step, every, views)
        thresholds, q_links = _thresholds(step, views, shuffled, chance, len(self.genes.real))
        selection = Selection(views, thresholds)
        rules = self._orient(step, selection)
        by_chance = _reaching(chance, views.scores)
        support = self.guide(step, views.weights) if self.guide else None
        own = support.apply(selection, (1 + by_chance) / (1 + len(chance))) if support else {}
        if len(self.genes.windows) > 1:
            own["lag"] = windows
        selection.lift_from_below()
        _record_set_aside(step, selection)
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
            | own
        ).iloc[selection.order]

        def describe(z: Indices, x: Indices) -> dict[str, object]:
            return {
                "directed": rules[z, x] != "none",
                "sign": np.sign(views.correlations[z, x]),
                "p_value": correlation_p_values(views.links[z, x], views.samples - 2),
                "q_value": q_links[z, x],
                "correlation": views.correlations[z, x],
                "damped_correlation": views.damped[z, x],
                "triplets": evidence.tally.counts[z, x],
                "oriented_by": rules[z, x],
            }

        tables = {"beaten": _beaten(step, selection)}
        if self.lists_triplets:
            tables["triplets"] = evidence.table(candidates)
        return Layer(candidates, views.links, selection.direct, describe, _loss(candidates), tables)

    def _views(self, step: Step) -> tuple[Views, Indices]:
        """Each candidate enters with the window at which it scores best, which is also given."""
        genes, is_other = self.genes, step.pool[:, None] != step.below
        damped_below, (rows, damped_rows) = genes.damped[step.below], genes.versions(step.pool)
        weights = redundancy_weights(damped_below)
        scores = np.square(genes.damped[damped_rows] @ damped_below.T * is_other) @ weights
        best, each = scores.argmax(axis=0), np.arange(len(step.pool))
        pool, below = genes.measured[rows[best, each]], genes.measured[step.below]
        sizes, (z, x) = (
            np.maximum(np.abs(pool @ below.T), 1e-9),
            np.ix_(rows[best, each], step.below),
        )
        design, samples = step.job.expression.design, pool.shape[1]
        held = tempered_correlations(sizes, genes.shapes, z, x, samples)
        if self.design_test:  # as the correlation that is as rare among independent samples
            p_values = self.design_test.p_values(
                *(end.ravel() for end in np.broadcast_arrays(z, x))
            )
            p_values = np.minimum(p_values.reshape(held.shape) * len(rows), 1)
            held = np.minimum(
                held, np.sqrt(-np.expm1(-(ndtri(p_values / 2) ** 2) / (samples - 2.5)))
            )
        damped = genes.damped[damped_rows[best, each]], damped_below
        worth = design.effective_samples(*damped) / samples
        views = Views(pool, below, *damped, weights, held / sizes, worth, is_other)
        return views, np.array(genes.windows)[best]

    def _chance_scores(self, step: Step, versions: Indices, views: Views) -> Floats:
        """All candidates' scores for random sets of genes, rising."""
        others, rng = np.delete(np.arange(len(self.genes.real)), step.below), step.rng("sets")
        sets = rng.choice(others if len(others) else step.below, (RANDOM_SETS, len(step.below)))
        tasks = [versions[:, part] for part in blocks(len(step.pool), _TASK_CANDIDATES)]
        shared = self.genes.damped, sets, views.weights
        scores = step.map("random genes", other_set_scores, tasks, *shared)
        return np.sort(np.hstack(list(scores)), axis=None)

    def _orient(self, step: Step, selection: Selection) -> Labels:
        """Rule out the links that are known to point up. Gives what points the others down.

        Roles do, into a target that is no candidate.
        """
        rules = np.full(selection.direct.shape, "roles", object)
        is_open = np.isin(step.below, step.pool) | (step.number > 1)
        z, x = np.nonzero(selection.linked & is_open)
        ways, rules[z, x] = self.arrows(step.pool[z], step.below[x])
        points_up = np.zeros_like(selection.linked)
        points_up[z, x] = ways < 0
        selection.rule_out(points_up)
        return rules


def _shuffled_maxima(step: Step, candidates: Floats, views: Views) -> Floats:
    """The best score of each shuffle, rising."""
    rng, count = step.rng("shuffles"), step.job.significance.permutations
    parts = blocks(count, _TASK_PRODUCTS // (candidates.size * len(views.below)))
    design = step.job.expression.design
    tasks = [design.shuffles(rng, part.stop - part.start, views.samples) for part in parts]
    shared = *map(design.coordinates, (candidates, views.damped_below)), views.weights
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
    allowed = max(1, max(ENOUGH_OTHERS, ENOUGH_PER_GENE * below) / max(1, genes - below)) ** 4
    specific = 0 if step.size else _highest(chance, int(allowed * RANDOM_SETS) + 1)

    tested, links, freedom = views.scores > significant, views.links, views.samples - 2
    family = Family(max(1, int(tested.sum())) * below, step.job.significance)
    small = tested[:, None] & (links >= critical_correlation(alpha, freedom))
    p_values, q_values = correlation_p_values(links[small], freedom), np.ones(links.shape)
    q_values[small] = family.q_values(p_values)
    link_p = float(p_values[q_values[small] <= alpha].max(initial=alpha / family.tests))
    strict = step.number > 1 and step.size is None
    thresholds = Thresholds(significant, specific, link_p * (1 + 1e-9), alpha, step.size, strict)
    methods = (
        f"In layer {step.number}, a candidate needed a mean squared correlation above "
        f"{thresholds.score:.3g}, and a link p <= {link_p:.2g}."
    )
    step.record("bars", by_chance=allowed, **vars(thresholds), methods=methods)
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
    lost = selection.linked & ~selection.direct & ~selection.reversed & selection.stays_below
    z, x = np.nonzero(lost[selection.contenders])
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


def _record_set_aside(step: Step, selection: Selection) -> None:
    """The significant links that point up, or into a gene that has left those below."""
    z, x = np.nonzero(selection.reversed[selection.contenders])
    lifted = step.below_ids[~selection.stays_below].tolist()
    if len(z) or lifted:
        sources, targets = step.pool_ids[selection.contenders[z]], step.below_ids[x]
        step.record("set_aside", sources=sources.tolist(), targets=targets.tolist(), lifted=lifted)


def _loss(candidates: pd.DataFrame) -> str:
    lost = candidates["outcome"].value_counts()
    if "downstream" in lost:
        return "The candidates that passed are known to lie downstream of the genes below."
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
