"""The design of a study, put together from the sheet's columns and from the values."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from grnflow.core.design import DESIGN_COLUMNS, Design
from grnflow.errors import counted
from grnflow.prepare.design.clusters import find_groups, group_means
from grnflow.prepare.design.columns import REPLICATED, Columns, read_columns
from grnflow.prepare.design.contrasts import LEAST_GENES, Course, codes, make_strata
from grnflow.prepare.design.curves import LEAST_DRIFT, find_course, memory
from grnflow.recipe.design import DesignColumns
from grnflow.stats.arrays import Floats, Indices, Labels
from grnflow.stats.timeline import Timeline
from grnflow.stats.transforms import unit_rows

LEAST_UNITS = 4
"""Fewer groups cannot be resampled, so their samples are."""
STRETCH = 4
"""Time points without replicates are resampled in runs of this many."""


def find_design(
    profiles: Floats,
    sheet: pd.DataFrame | None,
    named: DesignColumns | None,
    batches: Mapping[str, Labels],
    removed: Floats,
    depth: Floats | None,
) -> Design:
    """From unit rows of some genes, out of which `removed` has been taken: batches and any trend
    of `depth`. Without `named`, nothing else is looked for."""
    samples = profiles.shape[1]
    columns = read_columns(named, sheet, profiles) if named else Columns()
    timeline = _timeline(columns)
    shown = _add_from_values(columns, profiles) if named and len(profiles) >= LEAST_GENES else []
    cells = _cells(columns, samples)
    terms = _terms(columns, cells) + shown
    if not terms and not len(removed):
        return Design()
    if not any(isinstance(term, Course) for term in terms):
        terms.sort(key=np.max)
    unlike = codes(np.zeros(samples), *batches.values(), *columns.condition.values())
    if depth is not None and not unlike.any():  # shallow samples are noisier
        unlike = depth.argsort().argsort() * 3 // samples
    meanings = _finest(columns.condition), batches, columns.series, columns.time
    labels = [_joined(meaning.values(), samples) for meaning in meanings]
    table = pd.DataFrame(dict(zip(DESIGN_COLUMNS, [*labels, ""], strict=True)))
    strata = make_strata(
        profiles, removed, terms, unlike, any(isinstance(term, Course) for term in shown)
    )
    units, unit = _units(columns, cells)
    return Design(
        strata,
        units,
        table,
        _summary(columns, cells, table, batches),
        unit,
        0 if units is None else int(cells.max()) + 1,
        tuple(
            codes(cells) for cells in (columns.time | columns.condition | columns.others).values()
        ),
        timeline,
    )


def _timeline(columns: Columns) -> Timeline | None:
    """Where no series is named, each condition is one, or each subject within a condition.

    A series may pass through conditions. But if it has two at one time, it is `rep1` of each.
    """
    if columns.times is None:
        return None
    series = columns.series or columns.condition | columns.others
    everyone, conditions = np.zeros(len(columns.times)), columns.condition.values()
    courses = codes(everyone, *series.values())
    timed = ~np.isnan(columns.times)
    points = codes(courses, columns.times)
    if len(set(codes(points, *conditions)[timed])) > len(set(points[timed])):
        courses = codes(courses, *conditions)
    return Timeline.of(courses, columns.times)


def _add_from_values(columns: Columns, profiles: Floats) -> list[Indices | Course]:
    """Fill in what the sheet leaves open, and give every grouping and curve in the values.

    Groups can be put in some order, and a curve can be cut into groups. Both go to the tests, but
    the design is called a course only if the groups' members, or their means, follow it.
    """
    clusters, everyone = find_groups(profiles), np.zeros(profiles.shape[1], dtype=int)
    if columns.time:
        return [*clusters]
    known = codes(everyone, *columns.condition.values())
    groups, times = max([known, *clusters], key=np.max), find_course(profiles)
    terms: list[Indices | Course] = [
        *clusters,
        *([] if times is None else [Course(everyone, times)]),
    ]
    if groups.any():
        means = group_means(profiles, groups)
        within = profiles - means[:, groups]
        if times is None or np.median(memory(within[:, np.lexsort((times, groups))])) < LEAST_DRIFT:
            between = find_course(unit_rows(means))
            times = None if between is None else between[groups]
    if times is not None:
        columns.times, columns.time = times, {"": _numbered("step", times.astype(int))}
    elif groups is not known:
        columns.others |= columns.condition
        columns.condition = {"": _numbered("group", groups)}
    return terms


def _numbered(word: str, numbers: Indices) -> Labels:
    return np.array([f"{word} {number + 1}" for number in numbers], dtype=object)


def _cells(columns: Columns, samples: int) -> Indices:
    """The replicates: samples that agree in condition and time."""
    times = np.zeros(samples) if columns.times is None else columns.times
    return codes(times, *columns.condition.values())


def _terms(columns: Columns, cells: Indices) -> list[Indices | Course]:
    """Each column's own effect, then changes in time, then what else parts the conditions."""
    factors = [codes(column) for column in (columns.condition | columns.others).values()]
    factors.sort(key=lambda groups: (groups.max(), groups.tolist()))
    if columns.times is None:
        return [groups for groups in (*factors, cells) if groups.any()]
    everyone = np.zeros(len(cells), dtype=int)
    by_condition = codes(everyone, *columns.condition.values())
    by_series = codes(by_condition, *(columns.series or columns.others).values())
    shared, own, each = (
        Course(series, columns.times) for series in (everyone, by_condition, by_series)
    )
    return [
        *factors,
        shared,
        *[own] * bool(by_condition.any()),
        *[cells] * _has_replicates(cells),
        *[each] * bool(by_series.max() > by_condition.max()),
    ]


