"""The test of a correlation among samples that are not independent.

A gene's profile is split into strata: its differences between conditions, its slow and its fast
changes in time, its deviations within conditions. Genes differ in how their variance is shared out
among these, but within one stratum every direction is alike. So Student's test holds in each, and
given the shares, any weighted sum of the strata's normal deviates is normal again.

Two sums are tried. One weighs a stratum by how far it stands out from the noise, and finds links
between conditions. The other weighs all dimensions alike, and finds links that replicates show too.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import lgamma
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, ndtri_exp

from grnflow.stats.arrays import Floats, Indices, blocks, evenly
from grnflow.stats.compiled import kernel
from grnflow.stats.resampling import shuffles
from grnflow.stats.tails import SMALLEST, Shapes, correlation_shapes, tempered_correlations
from grnflow.stats.transforms import unit_rows

BY_VARIANCE = 0.95
"""The share of the error rate that the first sum gets. The second has far more to go on."""
CLEAR = 6
"""In a stratum that varies this many times more than the noise, a link shows undiluted."""
_LEEWAY, _USUAL_GAP = 6, 1.0
"""A stratum has few dimensions, so only a marked skew or gap shows that a gene is not normal."""
_SHAPE_SAMPLES = 500
_BLOCK_VALUES = 200_000


class Split(NamedTuple):
    """Genes, ready for the test."""

    parts: Floats
    """Genes x columns: the strata side by side, each at unit length."""
    lengths: Floats
    """Genes x strata: the root of each stratum's share of the variance."""
    shapes: list[Shapes]


