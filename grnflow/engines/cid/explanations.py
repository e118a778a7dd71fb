"""What `grnflow explain` says of a gene or a pair, from a stored result's tables and audit log."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from grnflow.contracts.engine import Tables
from grnflow.core.audit import Event
from grnflow.core.network import holding
from grnflow.engines.cid.trail import describe
from grnflow.engines.cid.verdicts import AMBIGUOUS, DIRECT, EXPLAINED, NOT_SIGNIFICANT
from grnflow.engines.common.stored_scores import UNLISTED, is_allowed, reaches, with_role
from grnflow.errors import counted, some

_LISTED = 5


def on_paths(genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> Iterator[str]:
    """The steps that hold all of the genes and, for one gene, why its own path stopped."""
    steps = holding(tables["paths"], genes)
    for step in steps.head(_LISTED).to_dict("records"):
        yield describe(step, _event(events, "paths")["threshold"])
    if len(steps) > _LISTED:
        yield f"paths.tsv holds {counted(len(steps) - _LISTED, 'more step')}."
    for event in events if len(genes) == 1 else ():
        if event["event"] == "path_stop" and genes[0] in event["genes"]:
            yield f"The path from {genes[0]} stopped because {event['reason']}."


def published_losses(
    genes: Sequence[str], tables: Tables, events: Sequence[Event], layers: float
) -> Iterator[str]:
    """On each path that tested the pair, or the gene as a candidate, the steps that it lost."""
    sources = with_role("source", tables)
    candidates = [gene for gene in genes if gene in with_role("target", tables)]
    stops = {
        start: event["reason"]
        for event in events
        if event["event"] == "path_stop"
        for start in event["genes"]
    }
    by_start = dict(list(tables["paths"].groupby("start")))
    told = 0
    for start, stop in stops.items():
        steps = by_start[start].to_dict("records") if start in by_start else []
        joined = {start: 0} | {step["added"]: step["step"] for step in steps}
        too_far = {step["added"] for step in steps if step["layer"] >= layers}
        for far in candidates:
            near = next((gene for gene in genes if gene != far), start)
            if near not in sources or near in too_far or near not in joined:
                continue
            if joined[near] < joined.get(far, len(steps) + 1):
                offered = steps[joined[near] : joined.get(far)]
                subject = f"{near} with {far}" if len(genes) > 1 else far
                losses = list(_losses(genes, far, start, offered, stop, tables.get("screen")))
                told += bool(losses)
                if losses and told <= _LISTED:
                    yield f"On the path from {start}, {subject} {'; it '.join(losses)}."
    if told > _LISTED:
        yield f"It also lost on {counted(told - _LISTED, 'more path')}."
    if not told and holding(tables["paths"], genes).empty and candidates:
        yield "No path tested it: a test needs a source on the path, and a target off it."


def _losses(
    genes: Sequence[str],
    far: str,
    start: str,
    offered: list[Any],
    stop: str,
    screen: pd.DataFrame | None,
) -> Iterator[str]:
    if screen is not None and not ((screen["source"] == start) & (screen["target"] == far)).any():
        yield f"was lost at step 1, to the screen: the CID of {start} with {far} is not significant"
        return
    for step in offered:
        if step["added"] == far and set(genes) <= {step["source"], step["target"]}:
            return
        second = step["runner_up_target"] == far and (
            len(genes) == 1 or step["runner_up_source"] in genes
        )
        place = f"came second (score {step['runner_up_score']:.3g})" if second else "lost"
        yield (
            f"{place} at step {step['step']}, to {step['source']} with {step['target']} "
            f"(score {step['score']:.3g}, p = {step['p_value']:.2g})"
        )
        if step["added"] == far:
            yield f"was not tested again, since {far} was then on the path"
            return
    yield f"was still a candidate when the path stopped, because {stop}"


def calibrated_tests(
    genes: Sequence[str], tables: Tables, events: Sequence[Event]
) -> Iterator[str]:
    """The tests that the genes' links passed or failed; for a pair never tried, what beat it."""
    admission, tried = _event(events, "admission"), holding(tables["links"], genes)
    for link in tried.head(_LISTED).itertuples():
        yield _verdict(link, tables, admission["alpha"])
    if len(tried) > _LISTED:
        yield f"links.tsv holds {counted(len(tried) - _LISTED, 'more link')}."
    if len(genes) > 1 and tried.empty:
        yield from _untried(genes, tables, admission)


def _verdict(link: Any, tables: Tables, alpha: float) -> str:
    pair = f"{link.source} with {link.target}"
    marginal = f"admission (p = {link.p_value:.2g}, q = {link.q_value:.2g}, threshold {alpha:g})"
    if link.outcome not in (DIRECT, AMBIGUOUS, EXPLAINED):
        return f"{pair}, the best on offer for {link.target}, was lost at {marginal}."
    passed = f"{pair} passed {marginal}"
    others = some(gene for gene in _regulators(link.target, tables) if gene != link.source)
    if link.outcome == EXPLAINED:
        p_value = link.p_direct if link.turn == 1 or link.p_added <= alpha else link.p_added
        return (
            f"{passed}, but was lost at the directness test of turn {link.turn}: it adds too "
            f"little to {others or 'the other sources'} (p = {p_value:.2g}, before the correction "
            "across targets)."
        )
    verdict = f"{passed} and the directness test (p = {link.p_direct:.2g})."
    if link.outcome == AMBIGUOUS:
        verdict = (
            f"{passed}, but not the directness test (p = {link.p_direct:.2g}): another source "
            "would explain it as well. It is kept as the best account of the relation."
        )
    if holding(tables["edges"], [link.source, link.target]).empty:
        verdict += " No path reached it within engine.layers, so it is not an edge."
    return verdict


def _untried(genes: Sequence[str], tables: Tables, admission: Event) -> Iterator[str]:
    least = admission["least_score"]
    is_strong = reaches(genes, least, tables)
    for source, target in genes, genes[::-1]:
        if not is_allowed(source, target, tables):
            continue
        links = holding(tables["links"], [target])
        ends = some(_partners(target, links[links["outcome"] != NOT_SIGNIFICANT], tables))
        lost = f"{source} with {target} was lost at admission"
        beaten = f"as a regulator of {target}, {source} was beaten by {ends}"
        if source not in admission.get("reached", [source]):
            yield f"{source} was never tested as a source: no start gene is related to it."
        elif is_strong is False:
            yield f"{lost}: its score is below the {least:.3g} that significance needs."
            return
        elif not ends:
            yield f"{lost}, as was the best source of {target}."
        elif is_strong:
            yield f"Its score is high enough, but {beaten}, and never stood out among those left."
        else:
            yield f"Either {lost}, which needs a score of {least:.3g}, or {beaten}. {UNLISTED}"


def _regulators(target: str, tables: Tables) -> list[str]:
    links = holding(tables["links"], [target])
    links = links[links["outcome"].isin([DIRECT, AMBIGUOUS])]
    return _partners(target, links, tables)


def _partners(target: str, links: pd.DataFrame, tables: Tables) -> list[str]:
    """The sources at the other end of a target's links."""
    ends = links["source"].where(links["target"] == target, links["target"])
    return list(ends[ends.isin(with_role("source", tables))])


def _event(events: Sequence[Event], name: str) -> Event:
    return next(event for event in events if event["event"] == name)
