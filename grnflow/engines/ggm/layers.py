"""The loop that both procedures share: keep a layer, make it the new bottom, and repeat."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from grnflow.core.network import Network, edge_table
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.engines.ggm.sizes import resolve_size
from grnflow.errors import counted
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, Indices, Labels, Mask

R = TypeVar("R")

MOST_GENES_BELOW = 5000


@dataclass(frozen=True)
class Step:
    """One layer to find. Genes are rows of the matrix."""

    number: int
    below: Indices
    pool: Indices
    size: int | None
    """The most regulators to keep, or None if the data are to decide."""
    genes: Labels
    context: Context

    def map(
        self, label: str, function: Callable[..., R], tasks: Sequence[Any], *shared: Any
    ) -> Iterator[R]:
        return self.context.map(f"Layer {self.number}: {label}", function, tasks, *shared)


@dataclass(frozen=True)
class Layer:
    """What a procedure makes of a step. Matrices are the pool x the genes below."""

    candidates: pd.DataFrame
    """Best first, indexed by place in the pool: `score`, `outcome`, then the procedure's own."""
    scores: Floats
    """How strongly each candidate bears on each gene below."""
    linked: Mask
    """Where a candidate has an edge, if it is selected."""
    describe: Callable[[Indices, Indices], dict[str, object]]
    """The other columns of the edges at these places."""
    loss: str
    """If no candidate is selected: at which test they were lost, and what to try."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def selected(self) -> Indices:
        return self.candidates.index[self.candidates["outcome"] == "selected"].to_numpy()


def stack_layers(
    procedure: Callable[[Step], Layer],
    sizes: Sequence[int | str],
    genes: Labels,
    roles: Roles,
    context: Context,
) -> Network:
    """Build a layer for each of `sizes`, or until there is none to find."""
    below, pool = roles.targets, np.setdiff1d(roles.sources, roles.targets)
    built: list[tuple[Step, Layer]] = []
    stop = f"The recipe asks for {counted(len(sizes), 'layer')}."
    for number, size in enumerate(sizes, start=1):
        if obstacle := _obstacle(number, below, pool):
            stop = obstacle
            break
        step = Step(number, below, pool, resolve_size(size, len(pool)), genes, context)
        layer = procedure(step)
        built.append((step, layer))
        _record(step, layer)
        below = np.sort(pool[layer.selected])
        pool = np.setdiff1d(pool, below)
        if not len(below):
            stop = f"Layer {number} is empty. {layer.loss}"
            break
    found = sum(len(layer.selected) > 0 for _, layer in built)
    tell = context.audit.note if 0 < found < len(sizes) else context.audit.record
    tell("layers_stopped", stop, layers=found)
    return _assemble(built, stop)


def _obstacle(number: int, below: Indices, pool: Indices) -> str:
    if not len(pool):
        return f"No candidate is left for layer {number}."
    if len(below) > MOST_GENES_BELOW:
        return (
            f"Layer {number - 1} has more than {MOST_GENES_BELOW:,} regulators, too many to build "
            "on. Set a smaller engine.layer_size."
        )
    return ""


def _record(step: Step, layer: Layer) -> None:
    ranked = layer.candidates.assign(gene=step.genes[step.pool[layer.candidates.index]])
    passed_over = ranked.loc[ranked["outcome"] != "selected", ["gene", "score", "outcome"]]
    step.context.audit.record(
        "layer",
        f"Layer {step.number}: {len(layer.selected):,} of {counted(len(ranked), 'candidate')} "
        f"selected above {counted(len(step.below), 'gene')}.",
        layer=step.number,
        genes=ranked.loc[layer.selected, "gene"].tolist(),
        below=step.genes[step.below].tolist(),
        outcomes=ranked["outcome"].value_counts().to_dict(),
        runner_up=next(iter(passed_over.head(1).to_dict("records")), None),
    )


def _assemble(built: Sequence[tuple[Step, Layer]], stop: str) -> Network:
    first = built[0][0]
    edges = _stacked([_edges(step, layer) for step, layer in built])
    layers = dict.fromkeys(first.genes[first.below], 0) if len(edges) else {}
    for step, layer in built:
        layers |= dict.fromkeys(step.genes[step.pool[layer.selected]], step.number)
    names = dict.fromkeys(name for _, layer in built for name in layer.tables)
    return Network(
        edges,
        _ranking(built),
        _stacked([_regulators(step, layer) for step, layer in built]),
        layers,
        {
            name: _stacked([layer.tables[name] for _, layer in built if name in layer.tables])
            for name in names
        },
        empty_reason="" if len(edges) else stop,
    )


def _edges(step: Step, layer: Layer) -> pd.DataFrame:
    ranks, below = np.nonzero(layer.linked[layer.selected])
    places = layer.selected[ranks]
    edges = edge_table(
        source=step.genes[step.pool[places]],
        target=step.genes[step.below[below]],
        score=layer.scores[places, below],
        layer=step.number,
        **layer.describe(places, below),
    )
    return edges.sort_values(["score", "p_value"], ascending=[False, True], kind="stable")


def _regulators(step: Step, layer: Layer) -> pd.DataFrame:
    candidates = layer.candidates
    return pd.DataFrame(
        {
            "gene": step.genes[step.pool[candidates.index]],
            "layer": step.number,
            "rank": np.arange(1, len(candidates) + 1),
            "score": candidates["score"].astype(float),
            "selected": candidates["outcome"] == "selected",
            **candidates.drop(columns="score"),
        }
    )


def _ranking(built: Sequence[tuple[Step, Layer]]) -> Ranking:
    """Each layer's pool against the genes below it."""
    first = built[0][0]
    targets = np.unique(np.concatenate([step.below for step, _ in built]))
    scores = first.context.score_matrix(len(first.pool), len(targets))
    scores[:] = np.nan
    for step, layer in built:
        rows, columns = np.searchsorted(first.pool, step.pool), np.searchsorted(targets, step.below)
        scores[np.ix_(rows, columns)] = layer.scores
    return Ranking(first.pool, targets, scores)


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
