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
_NUMBER = r"\s*(-?[.,]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.{{2,3}}|to){_NUMBER}")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_comparison(condition: str) -> bool:
    return bool(_RANGE.fullmatch(condition) or _parts(condition)[0])


def meets(cells: pd.Series, conditions: Sequence[str], key: str) -> Mask:
    """The cells that meet any condition. Where every cell would meet one, all must hold: for two
    bounds that enclose a range, and for several `!=`."""
    found = [_meets(cells, condition, key) for condition in conditions]
    ends = {sign[:1]: value for sign, value in map(_parts, conditions)}
    are_bounds = len(found) == 2 and set(ends) == {"<", ">"}
    encloses = are_bounds and _bound(ends[">"], key) <= _bound(ends["<"], key)
    return np.asarray((np.all if encloses or set(ends) == {"!"} else np.any)(found, axis=0))


def numbers(cells: pd.Series) -> Floats:
    """`<0.001` counts as its limit, and `3%` as 3."""
    cells = cells.str.strip("<>≤≥% ")
    decimal = decimal_mark(cells.iloc[:: len(cells) // 1000 + 1]) or (
        "comma" if cells.str.contains(",").any() else "point"
    )
    return np.array([number(cell, decimal) for cell in cells], dtype=float)


def _amounts(cells: pd.Series, key: str) -> Floats:
    with_commas = cells[cells.str.contains(",")]
    if len(with_commas) and with_commas.str.fullmatch(_THOUSANDS).all() and not decimal_mark(cells):
        raise UserError(
            f"{key}: the column has numbers such as {with_commas.iloc[0]}, where the comma may "
            "mark thousands or decimals. Write them without it, or with a decimal point."
        )
    return numbers(cells)


def _meets(cells: pd.Series, condition: str, key: str) -> Mask:
    if ends := _RANGE.fullmatch(condition):
        values, (low, high) = (
            _amounts(cells, key),
            sorted(_bound(end, key) for end in ends.groups()),
        )
        return (values >= low) & (values <= high)
    sign, value = _parts(condition)
    if sign in _COMPARISONS:
        values, bound = _amounts(cells, key), _bound(value, key)
        is_short = cells.str.startswith(sign[0]).to_numpy() & (values == bound)  # as `<0.05` is
        return np.asarray(_COMPARISONS[sign](values, bound) | is_short)
    amount = number(value.replace(",", "."), "point")
    spellings = next((same for same in (YES, NO) if value.lower() in same and amount is None), ())
    is_equal = cells.str.casefold().isin([value.casefold(), *spellings]).to_numpy()
    if amount is not None:
        is_equal = is_equal | (numbers(cells) == amount)
    return np.asarray(~is_equal if sign == "!=" else is_equal)


def _parts(condition: str) -> tuple[str, str]:
    match = _CONDITION.fullmatch(condition.translate(_SIGNS))
    assert match is not None
    return match[1], match[2]


def _bound(text: str, key: str) -> float:
    if _THOUSANDS.fullmatch(text):
        raise UserError(f"{key}: '{text}' reads in two ways. Write it without the comma.")
    bound = number(text.replace(",", ".").rstrip("% "), "point")
    if bound is None or np.isnan(bound):
        raise UserError(f"{key}: a comparison needs a number, as in '< 0.05', and not '{text}'.")
    return bound
