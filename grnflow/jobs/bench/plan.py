"""Before any computing: try every data set once, and group the cells into tasks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from grnflow import pipeline
from grnflow.core.audit import Audit, Event
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError
from grnflow.evaluate import check_truth
from grnflow.jobs.bench.cells import rows_of
from grnflow.jobs.bench.grid import Cell, Grid
from grnflow.recipe.benchmark import Benchmark
from grnflow.recipe.yaml import Parsed

_TASK_SECONDS = 0.5
_CELL_OVERHEAD_SECONDS = 0.02


class Plan(NamedTuple):
    grid: Grid
    batches: list[list[Cell]]


def make_plan(benchmark: Benchmark, source: Parsed, audit: Audit) -> Plan:
    """Refuse, all together, the faults that the first replicate of each point reveals."""
    checker = _Checker(benchmark, source, audit)
    matrices: dict[str, Dataset] = {}
    for dataset in benchmark.datasets:
        if dataset.inputs.expression:
            entry = next(entry for entry in benchmark.engines if entry.runs_on(dataset))
            with checker.trying(dataset.name):
                recipe = entry.recipe(dataset.points()[0].dataset)
                recipe = recipe.model_copy(update={"compute": benchmark.compute})
                matrices[dataset.name] = pipeline.acquire(recipe, checker.log(dataset.name))
    points = [point for dataset in benchmark.datasets for point in dataset.points()]
    grid = Grid(benchmark, points, matrices)
    seconds: dict[tuple[int, int], float] = {}
    for place, point in enumerate(points):
        if point.dataset.inputs.simulate or point.dataset.name in matrices:
            # Any other error belongs to a plugin, and will show in the cells that it fails.
            with suppress(Exception), checker.trying(point.dataset.name):
                seconds |= _rehearse(grid, place, checker)
    if checker.faults:
        raise UserError("\n".join(checker.faults))
    return Plan(grid, list(_batches(grid, seconds)))


def _rehearse(grid: Grid, point: int, checker: "_Checker") -> dict[tuple[int, int], float]:
    """Prepare a point for each of its engines, and give the seconds that each expects to take."""
    replicate, seconds = grid.replicate(point, 1), {}
    for entry in grid.entries(point):
        cell = Cell(point, 1, entry)
        recipe = grid.recipe(cell, replicate)
        subject = grid.points[point].dataset.name
        if any(other.prepare for other in grid.benchmark.engines):
            subject += f" for {grid.benchmark.entries[entry].label}"
        study = pipeline.make_study(grid.dataset(cell, replicate), recipe, checker.log(subject))
        check_truth(study.roles, study.truth, recipe.evaluate)
        for value in grid.benchmark.cid:
            rows_of(value, study)
        if cost := recipe.engine.cost(study.expression, study.roles, recipe.significance):
            seconds[point, entry] = cost.seconds
    return seconds


def _batches(grid: Grid, seconds: dict[tuple[int, int], float]) -> Iterator[list[Cell]]:
    """Runs of cells that are worth a task. A cell of unknown cost is a task of its own."""
    batch, load = [], 0.0
    for place, point in enumerate(grid.points):
        for replicate in range(1, grid.benchmark.replicates_of(point.dataset) + 1):
            for entry in grid.entries(place):
                batch.append(Cell(place, replicate, entry))
                load += seconds.get((place, entry), _TASK_SECONDS) + _CELL_OVERHEAD_SECONDS
                if load >= _TASK_SECONDS:
                    yield batch
                    batch, load = [], 0.0
    if batch:
        yield batch


class _Checker:
    """Gathers each data set's faults under its place in the file, and says each event once."""

    def __init__(self, benchmark: Benchmark, source: Parsed, audit: Audit) -> None:
        self.faults: dict[str, None] = {}
        self._names = [dataset.name for dataset in benchmark.datasets]
        self._source, self._audit = source, audit
        self._said: set[str] = set()

    def log(self, subject: str) -> Audit:
        return Audit(lambda event: self._pass_on(subject, event))

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            place = self._source.place(("datasets", self._names.index(name), *error.key.split(".")))
            for line in str(error).splitlines():
                self.faults[f"{place} {name}: {line}"] = None

    def _pass_on(self, subject: str, event: Event) -> None:
        message = f"{subject}: {event.get('message')}"
        if event["level"] != "detail" and message not in self._said:
            self._said.add(message)
            log = self._audit.warn if event["level"] == "warning" else self._audit.record
            log(event["event"], message)
