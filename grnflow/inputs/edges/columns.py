"""The header of a list of edges, and what each of its columns holds."""

import re
from dataclasses import dataclass

import pandas as pd

from grnflow.core.conditions import NO, YES
from grnflow.core.numbers import MISSING, is_number
from grnflow.errors import UserError
from grnflow.inputs.edges.ends import Clues, are_swapped, choose_ends
from grnflow.inputs.edges.vocabulary import RELATIONS, SIGNS, end_of, marks, rank
from grnflow.inputs.quoting import could_be_id
from grnflow.inputs.tables.cells import words
from grnflow.inputs.tables.grid import Grid
from grnflow.inputs.tables.keyed import aligned, counts_up
from grnflow.recipe.genes import EdgeFile

_HEADER_ROWS = 20
_JUDGED_ROWS = 2000
_NODE = re.compile(r"(gene|node|protein|id|symbol)[\W_]?[12AB]?", re.IGNORECASE)
_MARKS = YES | NO | {"-1", "-1.0"}
_EFFECTS = {"is_stimulation": "activates", "is_inhibition": "represses"}  # as OmniPath has them


@dataclass(frozen=True)
class Columns:
    first_row: int
    places: dict[str, int]
    """The position of `source` and `target`, and of any `weight`, `verdict`, `sign`, `directed`,
    `activates` and `represses`."""
    lowest_first: bool


def find_columns(grid: Grid, file: EdgeFile, clues: Clues) -> Columns:
    """Follow the recipe's keys, and work out those that it leaves open."""
    cells = grid.thinned(_JUDGED_ROWS).texts()
    if cells.shape[1] < 2:
        raise UserError(f"{grid.name} has one column, but an edge needs a regulator and a target.")
    top, is_header = _top_row(cells, file, clues)
    body = cells.iloc[top + is_header :]
    names = aligned(cells.iloc[top], body) if is_header else [""] * cells.shape[1]
    headings = dict(zip(cells.columns, names, strict=True))

    def named(choice: str | None) -> int | None:
        return None if choice is None else int(cells.columns[grid.column(choice, names)])

    given = named(file.source), named(file.target)
    weight = None if file.weight == "none" else named(file.weight)
    chosen = [at for at in (*given, weight) if at is not None]
    if len(set(chosen)) < len(chosen) or (weight is not None and len(headings) < 3):
        raise UserError(f"{grid.name}: source, target and weight must be different columns.")
    source, target = choose_ends(
        body.drop(columns=[weight], errors="ignore"), headings, given, clues
    )
    if given == (None, None) and _should_swap(grid, body, headings, source, target, clues):
        source, target = target, source
    rest = body[(body[source] != "") & (body[target] != "")].drop(columns=[source, target])
    places = {"source": source, "target": target} | _other_columns(rest, headings, weight)
    if file.weight == "none":
        places.pop("weight", None)
    scores = words(headings[places["weight"]]) if "weight" in places else []
    lowest_first = marks(" ".join(scores), "lowest") and "log" not in scores
    if list(places.values()) != [0, 1]:
        shown = {
            at: name if could_be_id(name) else number
            for number, (at, name) in enumerate(headings.items(), start=1)
        }
        found = [f"{role} from column {shown[at]}" for role, at in places.items()]
        order = " The lowest weights are the best." * lowest_first
        clues.audit.note("input", f"{grid.name}: the columns are {', '.join(found)}.{order}")
    return Columns(top + is_header, places, lowest_first)


def _top_row(cells: pd.DataFrame, file: EdgeFile, clues: Clues) -> tuple[int, bool]:
    """The first row below any title, and whether it is a header."""
    rows = cells.head(_HEADER_ROWS).to_numpy().tolist()
    keys = {key.casefold() for key in (file.source, file.target) if key and not key.isdecimal()}
    for at, row in enumerate(rows):
        has_ends = {"source", "target"} <= set(map(end_of, row))
        has_keys = keys and keys <= {cell.casefold() for cell in row}
        if has_keys or (has_ends and not any(_recurs(cell, cells) for cell in row if end_of(cell))):
            return at, True
        if sum(bool(clues.gene(cell)) for cell in row) > 1:
            break
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    top = next((at for at, count in enumerate(filled) if count >= max(2, usual - 1)), 0)
    row, below = rows[top], cells.iloc[top + 1 :]
    texts = [cell for cell in row if cell]
    if any(is_number(cell) or clues.gene(cell) or _recurs(cell, cells) for cell in texts):
        # pandas numbers its columns 0, 1, 2, beside the empty heading of its index.
        return top, row == ["", *map(str, range(len(row) - 1))]
    is_over_values = any(
        is_numeric(below[at]) or (len(below) > 1 and below[at].str.lower().isin(_MARKS).all())
        for at, cell in zip(below, row, strict=True)
        if cell and cell.lower() not in _MARKS and cell not in MISSING
    )
    return top, is_over_values or any(end_of(cell) or _NODE.fullmatch(cell) for cell in texts)