@dataclass(frozen=True)
class Strata:
    """The first strata are spanned by `contrasts`. The others share out the samples, and hold what
    is left in them."""

    removed: Floats
    """Orthonormal rows that count for nothing, such as the differences between batches."""
    contrasts: Floats
    order: Indices
    """The samples, stratum by stratum."""
    bounds: Indices
    """Where each stratum begins among the contrasts and then the samples, and where all end."""
    dimensions: Floats

    def coordinates(self, vectors: Floats) -> Floats:
        """Centred rows with the strata side by side. Inner products lose only what is removed."""
        basis, ordered = self._single if vectors.dtype == np.float32 else self._bases
        along = vectors @ basis.T
        within = np.take(vectors, self.order, axis=1)
        within -= along @ ordered
        return np.hstack([along[:, : len(self.contrasts)], within])

    @cached_property
    def _bases(self) -> tuple[Floats, Floats]:
        """The contrasts and what is removed: as they are, and with the samples in order."""
        basis = np.vstack([self.contrasts, self.removed])
        return basis, np.take(basis, self.order, axis=1)

    @cached_property
    def _single(self) -> tuple[Floats, ...]:
        return tuple(basis.astype(np.float32) for basis in self._bases)

    def shares(self, vectors: Floats) -> Floats:
        """Genes x strata, of unit rows."""
        return np.add.reduceat(self.coordinates(vectors) ** 2, self.bounds[:-1], axis=1)

    def split(self, vectors: Floats) -> Split:
        parts = self.coordinates(vectors.astype(np.float32, copy=False))
        lengths = np.sqrt(np.add.reduceat(parts**2, self.bounds[:-1], axis=1))
        lengths[lengths < 1e-4] = 0
        parts /= np.repeat(np.where(lengths > 0, lengths, np.inf), np.diff(self.bounds), axis=1)
        some, shapes = evenly(self.contrasts.shape[1], _SHAPE_SAMPLES), []
        for (start, stop), count in zip(pairwise(self.bounds), self.dimensions, strict=True):
            part = parts[:, start:stop]
            if start < len(self.contrasts):  # ties and outliers show in the samples
                part = part @ self.contrasts[start:stop, some].astype(np.float32)
            shapes.append(_beyond_normal(unit_rows(part), count + 1))
        return Split(parts, lengths, shapes)

    def split_blocks(self, parts: Iterable[Floats], count: int) -> Split:
        """The same for so many rows that come a few at a time."""
        whole, splits, done = np.empty((count, self.bounds[-1]), np.float32), [], 0
        for split in map(self.split, parts):
            whole[done : done + len(split.parts)] = split.parts
            done += len(split.parts)
            splits.append(split._replace(parts=whole[:0]))
        return Split(whole, np.vstack([split.lengths for split in splits]), _joined_shapes(splits))

    def p_values(
        self,
        genes: Split,
        x: Indices,
        y: Indices,
        given: Indices | int = 0,
        others: Split | None = None,
    ) -> Floats:
        """For pairs of rows, of which `y` are among any `others`. With residuals, say how many
        genes were `given`."""
        shapes, offset = genes.shapes, 0
        if others is not None and others is not genes:
            shapes, offset = _joined_shapes([genes, others]), len(genes.parts)
        others, counts, p_values = others or genes, np.broadcast_to(given, len(x)), np.empty(len(x))
        for at in blocks(len(x), _BLOCK_VALUES // len(self.dimensions)):
            r, joint = self.correlations(genes, x[at], others, y[at])
            p_values[at] = self._p_values(r, joint, shapes, x[at], y[at] + offset, counts[at])
        return p_values

    def correlations(
        self, genes: Split, x: Indices, others: Split, y: Indices
    ) -> tuple[Floats, Floats]:
        """Strata x pairs: the correlation in each, and its weight in the whole correlation."""
        r = paired_products(genes.parts, x, others.parts, y, self.bounds)
        return r, (genes.lengths[x] * others.lengths[y]).T

    def _p_values(
        self, r: Floats, joint: Floats, shapes: list[Shapes], x: Indices, y: Indices, given: Indices
    ) -> Floats:
        dimensions = self.dimensions[:, None]
        z, worth = np.zeros_like(r), np.sqrt(np.maximum(dimensions - given - 1.5, 0), dtype=r.dtype)
        for k in np.flatnonzero(self.dimensions > 1.5):  # Wallace's lower bound on Student's z
            size = tempered_correlations(r[k], shapes[k], x, y, self.dimensions[k] + 1)
            # Ranks agree perfectly in one of the orders of the stratum's units.
            most = -ndtri_exp(-lgamma(self.dimensions[k] + 2))
            z[k] = np.copysign(np.minimum(worth[k] * np.sqrt(-np.log1p(-size * size)), most), r[k])
        z *= np.sign((r * joint).sum(axis=0))  # evidence of the opposite sign counts against
        weights = self._clarity(joint) * worth, (joint > 0) * worth
        first, second = (
            2
            * ndtr(-(z * w).sum(axis=0, dtype=float) / np.maximum(np.linalg.norm(w, axis=0), 1e-30))
            for w in weights
        )
        either = np.minimum(first / BY_VARIANCE, second / (1 - BY_VARIANCE))
        return np.clip(np.minimum(either, np.maximum(first, second)), SMALLEST, 1)  # Simes's rule

    def _clarity(self, shares: Floats) -> Floats:
        """Strata x pairs: how far each stands out from the noise, which the last strata hold."""
        last = min(int(np.sum(self.bounds < len(self.contrasts))), len(shares) - 1)
        noise = shares[last:].sum(axis=0) / self.dimensions[last:].sum() + 1e-9
        return np.square(np.minimum(shares / self.dimensions[:, None] / noise, CLEAR))

    def effective_samples(self, x: Floats, y: Floats) -> float:
        """The independent samples at which chance correlates such unit rows as much."""
        x, y = (
            self.shares(rows[evenly(len(rows), _SHAPE_SAMPLES)]).mean(axis=0) for rows in (x, y)
        )
        return float(
            min(1 + x.sum() * y.sum() / np.sum(x * y / self.dimensions), self.contrasts.shape[1])
        )

    def critical_correlations(self, typical: Floats, level: float, efficiency: float) -> Floats:
        """What genes like these unit rows need to reach a p-value: by the first sum of deviates,
        and by the better of the two, if the correlation is the same in every stratum."""
        worth = np.sqrt(np.maximum(efficiency * (self.dimensions - 1.5), 0))
        first = self._clarity(self.shares(typical).mean(axis=0)[:, None])[:, 0] * worth
        freedoms = np.array([(first @ worth) ** 2 / (first @ first + 1e-300), worth @ worth])
        deviates = ndtri(level * np.array([BY_VARIANCE, 1 - BY_VARIANCE]) / 2)
        return np.minimum.accumulate(np.sqrt(-np.expm1(-(deviates**2) / (freedoms + 1e-9))))

    def shuffles(self, rng: np.random.Generator, count: int) -> tuple[Indices, Floats]:
        """Count x columns, twice: new places for the `coordinates`, each within its stratum, and
        factors for them. These flip signs, and make up for a stratum's lack of dimensions."""
        orders = [
            start + shuffles(rng, count, stop - start) for start, stop in pairwise(self.bounds)
        ]
        widths = np.diff(self.bounds)
        sizes = np.repeat(np.sqrt(widths / self.dimensions), widths).astype(np.float32)
        return np.hstack(orders), np.where(rng.random((count, len(sizes))) < 0.5, sizes, -sizes)


def _joined_shapes(splits: Sequence[Split]) -> list[Shapes]:
    strata = zip(*(split.shapes for split in splits), strict=True)
    return [Shapes(*map(np.concatenate, zip(*parts, strict=True))) for parts in strata]


def _beyond_normal(vectors: Floats, samples: float) -> Shapes:
    shapes = correlation_shapes(vectors, samples, _LEEWAY)
    return shapes._replace(gap=np.sqrt(np.maximum(shapes.gap**2 - _USUAL_GAP**2, 0)))


@kernel
def paired_products(
    parts: Floats, x: Indices, others: Floats, y: Indices, bounds: Indices
) -> Floats:
    """Stretches x pairs: the inner products of pairs of rows, between each two bounds."""
    products = np.empty((len(bounds) - 1, len(x)), np.float32)
    for pair in range(len(x)):
        for k in range(len(bounds) - 1):
            a, b = parts[x[pair], bounds[k] : bounds[k + 1]], others[y[pair], bounds[k] :]
            total = np.float32(0)
            for i in range(len(a)):
                total += a[i] * b[i]
            products[k, pair] = total
    return products
