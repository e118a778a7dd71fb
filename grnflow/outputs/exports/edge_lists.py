"""Formats of one edge a line: one writer, and a file name and column names for each."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

import pandas as pd

from grnflow.contracts.exporter import Exporter
from grnflow.outputs.exports.regulons import OfRegulons
from grnflow.outputs.tables import write_table
from grnflow.result import Result


class EdgeList(Exporter):
    """Three columns of `rows`, under the names that another tool expects."""

    file: ClassVar[str]
    columns: ClassVar[dict[str, str]]
    separator: ClassVar[str] = ","

    @abstractmethod
    def rows(self, result: Result) -> pd.DataFrame:
        """Pairs of genes, none of them twice."""

    def write(self, result: Result, folder: Path) -> None:
        table = self.rows(result)[list(self.columns)].rename(columns=self.columns)
        write_table(table, folder / self.file, self.separator)


class WholeRanking(EdgeList):
    """For tools that make their own cut."""

    def rows(self, result: Result) -> pd.DataFrame:
        """Scores serve as weights there, so they are raised until none is negative."""
        scores = result.ranking["score"]
        return result.ranking.assign(score=scores - scores.to_numpy().min(initial=0))


class Pyscenic(WholeRanking):
    """The whole ranking, as adjacencies for `pyscenic ctx`."""

    name = "pyscenic"
    file = "adjacencies.csv"
    columns: ClassVar = {"source": "TF", "target": "target", "score": "importance"}


class Decoupler(OfRegulons, EdgeList):
    """Signed regulons for decoupler's activity scores."""

    name = "decoupler"
    file = "decoupler.csv"
    columns: ClassVar = {"source": "source", "target": "target", "weight": "weight"}

    def rows(self, result: Result) -> pd.DataFrame:
        """A non-monotone edge says nothing about activity, so it is left out."""
        regulons = super().rows(result)
        return regulons[regulons["weight"] != 0]


class Beeline(WholeRanking):
    """The whole ranking, for BEELINE's evaluation."""

    name = "beeline"
    file = "rankedEdges.csv"
    columns: ClassVar = {"source": "Gene1", "target": "Gene2", "score": "EdgeWeight"}
    separator = "\t"
