"""What chance makes of a calibrated layer: shuffles and random gene sets, the thresholds that they
give, and resamples."""

import numpy as np

from grnflow.engines.common.family import Family
from grnflow.engines.ggm.constants import (
    ENOUGH_OTHERS,
    ENOUGH_PER_GENE,
    RANDOM_SETS,
    RESAMPLED_SHARE,
    RESAMPLES,
)
from grnflow.engines.ggm.genes import Genes
from grnflow.engines.ggm.layers import Step
from grnflow.engines.ggm.selection import Selection, Thresholds, times_selected
from grnflow.engines.ggm.set_scores import other_set_scores, shuffled_maxima
from grnflow.engines.ggm.views import Views
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.corrections import significant_ranks
from grnflow.stats.correlations import correlation_p_values, critical_correlation

_TASK_PRODUCTS = 10**10
_TASK_CANDIDATES = 250


def shuffled_scores(step: Step, genes: Genes, views: Views) -> Floats:
    """The best score of each shuffle, rising."""
    candidates = genes.damped[genes.versions(step.pool)[1].ravel()]
    rng, count = step.rng("shuffles"), step.job.significance.permutations
    parts = blocks(count, _TASK_PRODUCTS // (candidates.size * len(views.below)))
    design = step.job.expression.design
    tasks = [design.shuffles(rng, part.stop - part.start, views.samples) for part in parts]
    shared = *map(design.coordinates, (candidates, views.damped_below)), views.weights
    return np.sort(np.concatenate(list(step.map("shuffling", shuffled_maxima, tasks, *shared))))


def random_set_scores(step: Step, genes: Genes, views: Views) -> Floats:
    """All candidates' scores for random sets of genes, rising."""
    versions = genes.versions(step.pool)[1]
    others, rng = np.delete(np.arange(len(genes.real)), step.below), step.rng("sets")
    sets = rng.choice(others if len(others) else step.below, (RANDOM_SETS, len(step.below)))
    tasks = [versions[:, part] for part in blocks(len(step.pool), _TASK_CANDIDATES)]
    shared = genes.damped, sets, views.weights
    scores = step.map("random genes", other_set_scores, tasks, *shared)
    return np.sort(np.hstack(list(scores)), axis=None)


def find_thresholds(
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


def stability(step: Step, selection: Selection) -> Floats:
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


def reaching(null: Floats, scores: Floats) -> Indices:
    """How many of the null's values are at least each score."""
    return len(null) - np.searchsorted(null, scores)


def _highest(null: Floats, place: int) -> float:
    """The value at this place from the top, counting from 1; 0 if there are too few."""
    return float(null[-place]) if place <= len(null) else 0