def _has_replicates(cells: Indices) -> bool:
    return bool(0 < cells.max() < REPLICATED * len(cells))


def _units(columns: Columns, cells: Indices) -> tuple[Indices | None, str]:
    if columns.times is not None and not _has_replicates(cells):
        series = codes(np.zeros(len(cells)), *columns.condition.values(), *columns.series.values())
        cells = codes(np.lexsort((columns.times, series)).argsort() // STRETCH)
    if cells.max() + 1 < LEAST_UNITS:
        return None, "sample"
    return cells, "condition" if columns.times is None else "time point"


def _finest(columns: Mapping[str, Labels]) -> Mapping[str, Labels]:
    """One of the columns, if it says all that they do."""
    for name, cells in columns.items():
        if codes(cells).max() == codes(*columns.values()).max():
            return {name: cells}
    return columns


def _joined(columns: Iterable[Labels], samples: int) -> list[str]:
    return [" / ".join(cells) for cells in zip(*columns, strict=True)] or [""] * samples


def _summary(
    columns: Columns, cells: Indices, table: pd.DataFrame, batches: Mapping[str, Labels]
) -> str:
    """Such as `8 conditions x 3 replicates`, with the columns that it rests on."""
    sizes, parts = np.bincount(codes(cells, table["series"].to_numpy())), []
    if columns.times is not None:
        courses = max(table[name].nunique() for name in ("series", "condition"))
        points = len(np.unique(columns.times[~np.isnan(columns.times)]))
        parts.append(counted(points, "time point") + f" in {courses:,} series" * (courses > 1))
    elif cells.any():
        sizes = np.bincount(cells)
        parts.append(counted(len(sizes), "condition"))
    if parts and sizes.max() > 1:
        parts[0] += (
            f" x {sizes.min():,}" + f" to {sizes.max():,}" * bool(np.ptp(sizes)) + " replicates"
        )
    if levels := [f"{len(set(batch)):,}" for batch in batches.values() if len(set(batch)) > 1]:
        parts.append(f"{' and '.join(levels)} batches")
    names = [*columns.condition, *columns.time, *columns.series, *columns.others]
    basis = ", ".join(
        dict.fromkeys(f"the column {name}" if name else "the values" for name in names)
    )
    what = " in ".join(parts) or f"{len(cells):,} samples with a shared trend"
    return f"{what} (from {basis})" if basis else what
