"""A finished benchmark, as tables and as lines to print."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from grnflow.errors import counted
from grnflow.jobs.bench.cells import Outcome
from grnflow.jobs.bench.grid import Grid
from grnflow.jobs.bench.summaries import (
    Row,
    count_edges,
    count_genes,
    describe,
    describe_score,
    mean_curves,
)

_HEADLINES = ("auroc", "average_precision", "f1")
_STATISTICS = ["n", "mean", "ci_low", "ci_high", "median", "q1", "q3"]


@dataclass(frozen=True)
class Results:
    grid: Grid
    outcomes: list[Outcome]

    @cached_property
    def groups(self) -> dict[tuple[int, int], list[Outcome]]:
        """The replicates that finished, by point and entry."""
        groups: dict[tuple[int, int], list[Outcome]] = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.cell.point, outcome.cell.entry] += [] if outcome.error else [outcome]
        return dict(groups)

    def label(self, entry: int) -> str:
        return self.grid.benchmark.entries[entry].label

    def summary(self, point: int, entry: int, score: str) -> Row:
        return describe_score(self.groups[point, entry], score)

    def shown(self, points: Iterable[int]) -> list[str]:
        """The scores to print and plot, of those that some cell of these points has."""
        groups = (self.groups[point, n] for point in points for n in self.grid.entries(point))
        present = {name for group in groups for outcome in group for name in outcome.scores}
        default = [prefix + name for prefix in ("", "regulators_") for name in _HEADLINES]
        wanted = self.grid.benchmark.show or [*default, "seconds"]
        return [name for name in wanted if name in present]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The result folder's tables, by stem."""
        benchmark = self.grid.benchmark
        tables = {
            "scores": self._scores(),
            "summary": self._by_group(self._summary_rows, ["score", *_STATISTICS]),
            "curves": self._by_group(_curve_rows, ["subject", "curve", "x", "y"]),
        }
        if "edges" in benchmark.count:
            tables["edge_counts"] = self._by_group(count_edges, ["source", "target"])
        if "genes" in benchmark.count:
            tables["gene_counts"] = self._by_group(count_genes, ["gene"])
        if benchmark.cid:
            tables["cid"] = self._by_group(_cid_rows, ["value"]).drop(columns="engine")
        return tables

    def overview(self) -> list[str]:
        """For each point, a table of the engines' means, with their 95% intervals."""
        lines = []
        for place, point in enumerate(self.grid.points):
            planned, shown = self.grid.benchmark.replicates_of(point.dataset), self.shown([place])
            rows = {}
            for entry in self.grid.entries(place):
                failed = planned - len(self.groups[place, entry])
                row = {name: _brief(self.summary(place, entry, name)) for name in shown}
                rows[self.label(entry)] = row | {"": f"{failed} FAILED" if failed else ""}
            table = pd.DataFrame.from_dict(rows, orient="index").to_string()
            lines += [f"{point.label}, {counted(planned, 'replicate')}", table, ""]
        return lines

    def failures(self) -> list[str]:
        """A line for each distinct failure."""
        failures = Counter(
            (self.grid.points[o.cell.point].label, self.label(o.cell.entry), o.error)
            for o in self.outcomes
            if o.error
        )
        return [
            f"{engine} failed on {counted(count, 'replicate')} of {point}: {error}"
            for (point, engine, error), count in failures.items()
        ]

    @cached_property
    def _score_names(self) -> list[str]:
        return list(dict.fromkeys(["seconds", *(n for o in self.outcomes for n in o.scores)]))

    @cached_property
    def _key_columns(self) -> list[str]:
        swept = dict.fromkeys(key for point in self.grid.points for key in point.values)
        return ["dataset", *swept, "engine"]

    def _keys(self, point: int, entry: int) -> Row:
        dataset, values = self.grid.points[point]
        return {**values, "dataset": dataset.name, "engine": self.label(entry)}

    def _scores(self) -> pd.DataFrame:
        rows = [
            self._keys(outcome.cell.point, outcome.cell.entry)
            | {
                "replicate": outcome.cell.replicate,
                "seed": self.grid.seed(outcome.cell.replicate),
                "status": "failed" if outcome.error else "ok",
                "error": outcome.error,
            }
            | outcome.scores
            for outcome in self.outcomes
        ]
        columns = [*self._key_columns, "replicate", "seed", "status", *self._score_names, "error"]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(self._score_names, float))

    def _summary_rows(self, outcomes: Sequence[Outcome]) -> Iterator[Row]:
        """A group whose cells all failed keeps its `seconds` row, with n = 0."""
        for name in self._score_names:
            row = describe_score(outcomes, name)
            if row["n"] or name == "seconds":
                yield {"score": name, **row}

    def _by_group(
        self, rows_of: Callable[[Sequence[Outcome]], Iterable[Row]], columns: list[str]
    ) -> pd.DataFrame:
        rows = [
            self._keys(*key) | row for key, group in self.groups.items() for row in rows_of(group)
        ]
        names = dict.fromkeys([*self._key_columns, *columns, *(rows[0] if rows else ())])
        return pd.DataFrame(rows, columns=list(names))


def _curve_rows(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    for (subject, curve), points in mean_curves(outcomes).items():
        for x, y in zip(*points, strict=True):
            yield {"subject": subject, "curve": curve, "x": x, "y": y}


def _cid_rows(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    for label in outcomes[0].cid if outcomes else ():
        yield {"value": label, **describe(outcome.cid[label] for outcome in outcomes)}


def _brief(summary: Row) -> str:
    if not summary["n"]:
        return "-"
    mean, low, high = (
        np.format_float_positional(summary[name], 3, fractional=False, trim="-")
        for name in ("mean", "ci_low", "ci_high")
    )
    return mean if np.isnan(summary["ci_low"]) else f"{mean} [{low}, {high}]"
