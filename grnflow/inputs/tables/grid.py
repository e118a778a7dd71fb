"""A file cut into rows and cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from grnflow.core.numbers import MISSING, is_number
from grnflow.errors import UserError, suggest
from grnflow.inputs.budget import afford
from grnflow.inputs.tables.cells import label
from grnflow.inputs.tables.text import read_text
from grnflow.recipe.files import File

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_EMPTY = re.compile(r'[\s,;|"\ufeff\x1a]*')
_COMMENT = re.compile(
    r'\s*(?!"#[\w.-]*[a-z][\w.-]*")"?'  # a quoted word is a label, whatever it begins with
    r"(#|[!^](series|sample|platform|dataset|subset|database|annotation)|```|sep=)",
    re.IGNORECASE,
)
_CELL_BYTES = 16
_COLUMN_BYTES = 500
_SAMPLED_ROWS = 30
_SAMPLED_TEXT = 100_000


@dataclass(frozen=True)
class Grid:
    """The rows of a table, each still as text, apart from its comments and empty lines."""

    name: str
    """The file, and the sheet if it has one, for messages."""
    separator: str
    rows: list[str]
    lines: list[int]
    """The line of the file on which each row begins."""
    comments: list[str]
    width: int
    """No row has more cells than this."""

    def cells(self, row: int) -> list[str]:
        return split(self.rows[row], self.separator)

    def sample(self, first: int = 0, end: int | None = None) -> list[list[str]]:
        """The cells of a few rows, spread evenly over this range."""
        rows = self.rows[first:end]
        steps = max(6, min(_SAMPLED_ROWS, _SAMPLED_TEXT // max(map(len, rows[-20:]), default=1)))
        return [split(rows[row], self.separator) for row in _spread(len(rows), steps)]

    def thinned(self, most: int) -> Self:
        """The top of a long table, and rows from all over the rest."""
        if len(self.rows) <= most:
            return self
        # Drawn, since even steps can fall in time with a table that is sorted by gene.
        drawn = np.random.default_rng(0).integers(len(self.rows), size=most)
        rows = np.union1d(np.arange(most // 10), drawn).tolist()
        return replace(
            self, rows=[self.rows[row] for row in rows], lines=[self.lines[row] for row in rows]
        )

    def parse(self, rows: Sequence[int], **options: Any) -> pd.DataFrame:
        """These rows through pandas' parser, as numbered columns. Short rows are padded."""
        chosen = [self.rows[row] for row in rows]
        # The header is as wide as the widest row, since pandas can cut a longer one silently.
        width = self.width
        lines = _Stream([self.separator.join(map(str, range(width))), *chosen])
        options["low_memory"] = len(chosen) > width  # a wide table is quicker in one piece
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                lines, sep=self.separator, skipinitialspace=True, keep_default_na=False, **options
            )
        frame.columns = frame.columns.astype(int)
        return frame

    def texts(self) -> pd.DataFrame:
        """Every cell as text, without the empty columns."""
        frame = self.parse(range(len(self.rows)), dtype=object, na_filter=False).apply(labels)
        return frame.loc[:, (frame != "").any()]

    def column(self, choice: str, headings: Sequence[str]) -> int:
        """The position of the column that a recipe names, by its heading or its number from 1."""
        folded = [heading.casefold() for heading in headings]
        if choice in headings:
            return headings.index(choice)
        if choice.casefold() in folded:
            return folded.index(choice.casefold())
        if choice.isdecimal() and 1 <= int(choice) <= len(headings):
            return int(choice) - 1
        hint = suggest(choice, filter(None, headings[:30]))
        raise UserError(f"{self.name} has no column '{choice}'. {hint}")


