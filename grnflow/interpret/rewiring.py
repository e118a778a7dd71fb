"""The strength of edges in each group: their correlations, and whether those differ."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc

from grnflow.interpret.units import Units
from grnflow.stats.arrays import Floats, Indices, Mask, blocks, pair_keys
from grnflow.stats.correlations import COPY
from grnflow.stats.damping import robust_profiles, sparse_robust_profiles
from grnflow.stats.sparse import Held, SparseRows, thinned

LEAST_SAMPLES = 5
"""In a group, for a correlation."""
LARGE_UNIT = 20
"""Units of this many samples, such as donors' cells, each have a correlation of their own."""
LINKED = 3
"""A pair that is no edge is tested if its mean strength in the groups is this many standard errors.
That is independent of their difference, and spares the correction most pairs."""
SHUFFLES = 400
MOST_PAIRS, MOST_UNITS = 100_000, 1000
_BLOCK_VALUES = 1_000_000


class _Sums(NamedTuple):
    """Over the samples of each unit: units x genes, and units x pairs."""

    counts: Floats
    values: Floats
    squares: Floats
    products: Floats
    x: Indices
    y: Indices
    heaviness: Floats
    """For each pair: the variance of its products, over that of normal genes. At least 1."""

    def strengths(self, members: Floats | csr_array) -> Floats:
        """Fisher's z of each pair, in each row of `members`, which marks some units."""
        counts = np.maximum(members @ self.counts, 1)[:, None]
        means = members @ self.values / counts
        variances = members @ self.squares / counts - means**2
        scales = np.where(variances > 1e-12, variances, np.inf) ** -0.5
        covariances = members @ self.products / counts - means[:, self.x] * means[:, self.y]
        return np.arctanh((covariances * scales[:, self.x] * scales[:, self.y]).clip(-COPY, COPY))


def edge_strengths(
    units: Units, values: Held, pairs: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, Floats, Floats]:
    """The regulons' pairs that are tested, their correlations in each group, and their p-values."""
    sizes = np.bincount(units.groups, units.sizes)
    pairs = pairs if units.freedom else pairs[pairs["confirmed"]]  # untested, chance would lead
    pairs = pairs.sort_values("confirmed", ascending=False, kind="stable")
    pairs = pairs[~pd.Index(pair_keys(*pairs[["source", "target"]].to_numpy().T)).duplicated()]
    if pairs.empty or np.sum(sizes >= LEAST_SAMPLES) < 2:
        return pairs[:0], np.empty((0, len(sizes))), np.empty(0)
    pairs, units = pairs[:MOST_PAIRS], units.bundled(MOST_UNITS)
    test = _among_units if np.median(units.sizes) >= LARGE_UNIT else _by_shuffles
    strengths, is_tested, p_values = test(units, values, pairs, rng)
    strengths[:, sizes < LEAST_SAMPLES] = np.nan
    return pairs[is_tested], np.tanh(strengths[is_tested]), p_values[is_tested]


def _among_units(
    units: Units, values: Held, pairs: pd.DataFrame, rng: np.random.Generator
) -> tuple[Floats, Mask, Floats]:
    """Each unit's own correlation is tested as an activity is. Rare genes can agree from unit to
    unit more closely than sampling allows, so Fisher's test must pass too, with their heavy tails
    allowed for."""
    each = np.eye(len(units.groups))
    parts = [(s.strengths(each).T, s.heaviness) for _, s in _sums(units, values, pairs, len(each))]
    z, heaviness = map(np.concatenate, zip(*parts, strict=True))
    z[:, units.sizes < LEAST_SAMPLES] = 0
    weights = np.maximum(units.sizes - 3, 0)
    is_linked = np.abs(z @ weights) > LINKED * np.sqrt(weights.sum())
    means, totals = units.group_means(z), np.bincount(units.groups, weights)
    statistics = np.square(means - (means @ totals / totals.sum())[:, None]) @ totals
    p_values = np.maximum(units.p_values(z), chdtrc(len(totals) - 1, statistics / heaviness))
    return means, is_linked | pairs["confirmed"].to_numpy(), p_values


def _by_shuffles(
    units: Units, values: Held, pairs: pd.DataFrame, rng: np.random.Generator
) -> tuple[Floats, Mask, Floats]:
    """Fisher's test of equal correlations, held to its values with the groups shuffled among the
    units. All pairs pool those, which gives small p-values from few shuffles."""
    places = np.argsort(units.blocks, kind="stable")
    labels = np.tile(units.groups, (1 + SHUFFLES * bool(units.freedom), 1))
    for row in labels[1:]:
        row[places] = units.groups[np.lexsort((rng.random(len(row)), units.blocks))]
    members = (labels[:, None] == np.arange(len(units.names))[:, None]).astype(float)
    sizes = members @ units.sizes
    weights = np.where(sizes >= LEAST_SAMPLES, sizes - 3, 0)[..., None]
    total, found, chance = np.maximum(weights.sum(axis=1), 1), [], []
    for part, sums in _sums(units, values, pairs, sizes.size):
        z = sums.strengths(members.reshape(sizes.size, -1)).reshape(*sizes.shape, -1)
        mean = (weights * z).sum(axis=1) / total
        statistics = (weights * np.square(z - mean[:, None])).sum(axis=1)
        is_tested = (mean**2 * total > LINKED**2) | pairs["confirmed"].to_numpy()[part]
        found.append((z[0].T.copy(), is_tested[0].copy(), statistics[0].copy()))
        chance.append(statistics[is_tested].astype(np.float32))
    strengths, is_tested, statistics = map(np.concatenate, zip(*found, strict=True))
    if not units.freedom:
        return strengths, is_tested, np.full(len(pairs), np.nan)
    pooled = np.sort(np.concatenate(chance))
    beaten = pooled.searchsorted((statistics * (1 - 1e-5)).astype(np.float32))
    by_theory = chdtrc(np.count_nonzero(weights[0]) - 1, statistics)
    return strengths, is_tested, np.maximum(1 - beaten / max(len(pooled), 1), by_theory)


def _sums(
    units: Units, values: Held, pairs: pd.DataFrame, rows: int
) -> Iterator[tuple[slice, _Sums]]:
    """A few pairs at a time, so that this many `rows` of them stay small."""
    genes, ends = np.unique(pairs[["source", "target"]].to_numpy(), return_inverse=True)
    profiles = _profiles(values, genes, units.samples)
    for part in blocks(len(pairs), _BLOCK_VALUES // max(rows, len(units.samples))):
        used, places = np.unique(ends.reshape(-1, 2)[part], return_inverse=True)
        own, (x, y) = profiles(used).astype(float), places.reshape(-1, 2).T
        products = own[x] * own[y]
        firsts, seconds, joint = (units.members @ terms.T for terms in (own, own**2, products))
        spreads = products.var(axis=1) * products.shape[1] ** 2 / (1 + products.sum(axis=1) ** 2)
        yield part, _Sums(units.sizes.astype(float), firsts, seconds, joint, x, y, spreads.clip(1))


def _profiles(values: Held, genes: Indices, samples: Indices) -> Callable[[Indices], Floats]:
    """From places among these genes to their profiles. Those of sparse genes are never all held."""
    if isinstance(values, SparseRows):
        return lambda at: sparse_robust_profiles(values.take(genes[at]).in_samples(samples))[:]
    profiles = np.empty((len(genes), len(samples)), np.float32)
    for part in blocks(len(genes), _BLOCK_VALUES // len(samples)):
        profiles[part] = robust_profiles(thinned(values, genes[part], samples))
    return lambda at: profiles[at]
