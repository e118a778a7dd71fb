"""What the sample sheet says of the design: as the recipe names it, and as the values bear out."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grnflow.core.sheet import sheet_column, sheet_groups, sheet_levels
from grnflow.errors import UserError
from grnflow.prepare.design.clusters import group_means
from grnflow.prepare.design.contrasts import codes, principal_components
from grnflow.prepare.design.curves import LEAST_DRIFT, memory
from grnflow.prepare.design.times import TIME_HEADING, read_times
from grnflow.recipe.design import DesignColumns
from grnflow.stats.arrays import Floats, Indices, Labels, evenly
from grnflow.stats.resampling import shuffles

SHUFFLES, DEVIATIONS = 40, 3
"""A column counts if it explains so many standard deviations more than its shuffles do."""
REPLICATED = 0.75
"""Conditions number at most this share of the samples. Finer groups leave no replicates."""
_TRIED_SAMPLES, _COMPONENTS, _TIME_BINS = 1000, 64, 8
_REPLICATE_NUMBER = re.compile(
    r"[\W_]*((biol|tech)\w*[\W_]*)?(rep[a-z]*|r)?[\W_]*\d+\W*$", re.IGNORECASE
)


@dataclass
class Columns:
    """Columns of the sheet, by what they mean."""

    condition: dict[str, Labels] = field(default_factory=dict)
    series: dict[str, Labels] = field(default_factory=dict)
    time: dict[str, Labels] = field(default_factory=dict)
    others: dict[str, Labels] = field(default_factory=dict)
    """Those that cut across the conditions, as the day of a replicate does."""
    times: Floats | None = None


def read_columns(named: DesignColumns, sheet: pd.DataFrame | None, profiles: Floats) -> Columns:
    """`profiles` are unit rows of some genes, with any batches removed."""
    may_be_blank = dict.fromkeys(named.perturbed or (), sheet_levels)
    found = Columns(
        {
            name: may_be_blank.get(name, sheet_groups)(sheet, name, "design.condition")
            for name in named.condition or ()
        },
        {name: sheet_column(sheet, name, "design.series") for name in named.series or ()},
        {name: sheet_column(sheet, name, "design.time") for name in named.time or ()},
    )
    if found.time:
        found.times = _declared_times(found.time)
    if sheet is not None:
        _add_what_matters(found, sheet, profiles)
    return found


def _declared_times(columns: dict[str, Labels]) -> Floats:
    """One column's times or, of several, the steps in order of the first and then the next."""
    parts = []
    for name, cells in columns.items():
        if (times := read_times(cells)) is None:
            odd = [cell for cell in cells if read_times(np.array([cell], object)) is None]
            fault = f"{odd[0]!r:.40} is not a time" if odd else "the units cannot be compared"
            raise UserError(
                f"design.time: in the column {name}, {fault}. Give numbers, in one unit or in "
                "min, h, days and the like, or leave a cell empty."
            )
        if np.isnan(times).all():
            raise UserError(f"design.time: the column {name} is empty.")
        parts.append(times)
    if len(parts) == 1:
        return parts[0]
    steps = np.unique(np.transpose(parts), axis=0, return_inverse=True)[1].ravel()
    return np.where(np.isnan(parts).any(axis=0), np.nan, steps)


