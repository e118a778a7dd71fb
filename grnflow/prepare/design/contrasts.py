"""From groups of samples and time courses to the strata that the tests work in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnflow.errors import UserError
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.strata import Strata
from grnflow.stats.transforms import unit_rows

LEAST_GENES = 100
"""Fewer cannot tell a design from a network, so only the sample sheet counts."""
BAND = 3
"""Contrasts share a stratum while their variances lie within this factor."""
LARGE_GROUP = 20
"""A group of this many samples has a stratum of its own, since genes vary more in some groups."""
MOST_VALUES = 100_000_000
"""Of groups x samples."""
_MOST_LARGE_GROUPS, _HIDDEN_CONTRASTS = 32, 5
_MEDIAN_SQUARE = 0.455
"""Of a standard normal variable."""
_LEVEL = 1.2
"""A time course is followed until its contrasts vary no more than this times what is left."""


class Course(NamedTuple):
    """Samples in order of time, in one series or several."""

    series: Indices
    times: Floats
    """NaN for a sample outside any series."""


def codes(*columns: np.ndarray) -> Indices:
    """A number for each group of samples that agree in all the columns, in order of appearance."""
    joined = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        levels, distinct = pd.factorize(column, use_na_sentinel=False)
        joined = pd.factorize(joined * len(distinct) + levels)[0]
    return joined


def indicators(groups: Indices) -> Floats:
    """Groups x samples."""
    if (groups.max() + 1) * len(groups) > MOST_VALUES:
        raise UserError(
            f"design: {groups.max() + 1:,} groups of {len(groups):,} samples are too many to hold. "
            "Name coarser columns, or average the groups with prepare.average."
        )
    return (np.arange(groups.max() + 1)[:, None] == groups).astype(float)


def beyond(rows: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """Orthonormal rows that span what is new in `rows` beside a constant and an orthonormal basis,
    and the weight that `rows` give to each."""
    uneven = np.linspace(1, 1.01, len(rows))  # so that rounding cannot turn equal axes
    left = (rows - rows.mean(axis=1, keepdims=True)) * uneven[:, None]
    left -= left @ basis.T @ basis
    weights, axes = np.linalg.eigh(left @ left.T)
    axes *= np.copysign(1, np.cos(np.arange(len(rows))) @ axes)
    new = weights > 1e-7 * np.vecdot(rows, rows).max(initial=0)
    found = unit_rows(axes[:, new].T @ left)
    found -= found @ basis.T @ basis  # again, or rounding would grow from call to call
    return np.linalg.qr(found.T).Q.T, weights[new]


class _Span:
    """Contrasts, added term by term, with the mean gene's variance along each."""

    def __init__(self, profiles: Floats, removed: Floats) -> None:
        self.profiles, self.basis = profiles, removed
        self.variances: list[float] = []
        self.left = np.vdot(profiles, profiles) - np.square(profiles @ removed.T).sum()

    def add(self, rows: Floats) -> float:
        """How much more the new contrasts vary than all that is still left."""
        new, weights = beyond(rows, self.basis)
        if not len(new):
            return np.inf
        variance = np.square(self.profiles @ new.T).sum() / len(new)
        self.basis, self.left = np.vstack([self.basis, new]), self.left - variance * len(new)
        self.variances.extend(variance * weights / weights.mean())  # large groups weigh more
        return float(variance * (rows.shape[1] - 1 - len(self.basis)) / max(self.left, 1e-12))

    def take(self) -> tuple[Floats, Floats]:
        """Those added since the last call."""
        variances, self.variances = np.array(self.variances), []
        return self.basis[len(self.basis) - len(variances) :], variances


def make_strata(
    profiles: Floats,
    removed: Floats,
    terms: Sequence[Indices | Course],
    unlike: Indices,
    is_guessed: bool = False,
) -> Strata:
    """`profiles` are unit rows of some genes, which show how much each contrast varies.

    `terms` are groupings and courses, from coarse to fine. Each gets strata of its own, since a
    gene may follow one and not another. `unlike` are the groups within which genes may vary by
    different amounts.

    No basis fits a course exactly, so its principal components stand in for it; and for all the
    terms at once if the course `is_guessed`. Those of groups are mostly hubs, and would cost power.
    """
    samples, has_genes = profiles.shape[1], len(profiles) >= LEAST_GENES
    span, parts = _Span(profiles, removed), []
    for term in terms:
        span.add(indicators(term.series if isinstance(term, Course) else term))
        if isinstance(term, Course) and not is_guessed:
            parts.append((*span.take(), False))
        for octave in _octaves(term) if isinstance(term, Course) else ():
            if max([span.add(rows) for rows in octave if len(rows)], default=0) < _LEVEL:
                break
        if not is_guessed:
            parts.append((*span.take(), isinstance(term, Course)))
    for row in _hidden_contrasts(profiles, span.basis) if terms and has_genes else ():
        span.add(row[None])
    parts.append((*span.take(), is_guessed))

    contrasts, widths, dimensions = removed[:0], [], []
    for rows, variances, is_course in parts:
        overfit = 0.0
        if is_course and has_genes and len(rows):
            (rows, variances), overfit = _principal(profiles, rows), 1 / len(profiles)
        order = np.argsort(variances)[::-1]
        contrasts = np.vstack([contrasts, rows[order]])
        for band in _bands(variances[order]):
            widths.append(len(band))
            dimensions.append(_effective_dimensions(band, overfit))
    block, share = _blocks(unlike), (samples - 1 - len(removed) - len(contrasts)) / samples
    if share:
        widths, dimensions = (
            [*widths, *np.bincount(block)],
            [*dimensions, *np.bincount(block) * share],
        )
    within = np.argsort(block, kind="stable")[: samples if share else 0]
    strata = Strata(removed, contrasts, within, np.cumsum([0, *widths]), np.array(dimensions))
    return replace(strata, dimensions=strata.dimensions * _evenness(strata, profiles))


