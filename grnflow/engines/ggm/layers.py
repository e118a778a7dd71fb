"""The loop that both procedures share: keep a layer, make it the new bottom, and repeat."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from grnflow.core.network import Network, edge_table
from grnflow.core.ranking import Ranking
from grnflow.engines.common.job import Job
from grnflow.engines.ggm.constants import MOST_GENES_BELOW
from grnflow.engines.ggm.sizes import resolve_size
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices, Labels, Mask

R = TypeVar("R")


@dataclass(frozen=True)
class Step:
    """One layer to find. Genes are rows of the matrix."""

    number: int
    below: Indices
    pool: Indices
    size: int | None
    """The most regulators to keep, or None if the data are to decide."""
    job: Job

    @property
    def pool_ids(self) -> Labels:
        return self.job.expression.genes[self.pool]

    @property
    def below_ids(self) -> Labels:
        return self.job.expression.genes[self.below]

    def rng(self, purpose: str) -> np.random.Generator:
        return self.job.context.rng(purpose, self.number)

    def record(self, event: str, message: str = "", **facts: Any) -> None:
        self.job.context.audit.record(event, message, layer=self.number, **facts)

    def map(
        self, label: str, function: Callable[..., R], tasks: Sequence[Any], *shared: Any
    ) -> Iterator[R]:
        return self.job.context.map(f"Layer {self.number}: {label}", function, tasks, *shared)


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
    tables: dict[str, pd.DataFrame]

    @property
    def selected(self) -> Indices:
        return self.candidates.index[self.candidates["outcome"] == "selected"].to_numpy()


def stack_layers(
    job: Job, pool: Indices, procedure: Callable[[Step], Layer], sizes: Sequence[int | str]
) -> Network:
    """Build a layer for each of `sizes`, or until there is none to find."""
    below = job.roles.targets
    built: list[tuple[Step, Layer]] = []
    stop = f"The recipe asks for {counted(len(sizes), 'layer')}."
    for number, size in enumerate(sizes, start=1):
        if not len(pool):
            stop = f"No candidate is left for layer {number}."
            break
        if len(below) > MOST_GENES_BELOW:
            stop = f"Layer {number - 1} is too large to build on. Set a smaller engine.layer_size."
            break
        step = Step(number, below, pool, resolve_size(size, len(pool)), job)
        built.append((step, layer := procedure(step)))
        _record(step, layer)
        below = np.sort(pool[layer.selected])
        pool = np.setdiff1d(pool, np.append(below, job.roles.targets))
        if not len(below):
            stop = f"Layer {number} is empty. {layer.loss}"
            break
    found, audit = sum(len(layer.selected) > 0 for _, layer in built), job.context.audit
    (audit.note if 0 < found < len(sizes) else audit.record)("layers_stopped", stop, layers=found)
    return _assemble(built, stop)


def _record(step: Step, layer: Layer) -> None:
    ranked = layer.candidates.assign(gene=step.pool_ids[layer.candidates.index])
    passed_over = ranked.loc[ranked["outcome"] != "selected", ["gene", "score", "outcome"]]
    step.record(
        "layer",
        f"Layer {step.number}: {len(layer.selected):,} of {counted(len(ranked), 'candidate')} "
        f"selected above {counted(len(step.below), 'gene')}.",
        genes=step.pool_ids[layer.selected].tolist(),
        below=step.below_ids.tolist(),
        outcomes=ranked["outcome"].value_counts().to_dict(),
        runner_up=next(iter(passed_over.head(1).to_dict("records")), None),
    )


def _assemble(built: Sequence[tuple[Step, Layer]], stop: str) -> Network:
    """The ranking holds each layer's pool against the genes below it."""
    first, targets = built[0][0], np.unique(np.concatenate([step.below for step, _ in built]))
    scores = first.job.context.score_matrix(len(first.pool), len(targets))
    scores[:] = np.nan
    layers, parts = dict.fromkeys(first.below_ids, 0), defaultdict(list)
    for step, layer in built:
        rows, columns = np.searchsorted(first.pool, step.pool), np.searchsorted(targets, step.below)
        scores[np.ix_(rows, columns)] = np.fmax(scores[np.ix_(rows, columns)], layer.scores)
        layers |= dict.fromkeys(step.pool_ids[layer.selected], step.number)
        own = {"edges": _edges(step, layer), "regulators": _regulators(step, layer)}
        for name, table in (own | layer.tables).items():
            parts[name].append(table)
    tables = {
        name: pd.concat([part for part in each if len(part)] or each[:1], ignore_index=True)
        for name, each in parts.items()
    }
    edges, regulators = tables.pop("edges"), tables.pop("regulators")
    ranking = Ranking(first.pool, targets, scores)
    return Network(edges, ranking, regulators, layers if len(edges) else {}, tables, stop)


def _edges(step: Step, layer: Layer) -> pd.DataFrame:
    ranks, x = np.nonzero(layer.linked[layer.selected])
    z = layer.selected[ranks]
    ends = {"source": step.pool_ids[z], "target": step.below_ids[x], "score": layer.scores[z, x]}
    edges = edge_table(layer=step.number, **ends, **layer.describe(z, x))
    return edges.sort_values(["score", "p_value"], ascending=[False, True], kind="stable")


def _regulators(step: Step, layer: Layer) -> pd.DataFrame:
    table = layer.candidates.astype({"score": float})
    common = {"gene": step.pool_ids[table.index], "layer": step.number}
    common |= {"rank": np.arange(1, len(table) + 1), "score": table.pop("score")}
    return pd.DataFrame(common | {"selected": table["outcome"] == "selected", **table})
