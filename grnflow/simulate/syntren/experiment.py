"""What differs between samples, and how their levels are measured. Arrays are genes x samples."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from grnflow.simulate.labels import numbered
from grnflow.stats.arrays import Floats, Indices, Labels

_PROGRAMME_REACH = 0.5  # the share of genes that a programme moves
_ARRAY_FLOOR = 0.02  # what a silent gene reads, against 1 for a saturated one


def programme_effects(programmes: int, genes: int, samples: int, rng: Generator) -> Floats:
    """Log fold changes that many genes share. Programmes take turns: one sorts the samples into
    three groups, as tissues and batches do, and the next is graded, as growth rate is."""
    activity = rng.normal(size=(programmes, samples))
    groups = rng.integers(-1, 2, size=activity[::2].shape)
    activity[::2] = groups / np.sqrt(2 / 3)
    moved = rng.random((genes, programmes)) < _PROGRAMME_REACH
    return np.asarray((rng.normal(size=moved.shape) * moved) @ activity)


def knockout_order(regulators: Indices, others: Indices, samples: int, rng: Generator) -> Indices:
    """The gene that each sample lacks: every regulator, then every other gene, then again."""
    return np.resize(np.append(rng.permutation(regulators), rng.permutation(others)), samples)


def as_microarray(levels: Floats, noise: float, rng: Generator) -> Floats:
    """log2 intensities: each probe has its own affinity, and a floor of stray signal."""
    affinity = rng.normal(11, 1.5, (len(levels), 1))
    return (
        np.log2(levels + _ARRAY_FLOOR) + affinity + rng.normal(0, noise / np.log(2), levels.shape)
    )


def as_counts(levels: Floats, noise: float, depth: float, rng: Generator) -> Floats:
    """Poisson counts, with unequal gene abundances and library sizes, and a mean of `depth`."""
    abundance = rng.lognormal(0, 1, (len(levels), 1))
    library = rng.lognormal(0, 0.25, levels.shape[1])
    expected = levels * abundance * library * rng.lognormal(0, noise, levels.shape)
    return rng.poisson(expected * (depth / expected.mean())).astype(float)


def sample_sheet(
    samples: int, replicates: int, batches: int, times: Floats, lacking: Labels | None
) -> pd.DataFrame | None:
    """What sets the samples apart. A run is read at these times, and lacks its condition's gene."""
    numbers, columns = np.arange(samples), {}
    runs, points = np.divmod(numbers, len(times))
    if replicates > 1:
        columns["condition"] = numbered("C", runs[-1] // replicates + 1)[runs // replicates]
    if batches > 1:
        columns["batch"] = numbered("B", batches)[numbers % batches]
    if len(times) > 1:
        columns["series"] = numbered("R", runs[-1] + 1)[runs]
        columns["time"] = np.char.mod("%g", times)[points]
    if lacking is not None:
        has_begun = (points > 0) | (len(times) == 1)
        columns["perturbed"] = np.where(has_begun, lacking[runs // replicates], "")
    return pd.DataFrame(columns, dtype=object) if columns else None
