"""Looking things up in a sample sheet."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from grnflow.errors import UserError, suggest
from grnflow.stats.arrays import Labels


def sheet_column(sheet: pd.DataFrame | None, name: str, key: str) -> Labels:
    """One column of the sample sheet, which the recipe names under this key."""
    if sheet is None:
        raise UserError(f"{key} names the column '{name}' of a sample sheet. Add inputs.samples.")
    headings = {str(heading).casefold(): heading for heading in sheet} | {h: h for h in sheet}
    if (heading := headings.get(name, headings.get(name.casefold()))) is None:
        hint = suggest(name, map(str, sheet.columns))
        raise UserError(f"{key}: the sample sheet has no column '{name}'. {hint}")
    return np.asarray(sheet[heading], dtype=object)


def sheet_levels(sheet: pd.DataFrame | None, name: str, key: str) -> Labels:
    """A column that sorts samples into groups. `Root` beside `root` may be a slip or a mutant."""
    column = sheet_column(sheet, name, key)
    for first, second, *_ in filter(_may_be_slips, look_alikes(column)):
        raise UserError(
            f"{key}: the column {name} has both '{first}' and '{second}'. In inputs.samples, "
            "spell them alike or, if they differ, give them clearly different names."
        )
    return column


def look_alikes(column: Iterable[str]) -> list[Counter[str]]:
    """The groups of levels that differ only by case, spaces or a full stop, with their uses."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for level, uses in Counter(column).items():
        plain = unicodedata.normalize("NFKC", level).casefold().replace(" ", "").rstrip(".")
        groups[plain][level] = uses
    return [group for group in groups.values() if len(group) > 1]


def _is_ordinary(level: str) -> bool:
    return level in (level.lower(), level.upper(), level.capitalize(), level.title())


def _may_be_slips(levels: Counter[str]) -> bool:
    """Case has a meaning where nobody types it by chance (`cNf`), and in alleles (`Aa`, `aa`)."""
    if len({level.casefold() for level in levels}) > 1:
        return True
    if not all(map(_is_ordinary, levels)):
        return False
    return len(next(iter(levels))) > 2 or min(levels.values()) == 1


def sheet_groups(sheet: pd.DataFrame | None, name: str, key: str) -> Labels:
    """Such a column in which every sample must have its group."""
    column = sheet_levels(sheet, name, key)
    if sheet is not None and (blank := sheet.index[column == ""]).size:
        raise UserError(f"{key}: the sample {blank[0]} has no {name} in the sheet.")
    return column
