"""The `datasets` of a benchmark file: where each comes from, and how it is varied."""

from itertools import product
from math import prod
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import Field, PositiveInt, ValidationError, model_validator

from grnflow.errors import suggest
from grnflow.recipe.design import DesignChoice
from grnflow.recipe.evaluate import Evaluate
from grnflow.recipe.faults import Key, explain
from grnflow.recipe.files import File
from grnflow.recipe.inputs import Inputs, RoleSettings
from grnflow.recipe.lists import Names
from grnflow.recipe.prepare import Prepare
from grnflow.recipe.prior import PriorSources
from grnflow.recipe.settings import Settings, refuse

S = TypeVar("S", bound=Settings)

MAX_POINTS = 1000
Replicates = Annotated[int, Field(ge=1, le=100_000)]
Values = Annotated[list[str | int | float | bool], Field(min_length=1)]


class Draw(Settings):
    """What is drawn at random, anew for each replicate and alike for all its engines."""

    samples: Annotated[int, Field(ge=4)] | None = None
    """Use this many of the samples."""
    targets: PositiveInt | None = None
    """Use this many of the targets, which then leave the sources. With known edges, they are drawn
    from the genes that are regulated and regulate nothing, and their regulators are the known
    regulators, unless `evaluate.regulators` names others."""
    skip: Names | None = None
    """Patterns, such as `bgr_*`, of genes that are never drawn as targets."""
    sources: PositiveInt | None = None
    """Use this many of the sources: all the known regulators, and others at random."""
    prior: Annotated[float, Field(gt=0, le=1)] | None = None
    """Make a prior from this share of the known edges."""
    prior_noise: Annotated[float, Field(ge=0, le=1000)] = 0
    """For each of that prior's edges, add so many false ones from the same regulator."""

    def ignored(self) -> dict[str, str]:
        return {} if self.prior else {"prior_noise": "draw.prior makes no prior"}


class Point(NamedTuple):
    """A data set at one combination of its swept values."""

    dataset: "DataSet"
    values: dict[str, str]

    @property
    def label(self) -> str:
        return " ".join([self.dataset.name, *(f"{k}={v}" for k, v in self.values.items())])


def _default_name(data: dict[str, Any]) -> str:
    inputs: Inputs = data["inputs"]
    return inputs.simulate.name if inputs.simulate else (inputs.expression or [])[0].label


class DataSet(Settings):
    """The data sections of a recipe, with what to sweep and what to draw."""

    inputs: Inputs
    name: Annotated[str, Field(min_length=1, max_length=100, default_factory=_default_name)]
    """Default: the simulator's name, or the file's."""
    roles: RoleSettings = Field(default_factory=RoleSettings)
    design: DesignChoice = "auto"
    prepare: Prepare = Field(default_factory=Prepare)
    prior: PriorSources | None = None
    """Known or likely edges, as in a recipe."""
    evaluate: Evaluate = Field(default_factory=Evaluate)
    draw: Draw = Field(default_factory=Draw)
    sweep: dict[str, Values] = Field(default_factory=dict)
    """Keys of the simulator or of `draw`, each with a list of values. Every combination is run."""
    replicates: Replicates | None = None
    """Default: the benchmark's."""

    def points(self) -> list[Point]:
        return [self._at(places) for places in self._combinations()]

    def _combinations(self) -> list[dict[str, int]]:
        """For each point, the place in each key's list."""
        places = product(*(range(len(values)) for values in self.sweep.values()))
        return [dict(zip(self.sweep, place, strict=True)) for place in places]

    def _at(self, places: dict[str, int]) -> Point:
        values = {key: self.sweep[key][place] for key, place in places.items()}
        simulated = {key: value for key, value in values.items() if key in self._simulator_keys}
        drawn = {key: value for key, value in values.items() if key not in simulated}
        inputs = self.inputs
        if inputs.simulate:
            inputs = inputs.model_copy(update={"simulate": _with(inputs.simulate, simulated)})
        varied = self.model_copy(update={"inputs": inputs, "draw": _with(self.draw, drawn)})
        return Point(varied, {key: str(value) for key, value in values.items()})

    @property
    def _simulator_keys(self) -> list[str]:
        return list(type(self.inputs.simulate).model_fields) if self.inputs.simulate else []

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not (self.inputs.simulate or self.evaluate.edges or self.evaluate.regulators):
            message = (
                "there is nothing to score against. Add evaluate.edges or evaluate.regulators."
            )
            raise refuse([(("evaluate",), message)])
        return self

    @model_validator(mode="after")
    def _can_be_swept(self) -> Self:
        known = {*self._simulator_keys, *Draw.model_fields}
        faults: dict[Key, str] = {}
        for key, values in self.sweep.items():
            if key not in known:
                faults["sweep", key] = f"this cannot be swept. {suggest(key, known)}"
            elif len(set(values)) < len(values):
                faults["sweep", key] = "a value is listed twice. Keep one."
        if prod(map(len, self.sweep.values())) > MAX_POINTS:
            faults["sweep",] = f"there are over {MAX_POINTS:,} combinations. List fewer values."
        for places in () if faults else self._combinations():
            faults |= self._faults_at(places)
        if faults:
            raise refuse(list(faults.items()))
        return self

    def _faults_at(self, places: dict[str, int]) -> dict[Key, str]:
        try:
            varied = self._at(places).dataset
        except ValidationError as error:
            return {
                ("sweep", key[0], places[str(key[0])])
                if key and key[0] in places
                else ("sweep", *key): message
                for key, message in explain(error)
            }
        if any(key[1] in places for key, _ in varied.inputs.find(File) if key[0] == "simulate"):
            return {("sweep",): "a file cannot be swept. List one data set for each."}
        if varied.draw.skip and not varied.draw.targets:
            return {("draw", "skip"): "would be ignored, because no targets are drawn. Remove it."}
        if varied.draw.prior and not (self.inputs.simulate or self.evaluate.edges):
            return {("draw", "prior"): "needs known edges to draw from. Add evaluate.edges."}
        return {}


def _with(settings: S, changes: dict[str, Any]) -> S:
    """Settings with some keys changed, and without the other keys that this makes idle."""
    given, model = settings.chosen(), type(settings)
    idle = model.model_validate(given | changes, context={"allow_ignored": True}).ignored()
    return model.model_validate({key: given[key] for key in given if key not in idle} | changes)
