"""Conditions on a column of text, as a recipe gives them: `root`, `< 0.05` or `200..2500`."""

import operator
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grnflow.core.numbers import decimal_mark, number
from grnflow.errors import UserError
from grnflow.stats.arrays import Floats, Mask

YES = frozenset({"yes", "y", "true", "t", "1", "1.0"})
NO = frozenset({"no", "n", "false", "f", "0", "0.0"})

_CONDITION = re.compile(r"\s*(<=|>=|!=|==|=|<|>|)\s*(.*?)\s*", re.DOTALL)
_RANGE = re.compile(r"\s*(-?[\d.,e]*\d)\s*(?:\.\.|\sto\s)\s*(-?[\d.,e]*\d)\s*")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_comparison(condition: str) -> bool:
    return bool(_RANGE.fullmatch(condition) or _parts(condition)[0])


def meets(cells: pd.Series, conditions: Sequence[str], key: str) -> Mask:
    """The cells that meet any condition. Two bounds that enclose a range must both hold, since
    every number meets one of them."""
    found = [_meets(cells, condition, key) for condition in conditions]
    ends = {sign[:1]: value for sign, value in map(_parts, conditions)}
    are_bounds = len(found) == 2 and set(ends) == {"<", ">"}
    encloses = are_bounds and _bound(ends[">"], key) <= _bound(ends["<"], key)
    return np.asarray(np.all(found, axis=0) if encloses else np.any(found, axis=0))


def numbers(cells: pd.Series) -> Floats:
    decimal = decimal_mark(cells.iloc[:: len(cells) // 1000 + 1]) or (
        "comma" if cells.str.contains(",").any() else "point"
    )
    return np.array([number(cell, decimal) for cell in cells], dtype=float)


def _meets(cells: pd.Series, condition: str, key: str) -> Mask:
    if ends := _RANGE.fullmatch(condition):
        values = numbers(cells)
        return (values >= _bound(ends[1], key)) & (values <= _bound(ends[2], key))
    sign, value = _parts(condition)
    if sign in _COMPARISONS:
        return np.asarray(_COMPARISONS[sign](numbers(cells), _bound(value, key)))
    amount = number(value.replace(",", "."), "point")
    spellings = next((same for same in (YES, NO) if value.lower() in same and amount is None), ())
    is_equal = cells.str.casefold().isin([value.casefold(), *spellings]).to_numpy()
    if amount is not None:
        is_equal = is_equal | (numbers(cells) == amount)
    return np.asarray(~is_equal if sign == "!=" else is_equal)


def _parts(condition: str) -> tuple[str, str]:
    match = _CONDITION.fullmatch(condition)
    assert match is not None
    return match[1], match[2]


def _bound(text: str, key: str) -> float:
    bound = number(text.replace(",", "."), "point")
    if bound is None or np.isnan(bound):
        raise UserError(f"{key}: a comparison needs a number, as in '< 0.05', and not '{text}'.")
    return bound
