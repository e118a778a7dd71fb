"""The cells of a benchmark, and the data that each one sees."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.seeds import seeded
from grnflow.jobs.bench.draw import draw_prior, draw_roles, draw_samples
from grnflow.recipe.benchmark import Benchmark, EngineEntry
from grnflow.recipe.datasets import Point
from grnflow.recipe.model import Recipe


class Cell(NamedTuple):
    """One engine on one replicate of one point. Replicates count from 1; the others are places."""

    point: int
    replicate: int
    entry: int


class Replicate(NamedTuple):
    """What all engines share: the data, and the recipe sections that were drawn for them."""

    dataset: Dataset
    sections: dict[str, object]


@dataclass(frozen=True)
class Grid:
    """All that a worker needs to run any cell."""

    benchmark: Benchmark
    points: list[Point]
    matrices: Mapping[str, Dataset]
    """The data sets that come from files, by name, each read once."""

    def entries(self, point: int) -> list[int]:
        dataset = self.points[point].dataset
        return [n for n, entry in enumerate(self.benchmark.entries) if entry.runs_on(dataset)]

    def seed(self, replicate: int) -> int:
        """The same at every point, so that a sweep changes only what it names."""
        return int(seeded(self.benchmark.seed, "replicate", replicate).integers(2**31))

    def replicate(self, point: int, number: int) -> Replicate:
        settings, seed = self.points[point].dataset, self.seed(number)
        recipe = self.benchmark.engines[self.entries(point)[0]].recipe(settings)
        shared = {"seed": seed, "prepare": settings.prepare, "compute": self.benchmark.compute}
        recipe = recipe.model_copy(update=shared)
        dataset = self.matrices.get(settings.name) or pipeline.acquire(recipe, Audit())
        if settings.draw.samples:
            dataset = draw_samples(dataset, settings.draw.samples, seeded(seed, "samples"))
        sections: dict[str, object] = {"seed": seed}
        draws_roles = settings.draw.sources or settings.draw.targets
        if draws_roles or settings.draw.prior:
            study = pipeline.make_study(dataset, recipe.model_copy(update={"prior": None}), Audit())
        if draws_roles:
            sections |= draw_roles(study, settings, seeded(seed, "roles"))
        if settings.draw.prior:
            dataset = replace(
                dataset, prior=draw_prior(study, settings.draw, seeded(seed, "prior"))
            )
        return Replicate(dataset, sections)

    def data_name(self, point: int, replicate: int) -> str:
        """Such as `simulated-2-3`: the data set, the point of its sweep, and the replicate."""
        stems = [re.sub(r"\W+", "_", other.dataset.name).casefold() for other in self.points]
        return f"{stems[point][:100]}-{stems[: point + 1].count(stems[point])}-{replicate}"

    def _engine(self, cell: Cell) -> EngineEntry:
        """For another tool, the first engine's data stand in."""
        engines = self.benchmark.engines
        return engines[cell.entry if cell.entry < len(engines) else self.entries(cell.point)[0]]

    def dataset(self, cell: Cell, replicate: Replicate) -> Dataset:
        takes_prior = self._engine(cell).prior
        return replicate.dataset if takes_prior else replace(replicate.dataset, prior=None)

    def recipe(self, cell: Cell, replicate: Replicate) -> Recipe:
        recipe = self._engine(cell).recipe(self.points[cell.point].dataset)
        return recipe.model_copy(update=replicate.sections | {"compute": self.benchmark.compute})
