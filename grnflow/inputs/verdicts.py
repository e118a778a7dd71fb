"""The rows of a gene list that count: those that `where` chooses, or all if none is rejected."""

import json
import re

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.conditions import NO, YES, meets, numbers
from grnflow.core.numbers import MISSING
from grnflow.errors import UserError
from grnflow.inputs.quoting import examples
from grnflow.inputs.tables.cells import words
from grnflow.inputs.tables.grid import Grid
from grnflow.inputs.tables.keyed import Keyed
from grnflow.stats.arrays import Floats, Mask

# Headings, as their words with a space between each two.
_ADJUSTED_P = re.compile(r"\b(fdr|padj|q ?val(ue)?|adj(usted)? p|p( ?val(ue)?)? adj(ust(ed)?)?)\b")
_RAW_P = re.compile(r"\bp ?val(ue)?\b|^p$")
_LOG_CHANGE = re.compile(r"\blog( 2)? ?(fc|fold ?change)\b")
_VERDICT = re.compile(
    r"^(is )?(an? )?(tf|transcription factor|regulator)$|\bis (an? )?(tf|regulator)\b"
    r"|\b(sig|signif\w*|deg?|diff\w*|select\w*|includ\w*|keep|use|pass\w*|hit|verdict|threshold)\b"
)
_REJECTS = NO | {"ns", "n.s.", "not", "not sig", "not significant", "unchanged", "stable"}
_ACCEPTS = YES | {"up", "down", "sig", "significant"}

_LOOSEST_FDR = 0.25
_LOOSEST_P = 0.1
_LEAST_LOG_CHANGE = 0.5
_MANY = 0.1


def chosen_rows(grid: Grid, table: Keyed, where: dict[str, list[str]]) -> Mask:
    """The rows that meet one of the conditions on each of these columns."""
    chosen = np.ones(len(table.body), dtype=bool)
    for name, conditions in where.items():
        cells = table.body[grid.column(name, table.headings)]
        chosen &= meets(cells, conditions, f"where.{name}")
        if not chosen.any():
            raise UserError(
                f"{grid.name}: where leaves no row, since none has {name} "
                f"{' or '.join(conditions)}. The column has {examples(cells)}."
            )
    return chosen


def refuse_rejected_rows(table: Keyed, label: str, audit: Audit) -> None:
    """Refuse a table whose own verdict rejects many of its rows; warn of a few."""
    if table.body.empty or not (verdict := _by_marks(table) or _by_tests(table)):
        return
    heading, conditions, rejected = verdict
    if not rejected:
        return
    passed = meets(table.body[table.headings.index(heading)], conditions, heading)
    key = heading if re.fullmatch(r"[\w.]+", heading) else json.dumps(heading)
    value = json.dumps(conditions if len(conditions) > 1 else conditions[0])
    message = (
        f"{label}: only {passed.sum():,} of its {len(passed):,} rows have {heading} "
        f"{' or '.join(conditions)}. To use those, write {{path: {label}, where: "
        f"{{{key}: {value}}}}}; to use all, where: {{}}."
    )
    if rejected > _MANY * len(passed):
        raise UserError(message)
    audit.warn("input", message)


def _by_marks(table: Keyed) -> tuple[str, list[str], int] | None:
    """A column of yes and no that passes judgement, what it accepts, and how many it rejects.

    If there are several, the most lenient is the one by which the list may have been filtered.
    """
    verdicts = []
    for at, heading in enumerate(table.headings):
        cells = table.body[at][~table.body[at].isin(MISSING)]
        held = {cell.lower(): cell for cell in cells.unique()}
        is_verdict = _VERDICT.search(" ".join(words(heading))) or {"up", "down"} & set(held)
        if (
            is_verdict
            and set(held) & _ACCEPTS
            and 2 * len(set(held) & (_ACCEPTS | _REJECTS)) > len(held)
        ):
            accepted = [cell for word, cell in held.items() if word not in _REJECTS]
            verdicts.append((heading, accepted, int(cells.str.lower().isin(_REJECTS).sum())))
    return min(verdicts, key=lambda verdict: verdict[2], default=None)


def _by_tests(table: Keyed) -> tuple[str, list[str], int] | None:
    """The p-values of a table that was not filtered by any of them, nor by its fold changes."""

    def columns(pattern: re.Pattern[str]) -> dict[str, Floats]:
        return {
            heading: numbers(table.body[at])
            for at, heading in enumerate(table.headings)
            if pattern.search(" ".join(words(heading)))
        }

    def probabilities(found: dict[str, Floats]) -> dict[str, Floats]:
        return {name: p for name, p in found.items() if (p <= 1).any() and not (p > 1).any()}

    adjusted = probabilities(columns(_ADJUSTED_P))
    raw = {name: p for name, p in probabilities(columns(_RAW_P)).items() if name not in adjusted}
    if not (adjusted or raw):
        return None
    filters = [
        [p <= _LOOSEST_FDR for p in adjusted.values()],
        [p <= _LOOSEST_P for p in raw.values()],
        [np.abs(change) >= _LEAST_LOG_CHANGE for change in columns(_LOG_CHANGE).values()],
    ]
    # With several contrasts, a gene is listed if it passes in any.
    rejected = [int(np.sum(~np.any(passes, axis=0))) for passes in filters if passes]
    return next(iter(adjusted or raw)), ["< 0.05"], rejected[0] if min(rejected) else 0