def read_grid(file: File) -> Grid:
    """Find a file's separator, and set its comments aside."""
    text, sheet = read_text(file)
    name = f"{file.label} (sheet {sheet})" if sheet else file.label
    lines = text.split("\n")
    try:
        separator = "\t" if sheet else _separator(_some_content(lines))
    except csv.Error as error:
        raise UserError(f"{name} is not a table: {error}.") from error
    rows, numbers, comments = [], [], []
    for number, row in _records(lines, separator, name):
        if _is_content(row) or row.partition(separator)[0] in MISSING - {""}:
            rows.append(row)
            numbers.append(number)
        elif not _EMPTY.fullmatch(row):
            comments.append((number, row))
    if not rows:
        raise UserError(f"{name} is empty: it holds no genes or values.")
    above = [(number, row) for number, row in comments if number < numbers[0]]
    if above and _heads(above[-1][1], rows[0], separator):
        rows.insert(0, above[-1][1].replace("#", "", 1).lstrip(" "))
        numbers.insert(0, above[-1][0])
    width = 1 + max(row.count(separator) for row in rows)
    afford(len(text) + width * (_COLUMN_BYTES + _CELL_BYTES * len(rows)), name)
    return Grid(name, separator, rows, numbers, [row for _, row in comments], width)


def labels(cells: pd.Series) -> pd.Series:
    """A column of text as labels. Each distinct cell is looked at once."""
    codes, distinct = pd.factorize(cells.to_numpy())
    names = np.array([label(cell) for cell in distinct], dtype=object)
    return pd.Series(names[codes], cells.index, dtype=object)


def split(row: str, separator: str) -> list[str]:
    """The cells of a row, without their quotes and the blanks around them."""
    if '"' not in row and separator != " ":
        return [cell.strip() for cell in row.split(separator)]
    cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


class _Stream(io.TextIOBase):
    """Lines as a file for pandas, without joining them into one more copy of a large table."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = iter(lines)
        self._batch = 1 + _SAMPLED_TEXT // (1 + len(lines[-1]))

    def read(self, size: int | None = -1) -> str:
        return "\n".join([*islice(self._lines, self._batch), ""])


def _is_content(line: str) -> bool:
    if line[:1].isalnum():
        return not line.startswith("sep=")
    return not (_EMPTY.fullmatch(line) or _COMMENT.match(line))


def _some_content(lines: list[str]) -> list[str]:
    return [line for line in lines[:: len(lines) // 10_000 + 1] if _is_content(line)]


def _heads(comment: str, row: str, separator: str) -> bool:
    """Whether a comment, such as `#gene S1 S2`, names every column of the row below it."""
    names = list(filter(None, split(comment, separator)))
    return separator != " " and "#" in comment[:2] and 1 < len(names) == len(split(row, separator))


def _spread(length: int, steps: int = _SAMPLED_ROWS) -> list[int]:
    return sorted({step * (length - 1) // steps for step in range(steps + 1)}) if length else []


def _separator(lines: list[str]) -> str:
    """A tab if it splits most lines; else, of those that do, the one that frees most numbers."""
    sample = [lines[row][:5000].strip(" ") for row in _spread(len(lines))]
    scores = {}
    for separator in SEPARATORS:
        rows = [split(line, separator) for line in sample]
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            scores[separator] = sum(is_number(cell) for row in rows for cell in row)
        if separator == "," and min(map(len, rows), default=0) > 1:
            break  # commas on every line: the spaces and bars lie within cells
    return "\t" if "\t" in scores else max(scores, key=scores.__getitem__, default="\t")


def _records(lines: list[str], separator: str, name: str) -> Iterator[tuple[int, str]]:
    """Each row with its line number. A quoted cell may run over several lines."""
    cut = re.escape(separator)
    closed = re.compile(rf'(?:^|(?<={cut})) *"(?:[^"]|"")*+"')
    opened = re.compile(rf'(?:^|{cut}) *"')
    numbered = enumerate(lines, start=1)
    for number, row in numbered:
        while (
            '"' in row
            and row.count('"') % 2
            and opened.search(closed.sub("", row))
            and not _COMMENT.match(row)
        ):
            last, more = next(numbered, (0, None))
            if more is None or last - number > 20:
                raise UserError(f"{name}, line {number}: a quote opens a cell and never closes.")
            row += " " + more
        yield number, row.strip() if separator == " " else row
