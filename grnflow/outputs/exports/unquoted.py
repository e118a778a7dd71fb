"""SIF and GMT: lines of any number of fields, split at tabs, with no quoting."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from grnflow.contracts.exporter import Exporter
from grnflow.core.cells import guard
from grnflow.outputs.exports.regulons import OfRegulons
from grnflow.result import Result

_DIRECTED = {1: "activates", -1: "represses", 0: "regulates"}
_MARKS = {1: "+", -1: "-", 0: "0"}
_UNDIRECTED = {1: "correlates", -1: "anticorrelates", 0: "associates"}


class Sif(Exporter):
    """Cytoscape's simple interaction format."""

    name = "sif"

    def write(self, result: Result, folder: Path) -> None:
        edges = result.edges[["source", "directed", "sign", "target"]].itertuples(index=False)
        lines = (
            (source, (_DIRECTED if directed else _UNDIRECTED)[sign], target)
            for source, directed, sign, target in edges
        )
        _write_lines(lines, folder / "network.sif")


class Gmt(OfRegulons):
    """Each regulator's activated and repressed targets as gene sets, for enrichment tools."""

    name = "gmt"

    def write(self, result: Result, folder: Path) -> None:
        rows = self.rows(result)
        sets = rows["target"].groupby([rows["source"], np.sign(rows["weight"])], sort=False)
        lines = (
            (f"{regulator}({_MARKS[sign]})", "regulon", *targets)
            for (regulator, sign), targets in sets
        )
        _write_lines(lines, folder / "regulons.gmt")


def _write_lines(lines: Iterable[Iterable[str]], path: Path) -> None:
    """Tabs and line breaks within a field become spaces."""
    field = cache(lambda text: guard(" ".join(text.split())))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(map(field, line)) + "\n" for line in lines)