def _hidden_contrasts(profiles: Floats, basis: Floats) -> Floats:
    """The components of what is left that move most genes, as an unrecorded batch does."""
    genes, samples = profiles.shape
    if (freedom := samples - 1 - len(basis)) <= 2:
        return basis[:0]
    rest = profiles - profiles @ basis.T @ basis
    points = principal_components(rest)[:, -min(_HIDDEN_CONTRASTS, freedom // 3) :]
    along = np.median(np.square(rest @ points), axis=0) / (np.square(points).sum(axis=0) + 1e-30)
    chance = _MEDIAN_SQUARE * np.median(np.vecdot(rest, rest)) / freedom
    best_of_noise = chance * (1 + np.sqrt(freedom / genes)) ** 2
    return unit_rows(points.T[along > 2 * best_of_noise])


def _principal(profiles: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
    """The contrasts' principal components, and the median gene's variance along each."""
    loadings = profiles @ contrasts.T
    axes = np.linalg.eigh(loadings.T @ loadings)[1]
    axes *= np.copysign(1, np.cos(np.arange(profiles.shape[1])) @ contrasts.T @ axes)
    return axes.T @ contrasts, np.median(np.square(loadings @ axes), axis=0)


def principal_components(profiles: Floats) -> Floats:
    """Samples x components, weakest first, from the smaller of the two products."""
    if len(profiles) < profiles.shape[1]:
        return profiles.T @ np.linalg.eigh(profiles @ profiles.T)[1]
    strengths, axes = np.linalg.eigh(profiles.T @ profiles)
    return np.asarray(axes * np.sqrt(np.maximum(strengths, 0)))


def _evenness(strata: Strata, profiles: Floats) -> Floats:
    """For each stratum, the share of its dimensions that is left if all genes vary most in the
    same samples: in a poor library, say, or at the ends of a course."""
    parts, shares = strata.split(profiles).parts, []
    for start, stop in pairwise(strata.bounds):
        part, expected = parts[:, start:stop], np.ones(stop - start)
        if start < len(strata.contrasts):
            rows = strata.contrasts[start:stop]
            part, expected = part @ rows, np.square(rows).sum(axis=0) + 1e-12
        found = np.square(part).sum(axis=0) + 1e-12
        shares.append(found.sum() ** 2 / (expected.sum() * np.sum(found**2 / expected)))
    return np.array(shares)


def _octaves(course: Course) -> Iterator[list[Floats]]:
    """Ever faster cosines over each series' steps, by octaves in up to four parts.

    A line and a parabola come first. Cosines are level at both ends, so a curve that is not would
    leave its slopes there in all of them.
    """
    times = pd.Series(course.times).groupby(course.series)
    steps, lengths = times.rank(method="dense").to_numpy(), times.transform("nunique").to_numpy()
    members, phases = (
        indicators(course.series),
        np.nan_to_num(np.pi * (steps - 0.5) / np.maximum(lengths, 1)),
    )
    members[:, np.isnan(steps)] = 0
    members = members[members @ (lengths > 1) > 0]
    yield [members * phases, members * phases**2]
    for octave in range(int(lengths.max() - 1).bit_length()):
        speeds = np.arange(2**octave, min(2 ** (octave + 1), lengths.max()))[:, None, None]
        parts = np.array_split(speeds, min(4, len(speeds)))
        yield [np.vstack(members * np.cos(k * phases) * (k < lengths)) for k in parts]


def _bands(variances: Floats) -> Iterator[Floats]:
    """Runs of falling variances that are much alike."""
    while len(variances):
        band = variances[variances >= variances[0] / BAND]
        yield band + 1e-30
        variances = variances[len(band) :]


def _effective_dimensions(variances: Floats, overfit: float) -> float:
    """By Satterthwaite's rule. Principal components look uneven by chance: by an `overfit` of one
    over the number of genes."""
    return float(
        1 / max(variances @ variances / variances.sum() ** 2 - overfit, 1 / len(variances))
    )


def _blocks(groups: Indices) -> Indices:
    """The large groups, with all other samples as one more."""
    least = max(LARGE_GROUP, len(groups) / _MOST_LARGE_GROUPS)
    return codes(np.where(np.bincount(groups)[groups] >= least, groups, -1))
