"""Looking things up in a sample sheet."""

import unicodedata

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
    spellings: dict[str, str] = {}
    for value in dict.fromkeys(column):
        plain = unicodedata.normalize("NFKC", value).casefold().replace(" ", "").rstrip(".")
        if (other := spellings.setdefault(plain, value)) != value:
            raise UserError(
                f"{key}: the column {name} has both '{other}' and '{value}'. In inputs.samples, "
                "spell them alike or, if they differ, give them clearly different names."
            )
    return column
