"""The groups of a comparison, and which of their samples the design lets count apart."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.sheet import sheet_levels
from grnflow.core.study import Study
from grnflow.errors import UserError, counted, some
from grnflow.interpret.layout import CELL_TYPE, are_cells, designed, headed, joined, named
from grnflow.interpret.units import Units, codes, is_confounded
from grnflow.recipe.analysis import Analysis
from grnflow.stats.arrays import Indices, Labels

MOST_GROUPS = 100
_ID = r"s?([\W_]*(id|name|no|number))?"
_DONOR = re.compile(rf"(donor|patient|individual|ind|subject|participant){_ID}", re.IGNORECASE)
_ANIMAL = re.compile(rf"(mouse|animal){_ID}", re.IGNORECASE)
_LIBRARY = re.compile(rf"(sample|library|orig.ident|(bio\w*.)?rep(licate)?){_ID}", re.IGNORECASE)
_CONTROL = re.compile(
    r"c(on)?tro?l|mock|untreated|unstim\w*|vehicle|dmso|wt|wild.?type|healthy|normal|none",
    re.IGNORECASE,
)
_MATCHED = 0.75
"""Blocks number at most this share of the units. With more, most units have no match."""


def find_units(study: Study, recipe: Analysis) -> Units:
    """The coarsest units of the design that leave a group more than one."""
    column = str(recipe.compare)
    labels = sheet_levels(study.sample_sheet, column, "compare")
    samples = np.flatnonzero(~np.isin(labels, ["", "NA"]))
    names = _group_names(labels[samples], column)
    groups = pd.Index(names).get_indexer(labels[samples])
    strata = study.expression.design.strata
    removed = strata.removed[:, samples] if strata else np.empty((0, len(samples)))
    if is_confounded(groups, removed):
        raise UserError(
            f"compare: the groups of {column} differ just as the batches do, and those were "
            "removed from the values. Leave them out of prepare.batch, or set prepare.batch: none."
        )

    def made_of(factor: Labels | Indices, blocks: Indices) -> Units:
        sample_units = codes(factor[samples], groups)
        first = np.unique(sample_units, return_index=True)[1]
        if not _lies_in(sample_units, blocks):
            blocks = 0 * blocks
        pairing = _pairing(study, factor, samples, codes(groups, blocks), sample_units)
        matches = codes(blocks, pairing)[first]
        return Units(names, samples, sample_units, groups[first], matches, removed)

    blocks = np.zeros(len(samples), dtype=int)
    for factor, noun, may_split in _factors(study, recipe):
        units = made_of(factor, blocks)
        if units.can_judge or not may_split:
            break
        if noun == "condition" and len(units.groups) < len(samples):
            blocks = units.blocks[units.sample_units]  # a second factor matches finer units too
    for factor in _nested_factors(study, recipe, samples, groups):
        joins_units = not _lies_in(factor[samples], units.sample_units)
        if joins_units and (coarser := made_of(factor, blocks)).can_judge:
            units, noun = coarser, "condition"
    return replace(units, summary=_summary(units, column, noun, len(labels) - len(samples)))


def _factors(study: Study, recipe: Analysis) -> Iterator[tuple[Labels | Indices, str, bool]]:
    """What samples share, from coarse to fine, and whether finer units are still independent."""
    count = len(study.expression.samples)
    if recipe.design != "independent":
        for donors in headed(study, _DONOR).values():
            yield donors, "donor", False
        if are_cells(study):  # the design's conditions may be cell types, which are no replicates
            columns = (
                named(study, recipe, "condition")
                or headed(study, _ANIMAL)
                or headed(study, _LIBRARY)
            )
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


def _nested_factors(
    study: Study, recipe: Analysis, samples: Indices, groups: Indices
) -> Iterator[Indices]:
    """The design's groupings that split every group and cross none, from fine to coarse: a mouse
    that was read several times, or a cage. Times and the clusters of cells are no replicates."""
    if are_cells(study):
        return
    times, series = (codes(designed(study, recipe, key)) for key in ("time", "series"))
    for factor in sorted([*study.expression.design.factors, series], key=np.max, reverse=True):
        levels = factor[samples]
        splits_all = pd.Series(levels).groupby(groups).nunique().min() > 1
        if splits_all and _lies_in(levels, groups) and not np.array_equal(codes(factor), times):
            yield factor


def _lies_in(fine: Indices, coarse: Indices) -> bool:
    """Whether the samples of each fine level share their coarse one."""
    return bool(codes(fine, coarse).max() == codes(fine).max())


def _pairing(
    study: Study, factor: Labels | Indices, samples: Indices, groups: Indices, units: Indices
) -> Indices:
    """What matches the units across the groups: their own factor, or the column of the sheet that
    with the groups spells them out. Single samples are matched by nothing but their donor."""
    sheet = study.sample_sheet
    is_open = groups.max() < units.max() < len(units) - 1
    others = sheet.to_numpy().T if sheet is not None and is_open else ()
    for column in factor, *others:
        levels = codes(column[samples])
        is_shared = levels.max() + 1 <= _MATCHED * (units.max() + 1)
        if is_shared and np.array_equal(codes(levels, groups), units):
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
