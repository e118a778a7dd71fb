"""`grnflow explain`: why a gene or an edge is in a network, or where it was lost.

This part follows a gene through the stages that every run has. The engine adds its own tests.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from grnflow.core.network import holding
from grnflow.core.rivals import SEPARATOR
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import IdMatcher
from grnflow.outputs.stored import StoredResult, open_result

_ROLES = {
    "source": "may regulate, but is not among roles.targets",
    "target": "may be regulated, but is not among roles.sources",
    "both": "may regulate and be regulated",
    "none": "is in the matrix, but in neither roles.sources nor roles.targets",
}
_RULES = "perturbation", "prior", "time"
_SIGNS = {1: "positive", -1: "negative", 0: "non-monotone"}
_LISTED = 5


def explain_result(folder: Path, names: Sequence[str]) -> list[str]:
    """Sentences on one gene, or on the pair of two. A gene is named by its id or its symbol."""
    stored = open_result(folder)
    with stored.in_use():
        sentences = list(_Explainer(stored).explain(names))
    if changed := [name for name in stored.changed if name.endswith((".tsv", ".jsonl"))]:
        sentences.append(f"Warning: these files have changed since the run: {some(changed)}.")
    return sentences


class _Explainer:
    def __init__(self, stored: StoredResult) -> None:
        self.stored, self.tables = stored, stored.tables
        genes = self.tables["genes"]
        self.roles = dict(zip(genes["gene"], genes["role"], strict=True))
        self.symbols = {gene: gene for event in stored.audit for gene in event.get("genes", ())}
        for event in stored.audit:
            self.symbols |= event.get("symbols", {})
        self.symbols |= zip(genes["gene"], genes["symbol"], strict=True)

    def explain(self, names: Sequence[str]) -> Iterator[str]:
        genes = list(dict.fromkeys(map(self.resolve, names)))
        for gene in genes:
            yield from self.preparation(gene)
        if any(gene not in self.roles for gene in genes):
            return
        yield from self.gene(*genes) if len(genes) == 1 else self.pair(*genes)
        yield from self.by_engine(genes)
        yield from self.rivals(genes)
        yield from (event["message"] for event in self.stored.audit if event["event"] == "prior")

    def by_engine(self, genes: Sequence[str]) -> list[str]:
        """The engine's account, from tables and events that call genes by their symbols."""
        uses = Counter([*self.symbols.values(), *self.symbols])
        labels = {gene: name for gene, name in self.symbols.items() if uses[name] == 1}

        def relabelled(values: Any) -> Any:
            if isinstance(values, pd.Series) and values.isin([*self.symbols, ""]).all():
                return values.map(labels).fillna(values)
            if isinstance(values, list):
                return [
                    labels.get(item, item) if isinstance(item, str) else item for item in values
                ]
            return values

        tables, events = self.tables, self.stored.audit
        if labels:
            tables = {stem: table.apply(relabelled) for stem, table in tables.items()}
            events = [{key: relabelled(fact) for key, fact in event.items()} for event in events]
        return self.stored.recipe.engine.explain(relabelled(list(genes)), tables, events)

    def resolve(self, name: str) -> str:
        """The id that a name stands for, among the genes that were kept or else those dropped."""
        for genes in self.roles, self.symbols:
            found = IdMatcher(genes, self.symbols).candidates(name.strip())
            if len(found) > 1:
                raise UserError(f"{name} names several genes: {some(found, 20)}. Give one id.")
            if found:
                return found[0]
        known = {label.casefold(): label for pair in self.symbols.items() for label in pair}
        close = [known[label] for label in get_close_matches(name.casefold(), known)]
        remedy = f"Did you mean {' or '.join(close)}?" if close else "genes.tsv lists the genes."
        raise UserError(f"No gene of this run's matrix has the id or symbol {name}. {remedy}")

    def name(self, gene: str) -> str:
        return self.symbols[gene]

    def preparation(self, gene: str) -> Iterator[str]:
        name = gene if self.name(gene) == gene else f"{self.name(gene)} ({gene})"
        if gene in self.roles:
            yield f"{name} {_ROLES[self.roles[gene]]}."
        else:
            yield f"{name} was lost before inference, so it was never tested."
        for event in self.stored.audit:
            if event["level"] != "detail" and gene in event.get("genes", ()):
                yield f"The run noted of it, among others: {event['message']}"

    def gene(self, gene: str) -> Iterator[str]:
        edges = holding(self.tables["edges"], [gene])
        if len(edges):
            yield f"It is in the network, with {counted(len(edges), 'edge')}:"
            yield from (f"  {self.edge(edge)}" for edge in edges.head(_LISTED).itertuples())
            if len(edges) > _LISTED:
                yield f"  and {len(edges) - _LISTED:,} more in edges.tsv."
            return
        yield "It is not in the network."
        for place, pair in holding(self.tables["ranking"], [gene]).head(1).iterrows():
            yield f"Its best pair is {self.ranked(place, pair)}"

    def pair(self, first: str, second: str) -> Iterator[str]:
        edges = holding(self.tables["edges"], [first, second])
        if len(edges):
            yield from (f"In the network: {self.edge(edge)}" for edge in edges.itertuples())
            return
        yield "The network has no edge between them."
        ranked = holding(self.tables["ranking"], [first, second])
        for place, pair in ranked.iterrows():
            yield f"In the ranking: {self.ranked(place, pair)}"
        rows = self.stored.network.rows([first, second])
        if not self.stored.network.roles.allow(rows, rows[::-1]).any():
            if not self.stored.recipe.engine.layered:
                yield "Their roles let neither regulate the other, so the pair was never tested."
        elif ranked.empty:
            listed = counted(len(self.tables["ranking"]), "pair")
            yield f"It is not among the best {listed}, which ranking.tsv lists."

    def rivals(self, genes: Sequence[str]) -> Iterator[str]:
        """Of a pair; or of a gene as a selected regulator, and of its own best sources."""
        tables = [self.tables.get(stem) for stem in ("edges", "rejected", "leads")]
        found = pd.concat([table for table in tables if table is not None])
        if "rivals" not in found:
            return
        found = holding(found, genes) if len(genes) > 1 else found[found["target"] == genes[0]]
        found = found[found["rival_count"] > 0].drop_duplicates(["source", "target"])
        subjects = [
            (f"As a source of {self.name(pair.target)}, {self.name(pair.source)}", pair)
            for pair in found.head(_LISTED).itertuples()
        ]
        regulators = self.tables["regulators"]
        if len(genes) == 1 and "rivals" in regulators:
            own = regulators[(regulators["gene"] == genes[0]) & (regulators["rivals"] != "")]
            subjects += [
                (f"As a regulator, {self.name(genes[0])}", row) for row in own.itertuples()
            ]
        for subject, row in subjects:
            names = [self.symbols.get(gene, gene) for gene in row.rivals.split(SEPARATOR)]
            yield (
                f"{subject} has {counted(int(row.rival_count), 'rival')} that the data do not "
                f"show to fit worse, led by {', '.join(names[: 2 * _LISTED])}."
            )

    def edge(self, edge: pd.Series) -> str:
        arrow = "->" if edge.directed else "--"
        by_activity = not edge.sign and pd.notna(getattr(edge, "activity_correlation", None))
        sign = "sign unknown" if by_activity else _SIGNS[edge.sign]
        numbers = {"score": edge.score, "p": edge.p_value, "q": edge.q_value}
        facts = [
            sign + ("" if edge.directed else ", direction unknown"),
            *(
                [f"oriented by {rule}"]
                if (rule := getattr(edge, "oriented_by", "")) in _RULES
                else []
            ),
            *_prior_facts(edge._asdict()),
            *(f"{name} {value:.3g}" for name, value in numbers.items() if pd.notna(value)),
        ]
        return f"{self.name(edge.source)} {arrow} {self.name(edge.target)}: {', '.join(facts)}."

    def ranked(self, place: int, pair: pd.Series) -> str:
        """A pair's place in the ranking, and the best rival for its target."""
        ranking = self.tables["ranking"]
        source, target = self.name(pair.source), self.name(pair.target)
        facts = ", ".join([f"score {pair.score:.3g}", *_prior_facts(pair)])
        sentence = f"{source} -> {target}, at place {place + 1:,} with {facts}."
        rivals = ranking[(ranking["target"] == pair.target) & (ranking["score"] > pair.score)]
        if rivals.empty:
            return sentence
        best = rivals.iloc[0]
        return (
            f"{sentence} For {target}, it is beaten by {counted(len(rivals), 'candidate')}, "
            f"led by {self.name(best.source)} ({best.score:.3g})."
        )


def _prior_facts(pair: Any) -> list[str]:
    return [f"{'in' if pair['in_prior'] else 'not in'} the prior"] if "in_prior" in pair else []
