"""The groups of a comparison, and the independent units that the design gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.sparse import csr_array
from scipy.special import fdtrc

from grnflow.core.sheet import sheet_levels
from grnflow.core.study import Study
from grnflow.errors import UserError, counted, some
from grnflow.interpret.layout import CELL_TYPE, are_cells, designed, headed, joined, named
from grnflow.recipe.analysis import Analysis
from grnflow.stats.arrays import Floats, Indices, Labels

MOST_GROUPS = 100
_ID = r"s?([\W_]*(id|name|no|number))?"
_DONOR = re.compile(rf"(donor|patient|individual|ind|subject|participant){_ID}", re.IGNORECASE)
_LIBRARY = re.compile(
    rf"(sample|library|orig.ident|mouse|animal|(bio\w*.)?rep(licate)?){_ID}", re.IGNORECASE
)
_CONTROL = re.compile(
    r"c(on)?tro?l|mock|untreated|unstim\w*|vehicle|dmso|wt|wild.?type|healthy|normal|none",
    re.IGNORECASE,
)
_MATCHED = 0.75
"""Blocks number at most this share of the units. With more, most units have no match."""
_BETWEEN_UNITS = 0.1
"""A batch or trend that varies less than this among the units hardly moves their means."""


@dataclass(frozen=True)
class Units:
    """Each unit lies in one group. Its samples count once, by their mean."""

    names: list[str]
    """Of the groups. The first is the reference."""
    samples: Indices
    """The columns of the matrix that are in a group."""
    sample_units: Indices
    groups: Indices
    """Each unit's."""
    blocks: Indices
    """Each unit's, such as the donor of a pair. All 0 if nothing matches the units."""
    removed: Floats
    """Orthonormal rows over the `samples`: the batches and trends that were taken out."""
    summary: str = ""

    @cached_property
    def members(self) -> csr_array:
        """Units x `samples`."""
        count = len(self.samples)
        return csr_array((np.ones(count), (self.sample_units, np.arange(count))))

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.sample_units)

    @property
    def freedom(self) -> int:
        """What is left to judge a difference by. With none, there is no test."""
        nuisance, contrasts = self._model
        return (len(self.groups) - len(nuisance) - len(contrasts)) * bool(len(contrasts))

    def bundled(self, most: int) -> "Units":
        """About this many units at most, by joining some of the same group."""
        if len(self.groups) <= most:
            return self
        places = pd.Series(self.groups).groupby(self.groups).cumcount().to_numpy()
        bundles = _codes(self.groups, places // -(-len(self.groups) // most))
        groups = self.groups[np.unique(bundles, return_index=True)[1]]
        return replace(
            self, sample_units=bundles[self.sample_units], groups=groups, blocks=0 * groups
        )

    def means(self, values: Floats) -> Floats:
        """Rows over all samples become rows over the units."""
        return np.asarray(values[:, self.samples] @ self.members.T / self.sizes)

    def group_means(self, values: Floats) -> Floats:
        """Rows over the units become rows over the groups."""
        return values @ _indicators(self.groups).T / np.bincount(self.groups)

    def p_values(self, values: Floats) -> Floats:
        """For rows over the units: the F test of the groups, after the blocks and the batches."""
        if not self.freedom:
            return np.full(len(values), np.nan)
        nuisance, contrasts = self._model
        left = values - values @ nuisance.T @ nuisance
        explained = np.square(left @ contrasts.T).sum(axis=1)
        rounding = 1e-12 * np.vecdot(values, values) + 1e-100
        error = np.maximum(np.vecdot(left, left) - explained, rounding) / self.freedom
        return np.asarray(fdtrc(len(contrasts), self.freedom, explained / len(contrasts) / error))

    @cached_property
    def _model(self) -> tuple[Floats, Floats]:
        """Orthonormal rows over the units: what is allowed for, and what the groups add to it."""
        roots = np.sqrt(self.sizes)
        _, shares, axes = np.linalg.svd(self.removed @ self.members.T / roots, full_matrices=False)
        rows = np.vstack([_indicators(self.blocks), axes[shares**2 > _BETWEEN_UNITS] / roots])
        nuisance = orth(rows.T, 1e-8).T
        return nuisance, _beyond(_indicators(self.groups), nuisance)


def find_units(study: Study, recipe: Analysis) -> Units:
    """The coarsest units of the design that leave a group more than one."""
    column = str(recipe.compare)
    labels = sheet_levels(study.sample_sheet, column, "compare")
    samples = np.flatnonzero(~np.isin(labels, ["", "NA"]))
    names = _group_names(labels[samples], column)
    groups = pd.Index(names).get_indexer(labels[samples])
    strata = study.expression.design.strata
    removed = strata.removed[:, samples] if strata else np.empty((0, len(samples)))
    if not len(_beyond(_indicators(groups), orth(np.vstack([removed, groups * 0 + 1]).T).T)):
        raise UserError(
            f"compare: the groups of {column} differ just as the batches do, and those were "
            "removed from the values. Leave them out of prepare.batch, or set prepare.batch: none."
        )

    def made_of(factor: Labels | Indices, pairing: Indices | None = None) -> Units:
        sample_units = _codes(factor[samples], groups)
        first = np.unique(sample_units, return_index=True)[1]
        if pairing is None:
            pairing = _pairing(study, factor, samples, groups, sample_units)
        return Units(names, samples, sample_units, groups[first], pairing[first], removed)

    for factor, noun, may_split in _factors(study, recipe):
        units = made_of(factor)
        if units.freedom > int(units.blocks.any()) or not may_split:
            break
        if noun == "condition" and units.blocks.any() and len(units.groups) < len(samples):
            # Two factors of two levels each. Only their replicates can judge them.
            units, noun = (
                made_of(np.arange(len(labels)), units.blocks[units.sample_units]),
                "sample",
            )
            break
    return replace(units, summary=_summary(units, column, noun, len(labels) - len(samples)))


def _factors(study: Study, recipe: Analysis) -> Iterator[tuple[Labels | Indices, str, bool]]:
    """What samples share, from coarse to fine, and whether finer units are still independent."""
    count = len(study.expression.samples)
    if recipe.design != "independent":
        for donors in headed(study, _DONOR).values():
            yield donors, "donor", False
        if are_cells(study):  # the design's conditions may be cell types, which are no replicates
            columns = named(study, recipe, "condition") or headed(study, _LIBRARY)
            libraries = (cells for name, cells in columns.items() if not CELL_TYPE.fullmatch(name))
            yield joined(libraries, count), "donor", False
        conditions, series, times = (
            designed(study, recipe, key) for key in ("condition", "series", "time")
        )
        yield conditions, "condition", True
        if times.any():
            points = joined([conditions, series, times], count)
            are_replicated = 2 * len(set(points)) <= count
            yield joined([conditions, series], count), "time course", are_replicated
            yield points, "time point", True
    yield np.arange(count), "sample", False


def _pairing(
    study: Study, factor: Labels | Indices, samples: Indices, groups: Indices, units: Indices
) -> Indices:
    """What matches the units across the groups: their own factor, or the column of the sheet that
    with the groups spells them out. Single samples are matched by nothing but their donor."""
    sheet = study.sample_sheet
    others = () if sheet is None or units.max() + 1 == len(units) else sheet.to_numpy().T
    for column in factor, *others:
        levels = _codes(column[samples])
        is_shared = levels.max() + 1 <= _MATCHED * (units.max() + 1)
        if is_shared and np.array_equal(_codes(levels, groups), units):
            return levels
    return np.zeros(len(units), dtype=int)


def _group_names(labels: Labels, column: str) -> list[str]:
    names = sorted(set(labels), key=lambda name: (not _CONTROL.fullmatch(name), name))
    if not 2 <= len(names) <= min(MOST_GROUPS, len(labels) - 1):
        raise UserError(
            f"compare: the column {column} has {counted(len(names), 'value')} in "
            f"{counted(len(labels), 'sample')}. Name one that sorts them into 2 to {MOST_GROUPS} "
            "groups."
        )
    return names


def _summary(units: Units, column: str, noun: str, left_out: int) -> str:
    sizes = np.bincount(units.groups)
    groups = some(
        f"{n} ({counted(size, noun)})" for n, size in zip(units.names, sizes, strict=True)
    )
    text = f"The groups of {column} are compared: {groups}{', matched' * bool(units.blocks.any())}."
    if left_out:
        text += f" Left out, as in no group: {counted(left_out, 'sample')}."
    if not units.freedom:
        text += f" With so few {noun}s, there are effects but no p-values."
        if noun == "donor":
            text += " If there are more donors, name their column in design.condition."
    return text


def _codes(*columns: np.ndarray) -> Indices:
    """A number for each combination of values, in order of appearance."""
    return np.asarray(pd.MultiIndex.from_arrays(columns).factorize()[0])


def _indicators(groups: Indices) -> Floats:
    return (np.arange(groups.max() + 1)[:, None] == groups).astype(float)


def _beyond(rows: Floats, basis: Floats) -> Floats:
    """Orthonormal rows that span what these add to an orthonormal basis."""
    _, lengths, axes = np.linalg.svd(rows - rows @ basis.T @ basis, full_matrices=False)
    return np.asarray(axes[lengths > 1e-4])
