"""A look at the samples: their principal components, and any that is not where it should be."""

import re

import numpy as np
import pandas as pd

from grnflow.core.sheet import sheet_column
from grnflow.core.study import Study
from grnflow.interpret.layout import CELL_TYPE, are_cells, designed, headed, joined, named
from grnflow.recipe.analysis import Analysis
from grnflow.stats.arrays import Floats, Labels, Mask, evenly
from grnflow.stats.sparse import thinned

GENES, SAMPLES = 500, 5000
"""The most variable genes are used, in at most this many samples."""
JUDGED_GENES, JUDGED_SAMPLES = 20, 1000
"""Among fewer genes, distances vary too much by chance. Among more samples, some always stray."""
SWAPPED, OUTLYING, DEVIATIONS = 1.5, 2.0, 4
"""How many times further from its neighbour than is usual a sample must lie; and an outlier also by
how many robust standard deviations, on a log scale."""
AGREEING = 0.6
"""The kappa from which a column of the sheet is taken to name the conditions."""
_ANY = re.compile(".*")
_CONDITION = re.compile("condition|treatment|genotype|tissue|group", re.IGNORECASE)
_SPREAD_SAMPLES, _MAD = 200, 0.6745


def sample_labels(study: Study, recipe: Analysis) -> Labels:
    """What figures call each sample: its cell type and compared group, or else its condition."""
    count, sheet = len(study.expression.samples), study.sample_sheet
    compared = [sheet_column(sheet, recipe.compare, "compare")] if recipe.compare else []
    types = [cells for name, cells in headed(study, CELL_TYPE).items() if name != recipe.compare]
    if types:
        return joined([types[0], *compared], count)
    for key in "condition", "series":
        if 1 < len(set(labels := designed(study, recipe, key))) <= count / 2:
            return labels
    return joined(compared, count)


def look_at_samples(study: Study, recipe: Analysis) -> pd.DataFrame:
    """`sample label pc1 pc2 doubt resembles`. The components are scaled so that their squares sum
    to the share of the variance that they hold."""
    values, samples = study.expression.matrix, study.expression.samples
    some = evenly(len(samples), _SPREAD_SAMPLES)
    spreads = thinned(values, np.arange(len(values)), some).var(axis=1)
    shown = evenly(len(samples), SAMPLES)
    points = thinned(values, np.argsort(-spreads.round(9), kind="stable")[:GENES], shown)
    points -= points.mean(axis=1, keepdims=True)
    points /= np.linalg.norm(points) or 1
    table = pd.DataFrame({"sample": samples[shown], "label": sample_labels(study, recipe)[shown]})
    table[["pc1", "pc2"]] = _components(points)
    table["doubt"] = table["resembles"] = ""
    if len(points) >= JUDGED_GENES and len(samples) <= JUDGED_SAMPLES and not are_cells(study):
        table["doubt"], table["resembles"] = _doubts(points, _replicates(study, recipe))
    return table.sort_values("sample", ignore_index=True)


def _components(points: Floats) -> Floats:
    """Samples x 2, each with its farthest sample on the positive side."""
    if len(points) < points.shape[1]:
        scores = points.T @ np.linalg.eigh(points @ points.T)[1][:, :-3:-1]
    else:
        variances, axes = np.linalg.eigh(points.T @ points)
        scores = (axes * np.sqrt(np.maximum(variances, 0)))[:, :-3:-1]
    scores = np.pad(scores, ((0, 0), (0, 2 - scores.shape[1])))
    return np.asarray(scores * np.sign(scores[np.abs(scores).argmax(axis=0), [0, 1]]))


def _replicates(study: Study, recipe: Analysis) -> Labels:
    """What the sheet calls replicates. The design may have mended a swap from the values, so these
    are the columns that mostly agree with its conditions, or that say what they are."""
    count, found = len(study.expression.samples), designed(study, recipe, "condition")
    columns = named(study, recipe, "condition").values() or [
        cells
        for name, cells in headed(study, _ANY).items()
        if name == recipe.compare or _CONDITION.fullmatch(name) or _agree(cells, found)
    ]
    times = [designed(study, recipe, "time")] if study.sample_sheet is not None else []
    return joined([*columns, *times], count)


def _agree(column: Labels, conditions: Labels) -> bool:
    """By Cohen's kappa, over the pairs of samples that share a condition."""
    codes = (pd.factorize(labels)[0] for labels in (column, conditions))
    same, together = ((c == c[:, None])[np.triu_indices(len(c), 1)] for c in codes)
    return bool(together.any() and same[together].mean() > AGREEING + (1 - AGREEING) * same.mean())


def _doubts(points: Floats, replicates: Labels) -> tuple[Labels, Labels]:
    """An `outlier` is far from every sample. A `swapped` one is far from its own replicates, and
    much closer to another condition's."""
    products = points.T @ points
    squares = np.diagonal(products)
    distances = np.sqrt(np.maximum(squares + squares[:, None] - 2 * products, 1e-20))
    np.fill_diagonal(distances, np.inf)
    nearest, groups = distances.min(axis=1), pd.factorize(replicates)[0]
    own = np.where(groups == groups[:, None], distances, np.inf).min(axis=1)
    is_replicated = np.isfinite(own) & (replicates != "")
    is_outlier = _stand_out(nearest)
    if 2 * is_replicated.sum() > len(own):  # then a lone condition may well lie apart
        is_outlier &= is_replicated
    usual = np.median(own[is_replicated]) if is_replicated.any() else np.inf
    neighbours = replicates[distances.argmin(axis=1)]
    # One neighbour is not enough: it may be the same culture, a little later.
    theirs = [row[replicates == name] for row, name in zip(distances, neighbours, strict=True)]
    rival = [np.median(row) if len(row) > 1 else np.inf for row in theirs]
    is_far = own > SWAPPED * np.maximum(rival, usual)
    is_swapped = is_replicated & is_far & ~is_outlier & (neighbours != "")
    doubts = np.select([is_outlier, is_swapped], ["outlier", "swapped"], "").astype(object)
    return doubts, np.where(is_swapped, neighbours, "")


def _stand_out(distances: Floats) -> Mask:
    excess = np.log(distances / np.median(distances))
    return np.asarray(excess > max(np.log(OUTLYING), DEVIATIONS * np.median(abs(excess)) / _MAD))
