"""The loops behind `SparseRows`."""

import numpy as np

from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel

Stored = tuple[Indices, Indices, Floats, Floats]
"""Starts, samples, values and floors."""


@kernel
def gather(firsts: Indices, starts: Indices, stored: np.ndarray) -> np.ndarray:
    found = np.empty(starts[-1], stored.dtype)
    for row, first in enumerate(firsts):
        own, given = found[starts[row] : starts[row + 1]], stored[first:]
        for at in range(len(own)):
            own[at] = given[at]
    return found


@kernel
def fill(stored: Stored, rows: Indices, dense: Floats) -> None:
    starts, samples, values, floors = stored
    for place, row in enumerate(rows):
        own = dense[place]
        own[:] = floors[row]
        for at in range(starts[row], starts[row + 1]):
            own[samples[at]] = values[at]


@kernel
def store(dense: Floats, starts: Indices, samples: Indices, values: Floats) -> None:
    """Write the values that are not zero, from `starts[0]` on."""
    seen = np.empty(dense.shape[1] + 1, samples.dtype)
    for row, own in enumerate(dense):
        count = 0
        for sample in range(len(own)):  # without a branch, which would often be mispredicted
            seen[count] = sample
            count += own[sample] != 0
        if starts[row] + count > len(values):
            raise ValueError("The new genes have more values than the old.")
        for at in range(count):
            samples[starts[row] + at], values[starts[row] + at] = seen[at], own[seen[at]]
        starts[row + 1] = starts[row] + count


@kernel
def excess(stored: Stored) -> Floats:
    starts, _, values, floors = stored
    sums = np.empty(len(floors))
    for row, floor in enumerate(floors):
        own, total = values[starts[row] : starts[row + 1]], 0.0
        for at in range(len(own)):
            total += own[at]
        sums[row] = total - len(own) * np.float64(floor)
    return sums


@kernel
def dots(stored: Stored, others: Floats, other_floors: Floats, width: int) -> Floats:
    starts, _, values, floors = stored
    sums = np.empty(len(floors))
    for row, floor in enumerate(floors):
        own, other = values[starts[row] : starts[row + 1]], others[starts[row] :]
        total = (width - len(own)) * np.float64(floor) * other_floors[row]
        for at in range(len(own)):
            total += np.float64(own[at]) * other[at]
        sums[row] = total
    return sums


@kernel
def unit(stored: Stored, width: int, least: float) -> tuple[Floats, Floats]:
    starts, _, values, floors = stored
    scaled, new_floors = np.empty_like(values), np.empty(len(floors), np.float32)
    for row, floor in enumerate(floors):
        own, new = values[starts[row] : starts[row + 1]], scaled[starts[row] :]
        total = (width - len(own)) * np.float64(floor)
        for at in range(len(own)):
            total += own[at]
        mean = total / width
        squares = (width - len(own)) * (floor - mean) ** 2
        for at in range(len(own)):
            squares += (own[at] - mean) ** 2
        scale = 1 / np.sqrt(squares) if squares > least else 0.0
        for at in range(len(own)):
            new[at] = (own[at] - mean) * scale
        # A floor that no sample is at would only cost the products digits.
        new_floors[row] = (floor - mean) * scale * (len(own) < width)
    return scaled, new_floors


@kernel
def ties(stored: Stored, order: Indices, width: int) -> tuple[Indices, Indices]:
    """`order` sorts each gene's values."""
    starts, _, values, _ = stored
    firsts, stops = np.empty(len(values), np.int32), np.empty(len(values), np.int32)
    for row in range(len(starts) - 1):
        base, count = starts[row], starts[row + 1] - starts[row]
        own, places, first = values[base:], order[base:], 0
        for stop in range(1, count + 1):
            if stop == count or own[places[stop]] != own[places[first]]:
                for rank in range(first, stop):
                    at = base + places[rank]
                    firsts[at], stops[at] = width - count + first, width - count + stop
                first = stop
    return firsts, stops


@kernel
def tile(stored: Stored, rows: Indices, first: int, last: int) -> Floats:
    """Samples x genes: what lies above the floors."""
    starts, samples, values, floors = stored
    dense = np.zeros((last - first, len(rows)), np.float32)
    for place, row in enumerate(rows):
        at = starts[row] + np.searchsorted(samples[starts[row] : starts[row + 1]], first)
        while at < starts[row + 1] and samples[at] < last:
            dense[samples[at] - first, place] = values[at] - floors[row]
            at += 1
    return dense


@kernel
def add_products(
    stored: Stored, rows: Indices, places: Indices, first: int, dense: Floats, sums: Floats
) -> Indices:
    """With a tile that begins at the `first` sample. `places` is how far each of the genes has
    been read; the new ones are returned.

    Four samples go at once, since reading and writing the sums would take most of the time."""
    starts, samples, values, floors = stored
    last, width, reached = first + len(dense), dense.shape[1], np.empty_like(places)
    for row, gene in enumerate(rows):
        at, stop, floor = places[row], starts[gene + 1], np.float32(floors[gene])
        while at + 3 < stop and samples[at + 3] < last:
            i, j = np.uint32(samples[at] - first), np.uint32(samples[at + 1] - first)
            k, m = np.uint32(samples[at + 2] - first), np.uint32(samples[at + 3] - first)
            a, b = values[at] - floor, values[at + 1] - floor
            c, d = values[at + 2] - floor, values[at + 3] - floor
            for x in range(width):
                sums[row, x] += (
                    a * dense[i, x] + b * dense[j, x] + c * dense[k, x] + d * dense[m, x]
                )
            at += 4
        while at < stop and samples[at] < last:
            i, a = np.uint32(samples[at] - first), values[at] - floor
            for x in range(width):
                sums[row, x] += a * dense[i, x]
            at += 1
        reached[row] = at
    return reached


@kernel
def spread(stored: Stored, first: int, last: int, weights: Floats) -> Floats:
    """Some samples x k: the weighted sums over genes of what lies above the floors."""
    starts, samples, values, floors = stored
    sums = np.zeros((last - first, weights.shape[1]), np.float32)
    for row in range(len(floors)):
        at = starts[row] + np.searchsorted(samples[starts[row] : starts[row + 1]], first)
        while at < starts[row + 1] and samples[at] < last:
            i, a = np.uint32(samples[at] - first), values[at] - np.float32(floors[row])
            for x in range(weights.shape[1]):
                sums[i, x] += a * weights[row, x]
            at += 1
    return sums
