"""The last word on which columns hold expression, once values and orientation are known."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.numbers import Decimal, number
from grnflow.inputs.readers.foreign import foreign_columns, whole_margins
from grnflow.inputs.readers.headings import is_about_samples
from grnflow.inputs.readers.layout import Layout
from grnflow.stats.arrays import Floats, Mask


def only_samples(
    layout: Layout, values: Floats, unread: dict[int, list[int]]
) -> tuple[Layout, Floats]:
    """Set aside the columns whose values show that they describe the genes."""
    layout, values = _without(layout, values, whole_margins(values))
    counts = np.array([len(unread.get(at, ())) for at in layout.values])
    shares = np.where(counts > 1, counts / len(values), 0)  # one is a slip, to be refused
    headings = [layout.headings[at] for at in layout.values]
    return _without(layout, values, foreign_columns(values, headings, shares))


def only_genes(
    layout: Layout, values: Floats, texts: pd.DataFrame, decimal: Decimal, wanted: Collection[str]
) -> tuple[Layout, Floats]:
    """Among genes, `GC`, `sd` and `row` are genes too; and so is whatever the recipe names."""
    names = [layout.headings[at] for at in layout.values]
    is_fact = whole_margins(values) | list(map(is_about_samples, names))
    is_fact &= [name not in wanted for name in names]
    for place in np.flatnonzero(is_fact):
        texts[layout.values[place]] = [f"{value:.15g}" for value in values[:, place]]
    kept, values = _without(layout, values, is_fact)
    genes = {}
    for at in layout.notes:
        name, numbers = layout.headings[at], [number(cell, decimal) for cell in texts[at]]
        column = np.array(numbers, dtype=float)
        is_alike = (column % 1 > 0).any() or not (values[:20] % 1 > 0).any()
        may_be = (
            is_alike and " " not in name and not (at in layout.labels or is_about_samples(name))
        )
        if None not in numbers and name and (name in wanted or may_be):
            genes[at] = column
    if not genes:
        return kept, values
    values = np.insert(
        values.astype(float, copy=False),
        np.searchsorted(kept.values, list(genes)),
        np.column_stack(list(genes.values())),
        axis=1,
    )
    notes = [at for at in kept.notes if at not in genes]
    return replace(kept, values=sorted([*kept.values, *genes]), notes=notes), values


def _without(layout: Layout, values: Floats, columns: Mask) -> tuple[Layout, Floats]:
    if not columns.any():
        return layout, values
    places = np.array(layout.values)
    notes = sorted([*layout.notes, *places[columns].tolist()])
    return replace(layout, values=places[~columns].tolist(), notes=notes), values[:, ~columns]
