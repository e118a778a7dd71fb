"""Joining a sample sheet to the matrix."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.sheet import look_alikes
from grnflow.errors import UserError, counted, some
from grnflow.inputs.quoting import examples, quotable
from grnflow.inputs.readers.conventions import sample_name
from grnflow.inputs.tables.grid import read_grid
from grnflow.inputs.tables.keyed import read_keyed
from grnflow.recipe.inputs import SampleSheet


def join_sheet(dataset: Dataset, file: SampleSheet, audit: Audit) -> Dataset:
    """Keep the samples that the sheet lists, and add its columns to what is known of them."""
    grid, find = read_grid(file), _finder(dataset)
    table = read_keyed(grid, lambda name: find(name) is not None, file.column)
    named = {name: at for at, name in enumerate(table.headings) if name and at != table.key}
    body = pd.DataFrame({name: table.body[at] for name, at in named.items()}, table.body.index)
    return _join(dataset, table.column(table.key), body, grid.name, audit)


def join_frame(dataset: Dataset, frame: object, audit: Audit) -> Dataset:
    """The same for a caller's DataFrame, indexed by sample name."""
    if not isinstance(frame, pd.DataFrame):
        raise UserError(
            f"samples: give a DataFrame indexed by sample name, not {type(frame).__name__}."
        )
    body = (
        frame.convert_dtypes()
        .astype(object)
        .map(lambda cell: "" if pd.isna(cell) else str(cell).strip())
    )
    return _join(dataset, list(map(str, frame.index)), body.rename(columns=str), "samples", audit)


def _finder(dataset: Dataset) -> Callable[[str], int | None]:
    places = _places(dataset)
    return lambda name: places[name] if name in places else places.get(_plain(name))


def _join(
    dataset: Dataset, names: list[str], body: pd.DataFrame, sheet: str, audit: Audit
) -> Dataset:
    find = _finder(dataset)
    rows: dict[int, int] = {}
    for row, name in enumerate(names):
        if (at := find(name)) is not None and rows.setdefault(at, row) != row:
            raise UserError(f"{sheet} lists the sample {name} twice. Keep one of its rows.")
    if not rows:
        raise UserError(
            f"{sheet} names no sample of the matrix. It has {examples(names)}; "
            f"the matrix has {some(dataset.samples, 3)}."
        )
    if unknown := [name for name in names if name and find(name) is None]:
        shown = some(quotable(unknown, [names[row] for row in rows.values()]))
        message = f"{sheet}: not in the matrix: {shown or counted(len(unknown), 'row')}."
        audit.warn("ids_unmatched", message)
    kept = sorted(rows)
    if unlisted := np.delete(dataset.samples, kept).tolist():
        message = f"Dropped {counted(len(unlisted), 'sample')} not in {sheet}: {some(unlisted)}."
        audit.warn("samples_dropped", message, samples=unlisted)
    known = {} if dataset.sample_sheet is None else dataset.sample_sheet.iloc[kept].to_dict("list")
    known |= body.iloc[[rows[at] for at in kept]].to_dict("list")
    message = f"{sheet}: {counted(len(kept), 'sample')}"
    if len(kept) > len(unknown):  # else it may be no sheet at all, and is not to be quoted
        message += f", with {some(known) or 'no columns'}"
        alike = [levels for column in known.values() for levels in look_alikes(column)]
        message += "".join(f"; levels that look alike: {some(levels)}" for levels in alike[:1])
    audit.note("input", f"{message}.")
    return replace(
        dataset,
        values=dataset.values[:, kept] if unlisted else dataset.values,
        samples=dataset.samples[kept],
        sample_sheet=pd.DataFrame(known, index=range(len(kept)), dtype=object),
    )


def _places(dataset: Dataset) -> dict[str, int]:
    """Each sample's position by its name and, where unique, by its plain name or GEO title."""
    sheet = dataset.sample_sheet
    titles = sheet["title"] if sheet is not None and "title" in sheet else []
    places: dict[str, int] = {}
    for names in (titles, dataset.samples):
        plain = pd.Series([_plain(name) for name in names], dtype=object).drop_duplicates(
            keep=False
        )
        places |= dict(zip(plain, plain.index, strict=True))
    return places | {name: at for at, name in enumerate(dataset.samples)}


def _plain(name: str) -> str:
    """A name without what R's make.names changes, and without a file's folder and endings."""
    return "~" + re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]+", ".", sample_name(name).casefold()))