def _recurs(name: str, cells: pd.DataFrame) -> bool:
    """A heading occurs once, and a gene tends to recur."""
    return int((cells.to_numpy() == name).sum()) > 1


def is_numeric(cells: pd.Series) -> bool:
    some = [cell for cell in cells.iloc[:: len(cells) // 100 + 1] if cell not in MISSING]
    return 2 * sum(map(is_number, some)) > len(some)


def _should_swap(
    grid: Grid, body: pd.DataFrame, headings: dict[int, str], source: int, target: int, clues: Clues
) -> bool:
    """The sources turn a table round, unless its header says which column is which."""
    is_headed = bool(end_of(headings[source]) or end_of(headings[target]))
    remedy = "To settle it, name the columns: {path: ..., source: ..., target: ...}."
    if are_swapped(body[source], body[target], clues):
        outcome = "but its header was followed" if is_headed else "so they were swapped"
        found = f"its columns look swapped, with the sources in the targets' place, {outcome}"
        clues.audit.warn("input", f"{grid.name}: {found}. {remedy}")
        return not is_headed
    if not (is_headed or clues.sources) and body[source].nunique() > 4 * body[target].nunique():
        found = "the second column has far fewer genes than the first, so they may be swapped"
        clues.audit.warn(
            "input", f"{grid.name}: {found}. The first was taken for the sources. {remedy}"
        )
    return False


def _other_columns(
    rest: pd.DataFrame, headings: dict[int, str], given: int | None
) -> dict[str, int]:
    """The columns beside the two ends, each by its heading and by what it holds."""
    held = {at: {cell.lower() for cell in rest[at].unique()} - {""} for at in rest}
    others = [at for at in rest if at == given or not _numbers_rows(rest[at], headings[at])]
    places: dict[str, int] = {}
    for at in others:
        heading, is_marks = headings[at], _holds_marks(rest[at])
        is_signs = marks(heading, "sign") and is_numeric(rest[at]) and not held[at] <= {"0", "1"}
        if at == given:
            places["verdict" if is_marks else "weight"] = at
        elif "strand" in words(heading):  # a binding site's + or - is no sign
            continue
        elif heading.lower() == "directed":
            places["directed"] = at
        elif heading.lower() == "sign" or is_signs or _holds_signs(held[at]):
            places.setdefault("sign", at)
        elif is_marks and heading.lower() in _EFFECTS:
            places[_EFFECTS[heading.lower()]] = at
        elif is_marks and not marks(heading, "sign") and "directed" not in headings.values():
            is_headed = marks(heading, "verdict") or marks(heading, "weight")
            if (is_headed or len(others) == 1 or not heading) and not marks(heading, "lowest"):
                places.setdefault("verdict", at)
    if "verdict" in places and held[places["verdict"]] & {"-1", "-1.0"}:
        places.setdefault("sign", places["verdict"])
    if given is None:
        free = [at for at in others if at not in places.values() and is_numeric(rest[at])]
        if (weight := _best_weight(rest[free], headings)) is not None:
            places["weight"] = weight
    return places


def _numbers_rows(cells: pd.Series, heading: str) -> bool:
    return counts_up(cells.iloc[:100]) and cells.name == 0 and not marks(heading, "lowest")


def _holds_marks(cells: pd.Series) -> bool:
    """Mostly yes and no, in any spelling. The rest may be remarks, but not other numbers."""
    others = cells[~(cells.str.lower().isin(_MARKS) | cells.isin(MISSING))]
    marked = cells.str.lower().isin(_MARKS).sum()
    return bool(marked > 4 * len(others)) and not any(map(is_number, others))


def _holds_signs(held: set[str]) -> bool:
    return bool(held & set(SIGNS) - {"-"}) and 2 * len(held & (RELATIONS | MISSING)) > len(held)


def _best_weight(numeric: pd.DataFrame, headings: dict[int, str]) -> int | None:
    """A column headed like scores, then like p-values; else the first whose numbers could be."""

    def order(at: int) -> tuple[int, int]:
        if (place := rank(headings[at], "lowest")) is not None:
            return 1, place
        place = rank(headings[at], "weight")
        return (2, 0) if place is None else (0, place)

    def could_score(at: int) -> bool:
        cells = set(numeric[at].unique())
        is_graded = len(cells - MISSING) > 1 and not cells - MISSING <= {"0", "1"}
        are_ids = all(cell.isdigit() and len(cell) > 3 for cell in cells - MISSING)
        return order(at)[0] < 2 or (is_graded and not (are_ids or marks(headings[at], "fact")))

    return min(filter(could_score, numeric), key=order, default=None)
