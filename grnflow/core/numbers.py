"""Numbers and missing values, as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

Decimal = Literal["point", "comma"]

MISSING = frozenset(
    spelling
    for word in ("", "NA", "N/A", "n.a.", "NaN", "-NaN", "null", "None", "<NA>", "-", ".", "?")
    for spelling in (word, word.lower(), word.upper())
) | {"#N/A", "#NV", "#VALUE!", "#DIV/0!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}

_SPACED = r"[1-9]\d{0,2}([\s'\u2019]\d{3})+"
_NUMBER = re.compile(
    rf"[+\-\u2212]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?"
    rf"|({_SPACED}|[1-9]\d{{0,2}}([.,]\d{{3}})+)([.,]\d+)?)",
    re.IGNORECASE,
)
_GROUPED = {
    mark: re.compile(rf"[+-]?([1-9]\d{{0,2}}([{mark}]\d{{3}})+|{_SPACED})") for mark in ".,"
}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def number(cell: object, decimal: Decimal) -> float | None:
    """The value of a cell: NaN if it is missing, and None if it is no number."""
    if isinstance(cell, float):
        return cell
    text = unicodedata.normalize("NFKC", str(cell)).strip().replace("\u2212", "-")
    if text in MISSING:
        return math.nan
    mark, grouping = ".," if decimal == "point" else ",."
    whole, found, fraction = text.partition(mark)
    if _GROUPED[grouping].fullmatch(whole):
        whole = re.sub(r"[^\d-]", "", whole)
    if grouping in whole or not is_number(text):
        return None
    try:
        return float(f"{whole}.{fraction}" if found else whole)
    except ValueError:
        return None


def decimal_mark(cells: Iterable[str]) -> Decimal | None:
    """The mark under which more of these cells are numbers, or None if both read them all.

    1.234 counts as a fraction, unless it stands among whole numbers that all stop below 1000.
    """
    numbers = [cell for cell in cells if is_number(cell)]
    marked = [cell for cell in numbers if "." in cell or "," in cell][:2000]
    with_point, with_comma = (
        sum(number(cell, mark) is not None for cell in marked) for mark in ("point", "comma")
    )
    if with_point != with_comma:
        return "point" if with_point > with_comma else "comma"
    whole = [cell for cell in numbers if cell.isdigit() and cell != "0"]
    may_group = 100 * len(whole) > len(numbers) and max(map(len, whole)) <= 3
    return None if marked and (may_group or any("," in cell for cell in marked)) else "point"
