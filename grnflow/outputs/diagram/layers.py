"""Genes in stacked layers, ordered so that few edges cross. Points; y grows downwards."""

from typing import NamedTuple

import numpy as np

from grnflow.stats.arrays import Floats, Indices

_SWEEPS = 8
_ROW_WIDTH = 620
"""A layer that is wider than this is set in two staggered rows."""
_ROW_PITCH, _BAND_MARGIN, _GAP = 23, 15, 13
_BETWEEN_BANDS = 40, 90
"""The room for a few edges, and for very many."""


class Band(NamedTuple):
    """The strip that holds one layer."""

    layer: int
    top: float
    bottom: float

    @property
    def name(self) -> str:
        return f"Layer {self.layer}" if self.layer else "Targets"


def stack(layers: Indices, widths: Floats, ends: Indices) -> tuple[Floats, list[Band]]:
    """The centre of each gene, and the bands from the highest layer down."""
    places = untangle(layers, ends)
    centres = np.zeros((len(layers), 2))
    bands: list[Band] = []
    for layer in np.unique(layers)[::-1]:
        members = np.flatnonzero(layers == layer)
        members = members[np.argsort(places[members])]
        arriving = np.count_nonzero(layers[ends].min(axis=1) == layer)
        room = float(np.interp(np.sqrt(arriving), (3, 11), _BETWEEN_BANDS))
        top = bands[-1].bottom + room if bands else 0.0
        centres[members] = _row(widths[members])
        centres[members, 1] += top + _BAND_MARGIN
        bands.append(Band(int(layer), top, float(centres[members, 1].max()) + _BAND_MARGIN))
    widest = np.ptp(centres[:, 0])
    for band in bands:
        members = layers == band.layer
        centres[members, 0] *= np.clip(widest / max(np.ptp(centres[members, 0]), 1), 1, 1.8)
    return centres, bands


def untangle(layers: Indices, ends: Indices) -> Floats:
    """Each gene's place in its layer, from 0 to 1, by the barycentre method.

    Layer after layer is sorted by the mean place of its genes' neighbours, sweeping up and down.
    """
    linked = np.zeros((len(layers), len(layers)))
    linked[ends[:, 0], ends[:, 1]] = linked[ends[:, 1], ends[:, 0]] = 1
    groups = [np.flatnonzero(layers == layer) for layer in np.unique(layers)]
    places, tried = _spectral_places(linked), []
    for sweep in range(_SWEEPS):
        for members in groups[:: -1 if sweep % 2 else 1]:
            pull = linked[members] @ places / np.maximum(linked[members].sum(axis=1), 1)
            order = np.lexsort((places[members], pull.round(9)))
            places[members[order]] = (np.arange(len(members)) + 0.5) / len(members)
        tried.append(places.copy())
    return min(tried, key=lambda places: crossings(places, layers, ends))


def crossings(places: Floats, layers: Indices, ends: Indices) -> int:
    """The number of pairs of edges that cross below the same layer."""
    ends = np.take_along_axis(ends, np.argsort(layers[ends], axis=1), axis=1)
    total = 0
    for layer in np.unique(layers):
        lower, upper = places[ends[layers[ends[:, 1]] == layer]].T
        total += int(np.sum((lower[:, None] < lower) & (upper[:, None] > upper)))
    return total


def route(
    centres: Floats, layers: Indices, bands: list[Band], ends: Indices, signs: Indices
) -> Floats:
    """Four control points for each edge: straight out of one band, then straight into the other.

    Each sign has its own lane, so that arrowheads and bars do not hide each other.
    """
    of_layer = {band.layer: band for band in bands}
    tops, bottoms = np.array([of_layer[layer][1:] for layer in layers]).T
    downwards = layers[ends] >= layers[ends[:, ::-1]]
    border = np.where(downwards, bottoms[ends], tops[ends])
    room = np.clip(np.abs(np.diff(border)), *_BETWEEN_BANDS)
    beyond = border + np.where(downwards, 0.3, -0.3) * room
    lanes = centres[ends, 0] - 3.5 * signs[:, None] * (len(set(signs)) > 1)
    heights = np.column_stack((border[:, 0], beyond[:, 0], beyond[:, 1], border[:, 1]))
    return np.stack((lanes.repeat(2, axis=1), heights), axis=-1)


def _spectral_places(linked: Floats) -> Floats:
    """A start that keeps each cluster together: the graph's Fiedler vector."""
    weights = linked + 1e-4
    return np.linalg.eigh(np.diag(weights.sum(axis=1)) - weights)[1][:, 1]


def _row(widths: Floats) -> Floats:
    """Centres around x = 0. Staggered, each gene faces a gap through which its edges pass."""
    staggered = (widths + _GAP).sum() > _ROW_WIDTH
    left, right = widths[:-1], widths[1:]
    steps = (np.maximum(left, right) + _GAP) / 2 if staggered else (left + right) / 2 + _GAP
    across = np.append(0, steps.cumsum())
    down = np.arange(len(widths)) % 2 * _ROW_PITCH * staggered
    return np.column_stack((across - across[-1] / 2, down))
