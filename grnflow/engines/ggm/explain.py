"""Why a candidate or an edge is in a ggm network, or where it was lost."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from grnflow.contracts.engine import Tables
from grnflow.core.audit import Event
from grnflow.errors import counted, some


def explain(genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
    if len(genes) == 1:
        rows = _rows(tables, "regulators", gene=genes[0])
        return [_candidate(row, tables, events) for row in rows] + _target(genes[0], tables, events)
    sentences = [
        _pair(row, target, tables, events)
        for source, target in (genes, genes[::-1])
        for row in _rows(tables, "regulators", gene=source)
        if target in _layer(row.layer - 1, events)
    ]
    return sentences or [
        f"{genes[0]} and {genes[1]} were never tested as a pair: neither was a candidate for the "
        "layer directly above the other."
    ]


def _candidate(row: Any, tables: Tables, events: Sequence[Event]) -> str:
    selected = _rows(tables, "regulators", layer=row.layer, selected=True)
    place = f"For layer {row.layer}, {row.gene} ranked {row.rank:,} with a score of {row.score:.3g}"
    evidence = _triplets(row)
    if getattr(row, "lag", 0) and row.outcome != "not_significant":
        place += ", by its accumulated level: it leads the genes below in time"
    if hasattr(row, "stability"):
        evidence += f", and is selected in {row.stability:.0%} of resamples"
    if not row.selected and selected:
        evidence += f". The last selected, {selected[-1].gene}, scored {selected[-1].score:.3g}"
    account = " ".join([*_prior(row), *_tests(row), _verdict(row, tables, events)])
    return f"{place}. {account} {evidence}."


def _triplets(row: Any) -> str:
    if row.outcome == "not_significant":
        return "So it enters no triplet"
    if row.targets == 1:
        return "It is linked to one gene below, too few for a triplet"
    return f"It interferes with {counted(row.triplets, 'pair')} of the layer below"


def _prior(row: Any) -> list[str]:
    if not hasattr(row, "p_prior"):
        return []
    if pd.isna(row.p_prior):
        return ["The prior knows none of its targets, which does not count against it."]
    return [
        f"The prior gives it {row.prior_targets:,} of the genes below (p {row.p_prior:.2g}), which "
        f"follow its other targets with p {row.p_activity:.2g}."
    ]


def _tests(row: Any) -> list[str]:
    if not hasattr(row, "p_adjusted"):
        return []
    significant = row.outcome != "not_significant"
    tests = [
        f"It {'passed' if significant else 'failed'} the permutation test "
        f"(adjusted p-value {row.p_adjusted:.3g})."
    ]
    if significant:
        tests.append(f"A random gene set gives {row.by_chance:.2f} candidates such a score.")
    return tests


def _verdict(row: Any, tables: Tables, events: Sequence[Event]) -> str:
    beaten = _rows(tables, "beaten", layer=row.layer, source=row.gene)
    leaders = some(dict.fromkeys(link.leader for link in beaten))
    lost = f"each of its links is better explained by {leaders}"
    if not leaders:
        lifted = some(_set_aside(row.layer, events).get("lifted", ()))
        lost = f"it is linked only to genes that left the layer below as regulators: {lifted}"
    return {
        "selected": "It was selected.",
        "no_triplet": "It was lost at the triplet tests: none of its triplets was kept.",
        "not_significant": "It was lost there.",
        "not_specific": "That is too many, so it was lost as not specific to these genes.",
        "no_link": "It was lost because none of its links to a single gene is significant.",
        "beaten": f"It was lost because {lost}.",
        "downstream": "It was lost because it is known to lie downstream of the genes it follows.",
        "outranked": "It was lost when the layer was cut to size.",
    }[row.outcome]


def _target(gene: str, tables: Tables, events: Sequence[Event]) -> list[str]:
    if gene not in _layer(0, events):
        return []
    found = some(edge.source for edge in _rows(tables, "edges", target=gene))
    regulators = f"Its regulators in layer 1: {found}." if found else "No regulator links to it."
    place = (
        "" if _rows(tables, "regulators", gene=gene) else ", in the bottom layer, and no candidate"
    )
    return [f"{gene} is a target{place}. {regulators}"]


def _pair(row: Any, target: str, tables: Tables, events: Sequence[Event]) -> str:
    pair, link = {"source": row.gene, "target": target}, f"{row.gene} and {target}"
    for edge in _rows(tables, "edges", **pair):
        return (
            f"{link} are linked: correlation {edge.correlation:.2f}, adjusted p-value "
            f"{edge.q_value:.3g}, and {counted(edge.triplets, 'kept triplet')} with both."
        )
    if row.selected and _rows(tables, "regulators", gene=target, layer=row.layer, selected=True):
        return f"{link} have no edge, as both were selected for layer {row.layer}."
    aside = _set_aside(row.layer, events)
    if (row.gene, target) in zip(aside.get("sources", ()), aside.get("targets", ()), strict=True):
        return f"{link} are significantly correlated, but {row.gene} is known to lie downstream."
    if row.selected and target in aside.get("lifted", ()):
        return f"{link} have no edge, as {target} left the layer below as a candidate regulator."
    for lost in _rows(tables, "beaten", **pair):
        return (
            f"{link} are significantly correlated ({lost.damped_correlation:.2f} after damping), "
            f"but {lost.leader} explains {target} better. Given that gene, the correlation is "
            f"{lost.partial:.2f}."
        )
    if not row.selected:
        account = _candidate(row, tables, events)
        return f"{link} have no edge, as {row.gene} was not selected. {account}"
    reason = (
        "their own correlation is not significant, with one sign, both before and after damping"
        if hasattr(row, "p_adjusted")
        else "no kept triplet holds both"
    )
    return f"{row.gene} is in layer {row.layer}, but has no edge to {target}: {reason}."


def _set_aside(layer: int, events: Sequence[Event]) -> Event:
    return next((e for e in events if e["event"] == "set_aside" and e["layer"] == layer), {})


def _layer(number: int, events: Sequence[Event]) -> list[str]:
    """The genes of a layer, as the step above it saw them."""
    steps = (event for event in events if event["event"] == "layer")
    return next((step["below"] for step in steps if step["layer"] == number + 1), [])


def _rows(tables: Tables, name: str, **wanted: object) -> list[Any]:
    table = tables.get(name, pd.DataFrame(columns=list(wanted)))
    return list(table[(table[list(wanted)] == list(wanted.values())).all(axis=1)].itertuples())
