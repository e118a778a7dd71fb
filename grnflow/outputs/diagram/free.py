"""Genes placed so that distance on the page follows distance in the network. In points."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import shortest_path

from grnflow.stats.arrays import Floats, Indices, Mask

_AREA_A_GENE = 3900
_CLEARANCE = np.array([15, 27])
"""Between the sides of two genes, and between their centres vertically."""
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ASPECT = 1.45
_STEPS = 80
_SPOTS_TRIED, _DETOUR, _MOST_EDGES_AVOIDED = 70, 60, 250
"""A gene goes `_DETOUR` further to keep one edge from passing behind a label."""


def spread(widths: Floats, ends: Indices) -> Floats:
    """The centre of each gene. No two overlap, and connected parts lie side by side."""
    linked = np.zeros((len(widths), len(widths)), dtype=bool)
    linked[ends[:, 0], ends[:, 1]] = linked[ends[:, 1], ends[:, 0]] = True
    distances = _distances(linked)
    part_of = np.isfinite(distances).argmax(axis=1)
    parts = [np.flatnonzero(part_of == part) for part in np.unique(part_of)]
    parts.sort(key=len, reverse=True)
    centres = np.zeros((len(widths), 2))
    for members in parts:
        among = np.ix_(members, members)
        centres[members] = _separate(_embed(distances[among]), widths[members], linked[among])
    return _pack(centres, widths, parts, ends)


def _distances(linked: Mask) -> Floats:
    """Shortest paths. A hub's edges are longer, to leave room around it."""
    reach = 6 + 16 * np.sqrt(linked.sum(axis=1))
    return np.asarray(shortest_path(linked * (reach[:, None] + reach)))


def _embed(distances: Floats) -> Floats:
    """Stress majorisation from classical scaling, with the long axis horizontal."""
    count = len(distances)
    if count < 3:
        return np.column_stack((np.zeros(count), distances[0]))
    centring = np.eye(count) - 1 / count
    lengths, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = axes[:, -2:] * np.sqrt(np.abs(lengths[-2:]))
    points += np.random.default_rng(0).normal(0, 3, points.shape)  # parts genes that coincide
    weights = (1 - np.eye(count)) / np.maximum(distances, 1) ** 2
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(_STEPS):
        plane = points @ (1, 1j)
        pull = weights * distances / np.maximum(np.abs(plane[:, None] - plane), 1e-9)
        points = solve @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1] * (1.25, 0.9)
    width, height = np.ptp(points, axis=0)
    area = width * max(height, width / 3)
    return points * min(1, np.sqrt(max(count, 15) * _AREA_A_GENE / area))


def _separate(points: Floats, widths: Floats, linked: Mask) -> Floats:
    """Move each gene, hubs first, to a near spot that is clear of the genes and edges before it."""
    order = np.argsort(-linked.sum(axis=1), kind="stable")
    placed, linked = points[order], linked[np.ix_(order, order)]
    boxes = np.column_stack((widths[order], np.full(len(order), _CLEARANCE[1] * 0.6))) / 2 + 2
    edges = np.argwhere(np.tril(linked))
    for gene in range(1, len(order)):
        spots = _free_spots(placed[gene], placed[:gene], widths[order[: gene + 1]])
        cost = np.hypot(*(spots - placed[gene]).T)
        if len(edges) <= _MOST_EDGES_AVOIDED:
            starts, stops = placed[edges[edges[:, 0] < gene].T]
            cost += _DETOUR * _passes(starts, stops, spots[:, None], boxes[gene]).sum(axis=1)
            for other in np.flatnonzero(linked[gene, :gene]):
                behind = _passes(spots[:, None], placed[other], placed[:gene], boxes[:gene])
                cost += _DETOUR * behind.sum(axis=1)
        placed[gene] = spots[cost.argmin()]
    return placed[order.argsort()]


def _free_spots(point: Floats, others: Floats, widths: Floats) -> Floats:
    """The nearest spots at which a gene, whose width is the last, overlaps none of the others."""
    reach = (widths[-1] + widths[:-1]) / 2 + _CLEARANCE[0]
    count = 3 * _SPOTS_TRIED
    while True:
        turns = np.arange(count)
        spiral = np.sqrt(turns) * np.exp(1j * _GOLDEN_ANGLE * turns)
        x, y = point[0] + 11 * spiral.real, point[1] + 8 * spiral.imag
        beside = np.abs(x[:, None] - others[:, 0]) >= reach
        free = (beside | (np.abs(y[:, None] - others[:, 1]) >= _CLEARANCE[1])).all(axis=1)
        if free.any():
            return np.column_stack((x, y))[free][:_SPOTS_TRIED]
        count *= 4


def _passes(starts: Floats, stops: Floats, centres: Floats, boxes: Floats) -> Mask:
    """Whether segments pass through boxes, given by their half sizes. The arguments broadcast."""
    dx, dy = np.moveaxis((stops - starts) / 2, -1, 0)
    x, y = np.moveaxis(centres - (stops + starts) / 2, -1, 0)
    wide, high = np.moveaxis(boxes, -1, 0)
    in_line = np.abs(dx * y - dy * x) <= np.abs(dx) * high + np.abs(dy) * wide
    return np.asarray(in_line & (np.abs(x) <= wide + np.abs(dx)) & (np.abs(y) <= high + np.abs(dy)))


def _pack(centres: Floats, widths: Floats, parts: Sequence[Indices], ends: Indices) -> Floats:
    """Drop each part, largest first, where it rests highest on the edges of those before it."""
    margins = (np.column_stack((widths, np.zeros(len(widths)))) + _CLEARANCE + (6, 8)) / 2
    corners = np.array([(centres - margins)[members].min(axis=0) for members in parts])
    sizes = np.array([(centres + margins)[members].max(axis=0) for members in parts]) - corners
    sizes = np.ceil(sizes).astype(int)
    skyline = np.zeros(max(sizes[:, 0].max(), int(np.sqrt(sizes.prod(axis=1).sum() * _ASPECT))))
    for members, corner, width in zip(parts, corners, sizes[:, 0], strict=True):
        rests = np.lib.stride_tricks.sliding_window_view(skyline, width).max(axis=1)
        left = int(rests.argmin())
        centres[members] += (left, rests[left]) - corner
        for pair in ends[np.isin(ends[:, 0], members)]:
            low, high = (centres - margins)[pair].min(axis=0), (centres + margins)[pair].max(axis=0)
            covered = skyline[max(int(low[0]), 0) : int(high[0])]
            np.maximum(covered, high[1], out=covered)
    return centres
