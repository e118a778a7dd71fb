"""The CID of many pairs, in time and memory that are linear in the number of samples.

The CID sums smooth functions of the samples. Here each gene's samples are put in `NODES` bins, and
replaced by their bin's mean, so that a pair comes to one table of counts. With no more samples
than bins, the result is exact.
"""

import numpy as np

from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.cid import bandwidth, marginal_bandwidth, robustly_scaled
from grnflow.stats.compiled import kernel
from grnflow.stats.sparse import Held

NODES = 64
_WIDE_GAP = 100
"""Bins hold equal sums of root gaps, which resolves both the body and the tails. Gaps are capped
at this many bandwidths over the number of samples, so that outliers cannot take all the bins."""
_FAR = 1e6
"""Scaled values are clipped here, within the reach of float32."""
_TASK_VALUES = 1_000_000


def cid_both_ways(pairs: Indices, values: Held, context: Context) -> Floats:
    """Pairs x 2: CID(first | second) and CID(second | first), for rows of genes x samples."""
    if not len(pairs):
        return np.empty((0, 2))
    genes, places = np.unique(pairs, return_inverse=True)
    size = _TASK_VALUES // values.shape[1]
    tasks = [genes[part] for part in blocks(len(genes), size)]
    binned = context.map("Binning genes", _bin_genes, tasks, values)
    bins, nodes = map(np.concatenate, zip(*binned, strict=True))
    tasks = [places[part] for part in blocks(len(pairs), size)]
    return np.vstack(list(context.map("Measuring CIDs", _both_ways, tasks, bins, nodes)))


def _bin_genes(genes: Indices, values: Held) -> tuple[Indices, Floats]:
    bins, nodes = _binned(robustly_scaled(values[genes]) / bandwidth(values.shape[1], 1))
    return bins.astype(np.uint8), nodes.clip(-_FAR, _FAR).astype(np.float32)


def _both_ways(pairs: Indices, bins: Indices, nodes: Floats) -> Floats:
    samples = bins.shape[1]
    sharpening = np.float32(bandwidth(samples, 1) / marginal_bandwidth(samples))
    return _cids(bins, nodes, sharpening, pairs.ravel(), pairs[:, ::-1].ravel()).reshape(-1, 2)


def _binned(points: Floats) -> tuple[Indices, Floats]:
    """The bin of each sample, and the mean of each bin."""
    genes, samples = points.shape
    if samples <= NODES:
        return np.tile(np.arange(samples), (genes, 1)), points
    order = np.argsort(points)
    ordered = np.take_along_axis(points, order, axis=1)
    gaps = np.diff(ordered, prepend=ordered[:, :1])
    reach = np.cumsum(np.sqrt(gaps.clip(max=_WIDE_GAP / samples)), axis=1)
    bins = np.empty_like(order)
    np.put_along_axis(bins, order, (reach / reach[:, -1:] * (NODES - 1)).round(), axis=1)
    cells = (bins + NODES * np.arange(genes)[:, None]).ravel()
    means = np.bincount(cells, points.ravel()) / np.maximum(np.bincount(cells), 1)
    return bins, means.reshape(genes, NODES)


@kernel
def _cids(bins: Indices, nodes: Floats, sharpening: np.float32, y: Indices, x: Indices) -> Floats:
    """The formula of `cid` for each y given x, with the nodes in bandwidths."""
    count, samples = nodes.shape[1], bins.shape[1]
    centred, kernels = np.empty((count, count), np.float32), np.empty((count, count), np.float32)
    scales, cids = np.empty(count), np.empty(len(y))
    for pair in range(len(y)):
        joint = np.zeros((count, count), np.float32)
        in_y, in_x = np.zeros(count, np.float32), np.zeros(count, np.float32)
        of_y, of_x = bins[y[pair]], bins[x[pair]]
        for k in range(samples):
            joint[of_y[k], of_x[k]] += np.float32(1)
        for i in range(count):
            total = np.float32(0)
            for j in range(count):
                total += joint[i, j]
                in_x[j] += joint[i, j]
            in_y[i] = total
        response, predictor, variance = nodes[y[pair]], nodes[x[pair]], 0.0
        for i in range(count):
            at_y, at_x = response[i], predictor[i]
            marginal = total = np.float32(0)
            for k in range(count):
                marginal += in_y[k] * _normal_cdf((at_y - response[k]) * sharpening)
            marginal /= np.float32(samples)
            for k in range(count):
                centred[i, k] = _normal_cdf(at_y - response[k]) - marginal
            for k in range(count):
                weight = _gaussian(at_x - predictor[k])
                kernels[i, k] = weight
                total += in_x[k] * weight
            variance += in_y[i] * marginal * (1 - marginal)
            scales[i] = in_x[i] / (total * total)
        products, explained = centred @ joint @ kernels, 0.0
        for i in range(count):
            for j in range(count):
                explained += in_y[i] * scales[j] * products[i, j] * products[i, j]
        cids[pair] = explained / (samples * variance)
    return cids


@kernel
def _normal_cdf(t: np.float32) -> np.float32:
    """Phi(t) to 1e-6, in arithmetic that vectorises: Abramowitz and Stegun, 26.2.19."""
    u, series = min(abs(t), np.float32(6)), np.float32(0)
    for term in (5.383e-6, 4.88906e-5, 3.80036e-5, 0.0032776263, 0.0211410061, 0.049867347, 1.0):
        series = series * u + np.float32(term)
    tail = np.float32(0.5) / _to_the_16th(series)
    return tail if t < 0 else np.float32(1) - tail


@kernel
def _gaussian(t: np.float32) -> np.float32:
    """exp(-t^2 / 2) to 1e-6, likewise: the 16th power of a short series."""
    u, series = min(t * t, np.float32(40)) / np.float32(32), np.float32(0)
    for term in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * u + np.float32(term)
    return np.float32(1) / _to_the_16th(series)


@kernel
def _to_the_16th(value: np.float32) -> np.float32:
    for _ in range(4):
        value *= value
    return value
