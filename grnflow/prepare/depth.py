"""Size factors: each sample's sequencing depth, estimated from its counts."""

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.seeds import seeded
from grnflow.core.view import View, present, squared
from grnflow.prepare.panel import panel_factors
from grnflow.stats.arrays import Floats, blocks

PANEL_GENES = 50
"""With fewer genes than this, each gene's own noise is a large part of any estimate of depth."""
_MOST_ROUNDS = 20
_ANY_SPREAD = 2
"""By which a factor may differ from 1 even where the totals are all alike."""


def size_factors(counts: View, seed: int, audit: Audit) -> tuple[Floats, str]:
    """Each sample's relative depth, and the name of the method that suited the matrix."""
    genes, samples = counts.shape
    has_no_zero = counts.gene_sums(lambda values: values != 0) == samples
    if genes < PANEL_GENES:
        message = (
            f"Depth was estimated from only {genes} genes, so what all of them share is removed "
            "with it. Give the whole matrix, or prepare.size_factors."
        )
        audit.warn("scale", message)
        factors, method = panel_factors(counts.dense(), seeded(seed, "depth")), "posterior draws"
    elif has_no_zero.sum() >= max(PANEL_GENES, genes / 4):
        factors, method = _median_of_ratios(counts.genes(has_no_zero)), "median of ratios"
    else:
        factors, method = _sparse_factors(counts), "weighted mean of ratios"
    factors /= np.exp(np.log(factors).mean())
    # Single precision sheds the rounding noise that the order of a sum leaves.
    return factors.astype(np.float32).astype(np.float64), method


def _median_of_ratios(counts: View) -> Floats:
    """Anders and Huber (2010), over genes that have no zero."""
    ratios = np.log(counts.dense())
    ratios -= np.nanmean(ratios, axis=1, keepdims=True)
    parts = blocks(ratios.shape[1], 256)
    return np.exp(np.concatenate([np.nanmedian(ratios[:, part], axis=0) for part in parts]))


def _sparse_factors(counts: View) -> Floats:
    """Within the range of the totals: a red blood cell has next to nothing but haemoglobin, and
    its stray reads would be blown up into outliers."""
    means = counts.gene_sums(present) / counts.shape[1]
    common, share = _common_part(counts, means)
    half_a_read = 0.5 / means.sum()
    factors, totals = (
        sizes / np.exp(np.log(sizes).mean())
        for sizes in ((common + half_a_read) ** share, counts.sample_sums(present) + 0.5)
    )
    low, high = min(totals.min(), 1 / _ANY_SPREAD), max(totals.max(), _ANY_SPREAD)
    return np.asarray(factors.clip(low, high))


def _common_part(values: View, units: Floats) -> tuple[Floats, float]:
    """The precision-weighted mean of values / units over genes, and the share of it to remove.

    The mean holds each gene's own noise, so removing all of it would correlate independent genes
    negatively. With t the variance of that noise, the share 1 - sqrt(t / var(mean)) leaves their
    covariances at zero: nearly 1 for many genes, and 0 if the depths are equal.
    """
    samples = values.shape[1]
    means = values.gene_sums(present) / units / samples
    total = values.gene_sums(squared) / units**2 / samples - means**2
    own = np.maximum(total, 1e-12)
    noise = 1 / np.sum(1 / own)
    for _ in range(_MOST_ROUNDS):
        weights = noise / own
        common = values.sample_sums(present, weights / units)
        shared = values.gene_sums(present, common - common.mean()) / units / samples
        own = np.maximum(total - 2 * shared + common.var(), 0) + noise
        noise, before = 1 / np.sum(1 / own), noise
        if noise > 0.9 * before:
            break
    common /= np.maximum(1 - values.sample_sums(np.isnan, weights), 1e-6)
    return common, 1 - np.sqrt(noise / max(noise, common.var()))
