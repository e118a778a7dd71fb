"""The reader of delimited text and workbooks."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.numbers import is_number
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import RowLabels, choose_ids, count_known
from grnflow.inputs.readers import conventions
from grnflow.inputs.readers.columns import only_genes, only_samples
from grnflow.inputs.readers.layout import Layout, find_layout
from grnflow.inputs.readers.orientation import gene_likeness, genes_are_rows
from grnflow.inputs.readers.values import find_decimal, read_leniently, refuse_unread
from grnflow.inputs.tables.cells import SAMPLE_HEADING
from grnflow.inputs.tables.grid import SEPARATORS, Grid, read_grid, split
from grnflow.recipe.layout import MatrixLayout
from grnflow.stats.arrays import Labels


class Table(Reader):
    """Delimited text or a workbook, GEO series matrices, GCT and read-count tables included."""

    name: ClassVar[str] = "table"
    options: ClassVar[tuple[str, ...]] = (
        "sheet",
        "orientation",
        "header",
        "ids",
        "columns",
        "decimal",
    )

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        grid = read_grid(file)
        layout = _checked_layout(grid, file)
        decimal = file.decimal or find_decimal(grid, layout)
        values, texts, unread = read_leniently(grid, layout, decimal)
        layout, labels = _row_labels(file, layout, texts, wanted)
        rows = labels.ids
        found = ["decimal commas"] * (decimal == "comma")
        if commented := _commented_rows(grid, layout):
            found.append(f"rows left out as comments: {some(commented)}")

        if (only := conventions.read_counts_column(layout, rows, values)) is not None:
            at = layout.values[only]
            found.append(f"one sample, from column {layout.headings[at] or at + 1}")
            layout, values = replace(layout, values=[at]), values[:, [only]]
        is_tally = np.array(
            [bool(conventions.SUMMARY_ROW.fullmatch(name)) and name not in wanted for name in rows]
        )
        if is_tally.any():
            found.append(f"rows left out as no genes: {some(np.array(rows)[is_tally])}")
            values, texts = values[~is_tally], texts[~is_tally]
            rows = [name for name, drop in zip(rows, is_tally, strict=True) if not drop]

        upright, evidence = _orientation(file, grid, layout, rows, wanted, audit)
        if not file.columns and upright:
            layout, values = only_samples(layout, values, unread)
        elif not file.columns:
            layout, values = only_genes(layout, values, texts, decimal, wanted)
        refuse_unread(grid, layout, unread)
        columns = [layout.headings[at] for at in layout.values]
        if only is not None:
            columns = [conventions.sample_name(str(file.local))]
        elif not any(columns):
            audit.warn("input", f"{grid.name} seems to have no header. If it has one, set header.")
            columns = _numbered("sample", len(columns))
        found = [f"separated by {SEPARATORS[grid.separator]}", *_set_aside(grid, layout), *found]
        found.append(f"genes in {'rows' if upright else 'columns'} ({evidence})")
        audit.note("input", f"{grid.name}: {'; '.join(found)}.", file=file.label)
        if not upright:
            facts = {layout.headings[at]: list(texts[at]) for at in layout.notes[::-1]}
            sheet = pd.DataFrame(dict(reversed(facts.items())), dtype=object) if facts else None
            return Dataset(values.T, _labels(columns), _labels(rows), sample_sheet=sheet)
        return Dataset(
            values,
            _labels(rows),
            _labels(conventions.without_paths(columns)),
            symbols=labels.symbols,
            aliases=labels.aliases,
            sample_sheet=conventions.series_sheet(grid, len(columns)),
        )


def _row_labels(
    file: MatrixLayout, layout: Layout, texts: pd.DataFrame, wanted: Collection[str]
) -> tuple[Layout, RowLabels]:
    if layout.ids is None:
        return layout, RowLabels(0, _numbered("sample", len(texts)), {}, {})
    places = [layout.ids, *(at for at in layout.notes if at in layout.labels)]
    labels = texts[places].set_axis([layout.headings[at] for at in places], axis=1)
    chosen = choose_ids(labels, wanted, is_settled=bool(file.ids))
    ids = places[chosen.column]
    return replace(layout, ids=ids, notes=sorted({layout.ids, *layout.notes} - {ids})), chosen


def _commented_rows(grid: Grid, layout: Layout) -> list[str]:
    """The labels of the comments that have the form of a row of values."""
    rows = (split(line, grid.separator) for line in grid.comments if line.startswith(("#", '"#')))
    last = layout.values[-1]
    return [row[0] for row in rows if len(row) > last > 1 and is_number(row[last])]


def _checked_layout(grid: Grid, file: MatrixLayout) -> Layout:
    conventions.refuse_empty_series(grid)
    layout = conventions.as_declared(grid, find_layout(grid, file))
    conventions.refuse_test_results(grid, layout)
    unnamed = [at + 1 for at in layout.values if not layout.headings[at]]
    if not layout.values:
        raise UserError(f"{grid.name} has no column that looks like a sample. Set columns.")
    if unnamed and any(layout.headings):
        raise UserError(
            f"{grid.name}: column {unnamed[0]} holds numbers but has no heading. "
            "Name it or remove it; if the header is on another line, set header."
        )
    if layout.ids is None and not any(layout.headings):
        raise UserError(
            f"{grid.name} has numbers but no gene ids. Add them; if the first line holds them, "
            "set header: 1."
        )
    return layout


def _set_aside(grid: Grid, layout: Layout) -> list[str]:
    """What was not read as values, in words."""
    skipped = layout.rows[0] - any(layout.headings)
    notes = [layout.headings[at] or f"column {at + 1}" for at in layout.notes]
    found = [f"{counted(skipped, 'row')} above the values skipped"] if skipped else []
    if layout.ids is not None and notes:
        found.append(f"ids from column {layout.headings[layout.ids] or layout.ids + 1}")
    return found + ([f"annotation, not samples: {some(notes, 8)}"] if notes else [])


def _orientation(
    file: MatrixLayout,
    grid: Grid,
    layout: Layout,
    rows: list[str],
    wanted: Collection[str],
    audit: Audit,
) -> tuple[bool, str]:
    columns = [layout.headings[at] for at in layout.values]
    # A column that is headed like a fact about genes may be a gene that the recipe names.
    columns += [layout.headings[at] for at in layout.notes if layout.headings[at] in wanted]
    if file.orientation:
        if layout.ids is None and file.orientation == "genes-in-rows":
            raise UserError(f"{grid.name} has no column of gene ids. Name it with ids.")
        return file.orientation == "genes-in-rows", "as the recipe says"
    if layout.ids is None:
        if not count_known(wanted, columns) and (wanted or gene_likeness(columns) < 0):
            raise UserError(
                f"{grid.name} has no column of gene ids, and its header ({some(columns, 3)}) "
                "does not seem to name the genes. If a column of numbers holds them, set ids; "
                "if the header does, set orientation: samples-in-rows."
            )
        first = [row[0] for row in layout.sample]
        if (
            not wanted
            and 0 in layout.values
            and all(map(str.isdigit, first))
            and len(set(first)) == len(first)
        ):
            message = f"{grid.name}: column 1 was taken for values. If it holds ids, set ids: 1."
            audit.warn("input", message)
        return False, "since the rows have no labels"
    if len(layout.values) == 1:
        return True, "one to a line"
    if not any(columns):
        return True, "since the columns have no labels"
    if answer := genes_are_rows(layout.headings[layout.ids], rows, columns, wanted):
        return answer
    if len(columns) > len(rows) or SAMPLE_HEADING.fullmatch(layout.headings[layout.ids]):
        audit.warn(
            "input",
            f"{grid.name}: little shows whether its rows or its columns are the genes. "
            f"The rows ({some(rows, 3)}) were taken for genes; if they are samples, set "
            "orientation: samples-in-rows.",
        )
    return True, "the usual way"


def _numbered(noun: str, count: int) -> list[str]:
    return [f"{noun}_{number}" for number in range(1, count + 1)]


def _labels(names: list[str]) -> Labels:
    return np.array(names, dtype=object)
