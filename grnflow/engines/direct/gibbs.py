"""Sampling sparse networks in which a few hubs regulate most genes.

Each target has three slots, each empty or holding one source from the target's shortlist. No two
genes regulate each other. A network's probability is proportional to the product of:
- for each target, (1 - R^2)^(-samples / 2), where R^2 is its fit by the sources in its slots;
- for each source with d targets, the first d of `edge_odds`, which rise.

The second makes the rich richer. It decides what fit alone cannot: which of several co-expressed
genes leads the others, and which way an edge points.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnflow.engines.direct.constants import EDGE_ODDS, FIRST_EDGE, FULL_HUB, NOISE, SLOTS
from grnflow.stats.arrays import Floats, Indices, Mask
from grnflow.stats.compiled import kernel

_NEGLIGIBLE = 1e-25


class Shortlists(NamedTuple):
    """The candidate regulators of each target. Genes are given by their rows, in rising order."""

    targets: Indices
    sources: Indices
    """Targets x candidates. A target among its own candidates is never chosen."""
    links: Floats
    """Targets x candidates: each candidate's correlation with the target."""
    overlaps: Floats
    """Targets x candidates x candidates: the candidates' correlations with each other."""

    def reverse_places(self) -> Indices:
        """For each shortlisted edge, the flat place of its reverse in `sources`, or -1."""
        targets, sources = self.targets[:, None].astype(np.int64), self.sources.astype(np.int64)
        keys, wanted = (targets << 32 | sources).ravel(), sources << 32 | targets
        places = np.minimum(np.searchsorted(keys, wanted), keys.size - 1)
        return np.where(keys[places] == wanted, places, -1)


def edge_odds(targets: int) -> Floats:
    """The prior odds of a source's next edge, by the number that it has."""
    return EDGE_ODDS / targets * (FIRST_EDGE + np.minimum(np.arange(targets + 1), FULL_HUB))


def edge_probabilities(
    rng: Generator, lists: Shortlists, reverse: Indices, odds: Floats, samples: float, sweeps: int
) -> Floats:
    """Targets x candidates, from one chain. It starts empty and cools during its first half.

    `sweeps` is a multiple of twice the slots, and `samples` is rounded to an even number.
    """
    powers = np.ceil(samples / 2 * np.minimum(1, 0.1 + 1.8 * np.arange(sweeps) / sweeps))
    count, width = lists.sources.shape
    state = _State(
        held=np.full((count, SLOTS), -1),
        present=np.zeros(count * width + 1, dtype=bool),
        degrees=np.zeros(max(lists.targets.max(), lists.sources.max()) + 1, dtype=np.int64),
    )
    chances, total = np.empty((2, count, width), dtype=np.float32)
    total[:] = 0
    for sweep, power in enumerate(powers.astype(int)):
        _refill(rng, lists, reverse, odds, power, state, sweep % SLOTS, chances)
        _turn(rng, lists, reverse, odds, power, state)
        if 2 * sweep >= sweeps:
            total += chances
    return total * (2 * SLOTS / sweeps)


class _State(NamedTuple):
    held: Indices
    """Targets x slots: a place in the target's shortlist, or -1."""
    present: Mask
    """Whether each shortlisted edge is held, flat; then False, for the reverse place -1."""
    degrees: Indices


@kernel
def _refill(
    rng: Generator,
    lists: Shortlists,
    reverse: Indices,
    odds: Floats,
    power: int,
    state: _State,
    slot: int,
    chances: Floats,
) -> None:
    """Draw one slot of every target afresh, and note the chance that each candidate had."""
    targets, sources, links, overlaps = lists
    held, present, degrees = state
    count, width = sources.shape
    work = np.empty((SLOTS + 2, width), dtype=np.float32)
    left, weights = np.empty(width), np.empty(width)
    for t in range(count):
        old = held[t, slot]
        if old >= 0:
            held[t, slot], present[t * width + old] = -1, False
            degrees[sources[t, old]] -= 1
        _unexplained(links, overlaps, held, t, work, left)
        least = 1.0
        for k in range(width):
            if present[t * width + k] | present[reverse[t, k]] | (sources[t, k] == targets[t]):
                left[k] = np.inf
            weights[k] = odds[degrees[sources[t, k]]] * (left[k] < np.inf)
            least = min(least, left[k])
        for k in range(width):  # relative to the best fit, so that no power overflows
            left[k] = least / left[k]
        _multiply_by_powers(weights, left, power)
        mass = least**power + weights.sum()
        for k in range(width):
            chances[t, k] = weights[k] / mass
        draw = rng.random() * mass
        for k in range(width):
            draw -= weights[k]
            if draw < 0:
                held[t, slot], present[t * width + k] = k, True
                degrees[sources[t, k]] += 1
                break


