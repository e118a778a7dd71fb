"""How two versions of a result's file differ, beyond the rounding of another processor or BLAS."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnflow.errors import counted, some
from grnflow.stats.arrays import Floats, Mask

_RELATIVE_TOLERANCE = 1e-3
_ABSOLUTE_TOLERANCE = 1e-6
_KEYS = ("source", "target", "gene", "gene_set", "sample")
_PROBABILITY = re.compile(r"(^|_)[pq](_|$)")
_FRACTION = re.compile(rb"(?<![\w.])(-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]\d+))(?![\w.])")


def table_differences(old: pd.DataFrame, new: pd.DataFrame) -> Iterator[str]:
    """Rows that were lost, gained or moved, and cells that changed, in the columns of both."""
    columns = old.columns.intersection(new.columns, sort=False)
    if old[columns].equals(new[columns]):
        return
    keys = [key for key in _KEYS if key in columns]
    old, new = (table[columns].set_axis(_row_names(table, keys)) for table in (old, new))
    for change, first, second in ("lost", old, new), ("new", new, old):
        if len(rows := first.index.difference(second.index, sort=False)):
            yield f"{counted(len(rows), 'row')} {change}: {some(rows)}."
    old, new = old[old.index.isin(new.index)], new[new.index.isin(old.index)]
    moved = old.index != new.index
    for column in columns.intersection(["score", "weight", "p_value"])[:1]:
        moved &= ~_same_cells(old[column], new[column])  # rounding can swap near-ties
    if moved.any():
        yield f"{counted(moved.sum(), 'row')} in another place: {some(old.index[moved], 3)}."
    new = new.loc[old.index]
    for column in columns:
        if len(rows := old.index[~_same_cells(old[column], new[column])]):
            yield f"{column} differs in {counted(len(rows), 'row')}: {some(rows, 3)}."


def matrix_differences(old: pd.DataFrame, new: pd.DataFrame, decimals: int) -> Iterator[str]:
    """The same for labelled numbers that were rounded, and so may differ in their last place."""
    for axis, before, after in zip(("rows", "columns"), old.axes, new.axes, strict=True):
        if len(before) != len(after) or set(before) != set(after):
            yield f"the {axis} differ: {some(before.symmetric_difference(after)) or 'one repeats'}."
            return
    after = new.loc[old.index, old.columns]
    is_close = np.isclose(old, after, _RELATIVE_TOLERANCE, 1.5 * 10**-decimals, equal_nan=True)
    if len(rows := old.index[~is_close.all(axis=1)]):
        yield f"values differ in {counted(len(rows), 'row')}: {some(rows, 3)}."


def json_differences(old: Any, new: Any, may_grow: bool, key: str = "") -> Iterator[str]:
    """The dotted keys whose values differ. With `may_grow`, keys that only `new` has are fine."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old if may_grow else old | new:
            if name in old and name in new:
                yield from json_differences(old[name], new[name], may_grow, f"{key}{name}.")
            else:
                yield key + name
    elif old != new and not _same_numbers(old, new):
        yield key.removesuffix(".") or "the content"


def same_lines(old: Path, new: Path) -> bool:
    """Whether two files of any format hold the same lines, in any order, but for rounding."""
    contents = old.read_bytes(), new.read_bytes()
    if contents[0] == contents[1]:
        return True
    (old_texts, old_numbers), (new_texts, new_numbers) = map(_texts_and_numbers, contents)
    return old_texts == new_texts and _same_numbers(old_numbers, new_numbers)


def _texts_and_numbers(content: bytes) -> tuple[list[list[bytes]], list[float]]:
    lines = sorted(map(_FRACTION.split, content.splitlines()), key=lambda parts: parts[::2])
    return [parts[::2] for parts in lines], [float(n) for parts in lines for n in parts[1::2]]


def _row_names(table: pd.DataFrame, keys: list[str]) -> pd.Index:
    """Each row's keys, numbered where they repeat. Without keys, rows go by line."""
    if not keys:
        return pd.Index([f"line {line + 2}" for line in range(len(table))], dtype=object)
    names = pd.Series(map(" - ".join, table[keys].astype(str).values.tolist()), dtype=object)
    repeats = names.groupby(names).cumcount()
    return pd.Index(names.where(repeats == 0, names + " (repeat " + repeats.astype(str) + ")"))


def _same_cells(old: pd.Series, new: pd.Series) -> Mask:
    if not all(pd.api.types.is_numeric_dtype(column) for column in (old, new)):
        return np.asarray(old.astype(str).to_numpy() == new.astype(str).to_numpy())
    before, after = (column.to_numpy(float, na_value=np.nan) for column in (old, new))
    if not _PROBABILITY.search(str(new.name)):
        return _close(before, after)
    with np.errstate(all="ignore"):  # the size of a small probability lies in its exponent
        logs = np.log(before), np.log(after)
    is_close = np.isclose(*logs, _RELATIVE_TOLERANCE, _RELATIVE_TOLERANCE)
    return is_close | (before == after) | (np.isnan(before) & np.isnan(after))


def _same_numbers(old: Any, new: Any) -> bool:
    try:
        before, after = np.array(old, dtype=float), np.array(new, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return False
    return before.shape == after.shape and bool(_close(before, after).all())


def _close(before: Floats, after: Floats) -> Mask:
    """Near zero, a number may be all rounding, as judged by the largest beside it."""
    scale = min(1, np.abs(after[np.isfinite(after)]).max(initial=0))
    return np.isclose(before, after, _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE * scale, True)
