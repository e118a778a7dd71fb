"""How well the sparse model fits: whether genes still correlate, given their likeliest sources.

They do where hidden causes abound, as in most real compendia. A hub is then merely the gene that
follows such a cause most closely, and unrelated genes correlate more than chance allows.
"""

from typing import NamedTuple

import numpy as np

from grnflow.engines.direct import constants
from grnflow.engines.direct.gibbs import Shortlists
from grnflow.engines.direct.profiles import Profiles
from grnflow.stats.arrays import Floats, Mask, evenly
from grnflow.stats.correlations import residuals
from grnflow.stats.rows import row_blocks

_GENES = 400
_LEAST_PAIRS = 100
_MEDIAN_CHI_SQUARE = 0.455
_MARGIN = 4.7  # two standard errors of such a median, relative to it, times the root of its count


class Fit(NamedTuple):
    trust: float
    """The weight of the sparse model in the ranking, from 0 to 1."""
    samples: int
    """The number of independent samples at which chance would correlate the residuals as much."""


def assess(profiles: Profiles, lists: Shortlists, probabilities: Floats) -> Fit:
    """The misfit is the typical squared correlation between residuals, beyond chance, over the
    typical correlation between genes. Too few genes cannot show any."""
    levels = profiles.levels
    samples, some = levels.shape[1], evenly(len(lists.targets), _GENES)
    targets, likeliest = lists.targets[some], np.argsort(-probabilities[some], kind="stable")
    parents = np.take_along_axis(lists.sources[some], likeliest[:, : constants.SLOTS], axis=1)
    linked = (parents[:, :, None] == targets).any(axis=1)
    pairs = np.triu(~(linked | linked.T), 1)
    if pairs.sum() < _LEAST_PAIRS:
        return Fit(1.0, samples)
    own = (profiles.responses if profiles.pasts else levels)[targets]
    chance = 1 / max(1, samples - 3)
    before = max(chance, _co_expression(own, pairs))
    for part in row_blocks(own):
        bases = [past[targets[part]] for past in profiles.pasts]
        for sources in parents[part].T:
            bases.append(residuals(levels[sources] * (sources != targets[part])[:, None], bases))
        own[part] = residuals(own[part], bases)
    after = max(chance, _co_expression(own, pairs))
    misfit = max(0, after - chance * (1 + _MARGIN / np.sqrt(pairs.sum()))) / np.sqrt(before)
    misfit *= profiles.noise**constants.MISFIT_NOISE_POWER
    return Fit(
        float(np.exp(-((misfit / constants.TOLERATED_MISFIT) ** 4))), max(4, round(3 + 1 / after))
    )


def _co_expression(vectors: Floats, pairs: Mask) -> float:
    """The variance of Fisher's z over some pairs of unit rows, judged by its median."""
    typical = np.median(np.abs(vectors @ vectors.T)[pairs])
    return float(np.arctanh(min(typical, 0.99)) ** 2 / _MEDIAN_CHI_SQUARE)
