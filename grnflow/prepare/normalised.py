"""The counts behind single-cell values that were already normalised, as scanpy and Seurat do.

Normalising leaves a shallow cell with more zeros than a deep one, and these link unrelated genes.
The cure needs the counts. They can be had back, since a cell's least value is one read.
"""

from dataclasses import dataclass

import numpy as np

from grnflow.core.pieces import Transform
from grnflow.core.view import View, detected, present
from grnflow.stats.arrays import Floats, evenly

_INVERSES: dict[str, Transform] = {
    "ln(x + 1)": np.expm1,
    "log2(x + 1)": lambda values: np.expm1(values * np.log(2)),
    "log10(x + 1)": lambda values: np.expm1(values * np.log(10)),
    "multiples": np.asarray,
}
HIGHEST_LOG = 30
_TRIED_SAMPLES = 200
_FEWEST_ZEROS = 0.1
_FEWEST_ONES = 0.05
_FEWEST_DETECTED = 5
_OFF_WHOLE = 0.1


@dataclass(frozen=True)
class Restored:
    counts: View
    form: str
    """What the values were."""
    factors: Floats | None
    """The size factors that had been applied, if they are worth keeping."""


def restore_counts(view: View) -> Restored | None:
    """The counts, if values with many zeros are whole multiples of each sample's least."""
    tried = view.samples(evenly(view.shape[1], _TRIED_SAMPLES)).dense()
    if (
        np.mean(tried == 0) < _FEWEST_ZEROS
        or np.median(detected(tried).sum(axis=0)) < _FEWEST_DETECTED
    ):
        return None
    forms = ["multiples"] if np.nanmax(tried) > HIGHEST_LOG else list(_INVERSES)
    misfit, form = min((_misfit(_INVERSES[form](tried)), form) for form in forms)
    if misfit > _OFF_WHOLE:
        return None
    least = view.least_positive()
    reads = _INVERSES[form](np.where(least > 0, least, least.max()))
    factors = np.exp(np.log(np.sort(reads)).mean()) / reads
    if form == "multiples" and not _differ(factors):
        return None  # any rounded measurements are multiples of their last digit
    counts = view.rounded(_INVERSES[form], reads)
    # Factors that are equal, or merely the totals, are better estimated afresh.
    are_telling = _differ(factors) and _differ(counts.sample_sums(present) / factors)
    return Restored(counts, form, factors if are_telling else None)


def _differ(values: Floats) -> bool:
    low, high = np.quantile(values, [0.25, 0.75])
    return bool(high > 1.01 * low)


def _misfit(values: Floats) -> float:
    """How far from whole the small multiples of each sample's least value lie; 0.25 by chance."""
    is_seen = values > 0
    multiples = (values / np.min(values, axis=0, where=is_seen, initial=np.inf))[is_seen]
    small = multiples[(multiples > 1) & (multiples < 5.5)]
    if np.mean(multiples == 1) < _FEWEST_ONES or len(small) < 30 or small.max() < 2.5:
        return np.inf
    return float(np.abs(small - np.rint(small)).mean())
