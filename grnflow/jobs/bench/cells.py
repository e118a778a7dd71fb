"""Running cells, on any worker."""

import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numba.core.event import install_recorder

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.study import Study
from grnflow.errors import GrnflowError, UserError, some
from grnflow.jobs.bench.grid import Cell, Grid, Replicate
from grnflow.jobs.bench.scoring import curves_on_grids, flat_scores
from grnflow.jobs.bench.tools import tool_result
from grnflow.measures.values import cid, pcid
from grnflow.recipe.benchmark import CidValue, Tool
from grnflow.recipe.model import Recipe
from grnflow.result import Result
from grnflow.runtime.context import Context
from grnflow.runtime.tasks import TaskRunner
from grnflow.stats.arrays import Floats, Indices

_REPEAT_BELOW_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    """What is kept of a cell: its scores, or why it failed."""

    cell: Cell
    scores: dict[str, float | None] = field(default_factory=dict)
    curves: dict[tuple[str, str], Floats] = field(default_factory=dict)
    """By subject and curve, such as `("edges", "roc")`."""
    edges: list[tuple[str, str, bool]] = field(default_factory=list)
    """Source, target and whether directed, if they are to be counted."""
    true_edges: list[tuple[str, str]] = field(default_factory=list)
    cid: dict[str, float] = field(default_factory=dict)
    error: str = ""


def run_cells(cells: Sequence[Cell], grid: Grid) -> list[Outcome]:
    """A cell that fails stops no other."""
    replicate_of = lru_cache(maxsize=1)(grid.replicate)
    outcomes = []
    for cell in cells:
        try:
            outcomes.append(_run(cell, grid, replicate_of(cell.point, cell.replicate)))
        except Exception as error:
            outcomes.append(Outcome(cell, error=_describe(error)))
    return outcomes


def rows_of(value: CidValue, study: Study) -> Indices:
    """The rows of y, x and the given genes."""
    genes = np.array([value.y, value.x, *(value.given or ())])
    rows = study.expression.rows(genes)
    if (rows < 0).any():
        raise UserError(
            f"cid: {value.label} needs {some(genes[rows < 0])}, which the matrix lacks."
        )
    return rows


def _run(cell: Cell, grid: Grid, replicate: Replicate) -> Outcome:
    recipe, benchmark = grid.recipe(cell, replicate), grid.benchmark
    if isinstance(tool := benchmark.entries[cell.entry], Tool):
        study = pipeline.make_study(grid.dataset(cell, replicate), recipe, Audit())
        result = tool_result(tool, grid.data_name(cell.point, cell.replicate), recipe, study)
        seconds = None
    else:
        study = pipeline.prepare(recipe, grid.dataset(cell, replicate), Audit())
        result, seconds = _analyse_warm(recipe, study)
    edges, true_edges = [], []
    if benchmark.count:
        edges = list(zip(*(result.edges[n] for n in ("source", "target", "directed")), strict=True))
        if study.truth.edges is not None:
            true_edges = list(map(tuple, study.expression.genes[study.truth.edges]))
    is_first = cell.entry == grid.entries(cell.point)[0]
    return Outcome(
        cell,
        scores={"seconds": seconds, **flat_scores(result)},
        curves=curves_on_grids(result.evaluation),
        edges=edges,
        true_edges=true_edges,
        cid={value.label: _cid(value, study) for value in benchmark.cid if is_first},
    )


def _analyse_warm(recipe: Recipe, study: Study) -> tuple[Result, float]:
    """A result and its engine's seconds on one worker.

    A run that imported or compiled anything is repeated, unless it was too long for that to show.
    """

    def analyse() -> tuple[Result, float]:
        runner = TaskRunner(1, recipe.compute.memory_bytes // recipe.compute.worker_count)
        result = pipeline.analyse(recipe, study, Context(recipe.seed, Audit(), runner))
        (seconds,) = (e["seconds"] for e in result.audit if e.get("stage") == "infer")
        return result, seconds

    modules = len(sys.modules)
    with install_recorder("numba:compiler_lock") as compilations:
        result, seconds = analyse()
    was_cold = len(sys.modules) > modules or compilations.buffer
    return analyse() if was_cold and seconds < _REPEAT_BELOW_SECONDS else (result, seconds)


def _cid(value: CidValue, study: Study) -> float:
    y, x, *given = study.expression.matrix[rows_of(value, study)]
    return pcid(y, x, given) if given else cid(y, x)


def _describe(error: Exception) -> str:
    """One line. A bug also gets the place where it was raised."""
    text = str(error)
    if not isinstance(error, GrnflowError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{type(error).__name__}: {error} (in {frame.name}, line {frame.lineno})"
    return " ".join(text.split())