def _add_what_matters(found: Columns, sheet: pd.DataFrame, profiles: Floats) -> None:
    """Take the column that explains most, then the one that adds most to it, and so on."""
    samples, is_open = len(sheet), not found.condition
    taken = {name.casefold() for name in (*found.condition, *found.series, *found.time)}
    cells = {str(name): _without_numbering(sheet[name].to_numpy(object)) for name in sheet}
    cells = {name: column for name, column in cells.items() if name.casefold() not in taken}
    read = {name: read_times(cells[name]) for name in cells if TIME_HEADING.search(name)}
    times = {name: t for name, t in read.items() if t is not None and len(np.unique(t)) > 2}
    groups = {name: _binned(times[name]) if name in times else codes(cells[name]) for name in cells}
    groups = {name: g for name, g in groups.items() if 0 < g.max() < min(samples - 1, 500)}
    if not groups:
        return
    known = codes(np.zeros(samples), *found.condition.values())
    known = known if found.times is None else codes(known, _binned(found.times))
    evidence = _Evidence(profiles)
    while groups:
        gains = {name: evidence.gain(column, known, is_open) for name, column in groups.items()}
        name = max(gains, key=lambda name: (gains[name], groups[name].tolist(), name in times))
        if gains[name] < DEVIATIONS:
            break
        finer = codes(known, column := groups.pop(name))
        if name in times and not found.time:
            found.time, found.times, known = {name: cells[name]}, times[name], finer
        elif (
            is_open
            and name not in times
            and (finer.max() < REPLICATED * samples or not known.any())
        ):
            found.condition[name], known = cells[name], finer
        elif is_open and not found.time and name not in times and column.max() > known.max():
            found.others |= found.condition  # of two that cross, the finer holds the replicates
            found.condition, known = {name: cells[name]}, column
        else:
            found.others[name] = (
                cells[name] if name not in times else _binned(times[name]).astype(str)
            )
    for name in times:
        if not found.time and _has_memory(profiles, known, times[name]):
            found.time, found.times = {name: cells[name]}, times[name]


def _has_memory(profiles: Floats, groups: Indices, times: Floats) -> bool:
    """Whether neighbours in time are alike, though each group may take a path of its own."""
    within = profiles - group_means(profiles, groups)[:, groups]
    return bool(np.mean(memory(within[:, np.lexsort((times, groups))])) > LEAST_DRIFT)


def _without_numbering(cells: Labels) -> Labels:
    """Titles such as `cold, 3 h, rep 2` name a condition but for their last number."""
    if len(cells) > _TRIED_SAMPLES or len(set(cells)) < len(cells) or read_times(cells) is not None:
        return cells
    return np.array([_REPLICATE_NUMBER.sub("", cell) for cell in cells], dtype=object)


def _binned(times: Floats) -> Indices:
    """Times that few samples share, in a few stretches."""
    if 2 * len(np.unique(times)) <= len(times):
        return codes(times)
    bins = min(_TIME_BINS, len(times) // 3)
    return codes(np.floor(pd.Series(times).rank(pct=True).to_numpy() * bins * 0.999))


class _Evidence:
    """How much a column explains, on the leading components of some of the samples."""

    def __init__(self, profiles: Floats) -> None:
        self.tried = evenly(profiles.shape[1], _TRIED_SAMPLES)
        self.points = principal_components(profiles[:, self.tried])[:, -_COMPONENTS:]
        self.orders = shuffles(np.random.default_rng(0), SHUFFLES, len(self.tried))

    def gain(self, column: Indices, known: Indices, may_cross: bool) -> float:
        """In standard deviations of the column's shuffles within the known groups. A column that
        would leave no replicates in those is judged by its own means alone."""
        column, known = column[self.tried], codes(known[self.tried])
        crosses = may_cross and codes(known, column).max() < REPLICATED * len(known)
        left = self.points - (self._sums(self.points, known) / np.bincount(known)[:, None])[known]
        places, moved = np.argsort(known, kind="stable"), np.empty_like(column)
        explained = []
        for order in np.arange(len(known)), *self.orders:
            moved[places] = column[np.lexsort((order, known))]
            groups = known * (column.max() + 1) + moved if crosses else moved
            groups = np.unique(groups, return_inverse=True)[1]
            explained.append(
                np.square(self._sums(left, groups)).sum(axis=1) @ (1 / np.bincount(groups))
            )
        own, *chance = explained
        return round(float((own - np.mean(chance)) / (np.std(chance) + 1e-6)), 4)

    @staticmethod
    def _sums(points: Floats, groups: Indices) -> Floats:
        order = np.argsort(groups, kind="stable")
        return np.add.reduceat(points[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))
