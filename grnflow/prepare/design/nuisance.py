"""What moves genes without linking them: batches, and each sample's depth or composition."""

from collections.abc import Callable, Sequence

import numpy as np

from grnflow.prepare.design.contrasts import beyond, indicators
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.rows import row_blocks
from grnflow.stats.sparse import Held, rewrite
from grnflow.stats.transforms import unit_rows

SAME_WAY, NEARLY_ALL = 0.85, 0.95
"""The share of all genes that depth moves in one direction; a hub moves fewer, or in both. From
the first, the tests leave a trend out. It may be biology, so only the second changes the values."""
HUB_LEAD = 3
"""A gene that fits the trend this many times better than any other is its cause: a hub."""
DOMINANT = -0.8
"""A gene that goes against the trend this closely crowds the others out. It keeps its values: less
the trend, they would only mirror the next most abundant genes."""
LEAST_SPARSE_GENES = 30
_SAMPLES_FOR_A_CURVE = 20
_CLEAR_F = 4
"""The F statistic that a fit must pass: about the 1% point."""


def depth_trends(values: Floats, share: float = SAME_WAY) -> Floats:
    """Rows x samples: what all genes follow alike, in their values and in their zeros."""
    has_zeros = values[(values.min(axis=1) == 0)]
    trends = [_common_trend(unit_rows(values), np.median, share)]
    if len(has_zeros) >= LEAST_SPARSE_GENES:
        trends.append(_common_trend(unit_rows((has_zeros > 0).astype(float)), np.mean, share))
    found = np.reshape([trend for trend in trends if trend is not None], (-1, values.shape[1]))
    return unit_rows(
        np.vstack([found, found**2]) if found.shape[1] >= _SAMPLES_FOR_A_CURVE else found
    )


def _common_trend(vectors: Floats, average: Callable[..., Floats], share: float) -> Floats | None:
    """Each half of the genes is held to the other half's average."""
    halves = vectors[::2], vectors[1::2]
    follows = [own @ average(other, axis=0) > 0 for own, other in (halves, halves[::-1])]
    if np.concatenate(follows).mean() < share:
        return None
    return unit_rows(average(vectors, axis=0))


def fits(values: Held, trend: Floats) -> Floats:
    """Each gene's correlation with a trend."""
    return np.concatenate([unit_rows(values[part]) @ trend for part in row_blocks(values)])


def is_a_hub(fits: Floats) -> bool:
    """Whether one gene is the trend, which depth would leave to no gene in particular."""
    second, best = np.sort(fits)[-2:]
    return bool(1 - second**2 > HUB_LEAD * (1 - best**2))


def span(batches: Sequence[Indices], trends: Floats) -> Floats:
    """Orthonormal, centred rows. Each costs the tests one degree of freedom."""
    rows = np.vstack([*map(indicators, batches), trends])
    return beyond(rows, rows[:0])[0]


def remove_batches(values: Held, basis: Floats) -> Held:
    """Take a span out of every gene. This spends the matrix.

    A gene with zeros is scaled rather than shifted, since shifted zeros would spell out the batch.
    Its zeros may still follow the batch, so the tests leave the span out too. No value is raised
    above the gene's highest, or a batch of many zeros would give outliers that genes share.
    """

    def without(block: slice) -> Floats:
        part = values[block]
        means, effects = part.mean(axis=1, keepdims=True), part @ basis.T @ basis
        factors = means / np.maximum(means + effects, np.abs(means) / 10 + 1e-300)
        scaled = np.minimum(part * factors, part.max(axis=1, keepdims=True))
        return np.where(part.min(axis=1, keepdims=True) == 0, scaled, part - effects)

    return rewrite(values, map(without, row_blocks(values))) if len(basis) else values


def remove_depth(values: Held, basis: Floats, spared: Mask | None = None) -> Held:
    """The same for a trend, in every gene but the `spared`.

    In a gene with zeros, only the other values move, and only as far as the gene clearly follows
    the trend. A few zeros would else decide the fit, and the fit the order of all its other values.
    """

    def without(block: slice) -> Floats:
        part = values[block]
        effects = part @ basis.T @ basis
        if spared is not None:
            effects[spared[block]] = 0
        explained = np.vecdot(effects, effects) + 1e-300
        noise = (part.shape[1] * part.var(axis=1) - explained) / (part.shape[1] - 1 - len(basis))
        clear = np.maximum(1 - _CLEAR_F * len(basis) * noise / explained, 0)[:, None]
        moved = np.maximum(part - clear * effects, part / 10) * (part > 0)
        return np.where(part.min(axis=1, keepdims=True) == 0, moved, part - effects)

    return rewrite(values, map(without, row_blocks(values))) if len(basis) else values