@kernel
def _turn(
    rng: Generator, lists: Shortlists, reverse: Indices, odds: Floats, power: int, state: _State
) -> None:
    """Offer random edges a random slot at their other end, by Metropolis's rule."""
    targets, sources, links, overlaps = lists
    held, present, degrees = state
    count, width = sources.shape
    work, left = np.empty((SLOTS + 2, width), dtype=np.float32), np.empty(width)
    for _ in range(count):
        t, slots = divmod(int(rng.random() * count * SLOTS * SLOTS), SLOTS * SLOTS)
        slot, other_slot = divmod(slots, SLOTS)
        k = held[t, slot]
        if k < 0 or reverse[t, k] < 0:
            continue
        u, j = divmod(reverse[t, k], width)
        if held[u, other_slot] >= 0:
            continue
        held[t, slot] = -1
        _unexplained(links, overlaps, held, t, work, left)
        stays = np.log(odds[degrees[targets[u]] - 1]) - power * np.log(left[k])
        _unexplained(links, overlaps, held, u, work, left)
        turns = np.log(odds[degrees[targets[t]]]) - power * np.log(left[j])
        if np.log(rng.random()) < turns - stays:
            held[u, other_slot], present[u * width + j], present[t * width + k] = j, True, False
            degrees[targets[t]] += 1
            degrees[targets[u]] -= 1
        else:
            held[t, slot] = k


@kernel
def _unexplained(
    links: Floats, overlaps: Floats, held: Indices, t: int, work: Floats, left: Floats
) -> None:
    """Fill `left` with 1 - r^2 of each candidate and target t, given the sources that t holds.

    This is a Cholesky step for each held source. The last two rows of `work` hold what remains of
    the candidates' covariances with the target, and of their variances.

    The links of rare genes are shrunk pair by pair, so together they may seem to explain more than
    there is. Such a candidate gets infinity, and is never chosen.
    """
    width, rest = len(left), np.float32(1)
    covariance, variance = SLOTS, SLOTS + 1
    for k in range(width):
        work[covariance, k], work[variance, k] = links[t, k], 1
    done = 0
    for slot in range(SLOTS):
        j = held[t, slot]
        if j < 0:
            continue
        scale = np.float32(1) / np.sqrt(work[variance, j])
        fit = work[covariance, j] * scale
        rest -= fit * fit
        for k in range(width):
            work[done, k] = overlaps[t, j, k] * scale
        for earlier in range(done):
            shared = work[earlier, j] * scale
            for k in range(width):
                work[done, k] -= shared * work[earlier, k]
        for k in range(width):
            work[covariance, k] -= fit * work[done, k]
            work[variance, k] -= work[done, k] * work[done, k]
        done += 1
    for k in range(width):
        share = np.float32(1) - work[covariance, k] ** 2 / (work[variance, k] * rest)
        left[k] = share if share * rest > NOISE / 2 else np.inf


@kernel
def _multiply_by_powers(products: Floats, bases: Floats, power: int) -> None:
    """By repeated squaring, which vectorises where `pow` does not. Overwrites the bases."""
    while power:
        if power & 1:
            for k in range(len(bases)):
                products[k] *= bases[k]
        for k in range(len(bases)):  # denormal numbers are slow
            bases[k] = bases[k] * bases[k] * (bases[k] > _NEGLIGIBLE)
        power >>= 1
