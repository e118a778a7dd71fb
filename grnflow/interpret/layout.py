"""What the design and the sample sheet call each sample. An empty label says nothing."""

import re
from collections.abc import Iterable

import numpy as np

from grnflow.core.sheet import sheet_column
from grnflow.core.study import Study
from grnflow.recipe.analysis import Analysis
from grnflow.recipe.design import DesignColumns
from grnflow.stats.arrays import Labels, evenly
from grnflow.stats.sparse import thinned

LEAST_CELLS, UNDETECTED = 100, 0.5
"""So many samples are cells, if most genes go undetected in this share of them."""
CELL_TYPE = re.compile(r".*(cell.?type|annotation|cluster|leiden|louvain)s?", re.IGNORECASE)
_SEEN = 500


def joined(columns: Iterable[Labels], samples: int) -> Labels:
    labels = [" / ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
    return np.array(labels or [""] * samples, dtype=object)


def named(study: Study, recipe: Analysis, key: str) -> dict[str, Labels]:
    """The columns that the recipe names under a key of `design`."""
    names = getattr(recipe.design, key) if isinstance(recipe.design, DesignColumns) else None
    return {name: sheet_column(study.sample_sheet, name, f"design.{key}") for name in names or ()}


def designed(study: Study, recipe: Analysis, key: str) -> Labels:
    """Each sample's `condition`, `series` or `time`: as the recipe names it, or else as found."""
    table = study.expression.design.table
    found = [] if table is None else [table[key].to_numpy(object)]
    return joined(named(study, recipe, key).values() or found, len(study.expression.samples))


def headed(study: Study, heading: re.Pattern[str]) -> dict[str, Labels]:
    """The sheet's columns with such a heading that sort the samples into groups."""
    columns = () if study.sample_sheet is None else study.sample_sheet.items()
    return {
        str(name): cells.to_numpy(object)
        for name, cells in columns
        if heading.fullmatch(str(name)) and 1 < cells.nunique() < len(cells)
    }


def are_cells(study: Study) -> bool:
    """An undetected gene lies at its least value, even after scaling."""
    values = study.expression.matrix
    if values.shape[1] < LEAST_CELLS:
        return False
    some = thinned(values, *(evenly(length, _SEEN) for length in values.shape))
    return bool(np.median(np.mean(some == some.min(axis=1)[:, None], axis=1)) > UNDETECTED)
