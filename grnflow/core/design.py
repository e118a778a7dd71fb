"""Which samples are independent. Every test, shuffle, resample and statement of power asks this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.perturbations import Perturbations
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.resampling import shuffles, subsamples
from grnflow.stats.strata import Strata
from grnflow.stats.timeline import Timeline

DESIGN_COLUMNS = ("condition", "batch", "series", "time", "perturbed")


@dataclass(frozen=True)
class Design:
    """By default, every sample is independent of the others."""

    strata: Strata | None = None
    """What the tests work in; None if the samples are independent."""
    units: Indices | None = None
    """For each sample, the number of those that a resample takes or leaves with it."""
    table: pd.DataFrame | None = None
    """For each sample, as text: the `DESIGN_COLUMNS`."""
    summary: str = "independent samples"
    unit: str = "sample"
    """What more of would give more power: `sample`, `condition` or `time point`."""
    conditions: int = 0
    """How many of those there are, if fewer than samples."""
    factors: tuple[Indices, ...] = ()
    """The groupings that the sample sheet or the values gave, with the time points as one."""
    timeline: Timeline | None = None
    """Only where the sheet gives times. The values can show an order, but not its direction."""
    perturbations: Perturbations | None = None

    def effective_samples(self, x: Floats, y: Floats) -> float:
        """The independent samples at which chance would correlate such unit rows as much."""
        return self.strata.effective_samples(x, y) if self.strata else x.shape[1]

    def coordinates(self, vectors: Floats) -> Floats:
        """Centred rows in the form that `shuffles` applies to."""
        return self.strata.coordinates(vectors) if self.strata else vectors

    def shuffles(
        self, rng: np.random.Generator, count: int, samples: int
    ) -> tuple[Indices, Floats]:
        """Orders and factors, such that `coordinates[:, order] * factors` is as likely as the
        data for genes that are unrelated to the others."""
        if self.strata:
            return self.strata.shuffles(rng, count)
        return shuffles(rng, count, samples), np.ones((count, 1), np.float32)

    def subsamples(self, rng: np.random.Generator, count: int, samples: int, share: float) -> Mask:
        """Count x samples: a share of the units each, but at least four samples' worth."""
        units = np.arange(samples) if self.units is None else self.units
        total = int(units.max()) + 1
        size = min(total, max(int(share * total), -(-4 * total // samples)))
        kept = np.zeros((count, total), dtype=bool)
        np.put_along_axis(kept, subsamples(rng, count, total, size), True, axis=1)
        return kept[:, units]
