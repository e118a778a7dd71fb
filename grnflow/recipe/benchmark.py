"""A benchmark file: data sets x engines x replicates."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializationInfo,
    ValidationError,
    field_serializer,
    model_validator,
)

from grnflow.contracts.engine import Engine
from grnflow.errors import suggest
from grnflow.recipe.analysis import FittedSignificance
from grnflow.recipe.datasets import DataSet, Replicates
from grnflow.recipe.document import Document
from grnflow.recipe.evaluate import Listing
from grnflow.recipe.faults import Key, dotted, explain
from grnflow.recipe.files import RecipePath
from grnflow.recipe.lists import Names
from grnflow.recipe.model import Recipe
from grnflow.recipe.plugin import Registered
from grnflow.recipe.prepare import Prepare
from grnflow.recipe.settings import Settings, refuse
from grnflow.recipe.significance import Significance

MAX_CELLS = 200_000

_MEASURED = ("auroc", "average_precision", "early_precision_ratio", "precision", "recall", "f1")
SCORES = (
    *("seconds", "network_edges", "any_edge", "exact_genes", "exact_edges", "direction_accuracy"),
    *(
        prefix + score
        for prefix in ("", "undirected_", "regulators_")
        for score in (*_MEASURED, "known", "chance_average_precision")
    ),
    *(prefix + score for prefix in ("prior_", "outside_prior_") for score in _MEASURED[:2]),
)
"""The columns of `scores.tsv`, beside those that `evaluate.top` adds."""

RegisteredEngine = Annotated[Engine, Registered(Engine)]


class EngineEntry(Settings):
    """An engine as it enters a benchmark."""

    engine: RegisteredEngine
    """The engine, as in a recipe."""
    label: Annotated[str, Field(min_length=1, default_factory=lambda data: data["engine"].name)]
    """Its name in tables and figures. Default: the engine's name and the keys that are set."""
    significance: FittedSignificance = Field(default_factory=Significance, validate_default=True)
    prepare: Prepare | None = None
    """Keys that replace those of the data set's `prepare`, for this engine alone."""
    datasets: Names | None = None
    """The names of the data sets to run it on. Default: all."""
    prior: bool = True
    """Whether it is given the data sets' priors."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        if not (isinstance(value, Mapping) and isinstance(value.get("engine"), Mapping)):
            return value
        keys = {key: item for key, item in value["engine"].items() if key != "name"}
        words = [
            f"{key}={item}" for key, item in keys.items() if isinstance(item, str | float | int)
        ]
        return {"label": " ".join([str(value["engine"].get("name")), *words]), **value}

    @field_serializer("prepare")
    def _only_what_was_given(self, prepare: Prepare | None, info: SerializationInfo) -> Any:
        return prepare and prepare.model_dump(
            mode=info.mode, context=info.context, exclude_unset=True
        )

    def runs_on(self, dataset: DataSet) -> bool:
        return self.datasets is None or dataset.name in self.datasets

    def recipe(self, dataset: DataSet) -> Recipe:
        """The recipe of this engine on a data set, before anything is drawn."""
        prepare = dataset.prepare
        if self.prepare:
            prepare = prepare.model_copy(update=self.prepare.chosen())
        recipe = Recipe.model_validate(
            {key: getattr(dataset, key) for key in ("inputs", "roles", "design", "evaluate")}
            | {"prepare": prepare, "engine": self.engine}
            | {"prior": dataset.prior if self.prior else None},
            context={"targets_drawn": dataset.draw.targets},
        )
        return recipe.model_copy(update={"significance": self.significance})


class Tool(Listing):
    """Another tool, which was run on the matrices that `write_data` gives."""

    label: Annotated[str, Field(min_length=1)]
    """Its name in tables and figures."""
    folder: RecipePath
    """Holds a list of edges for each matrix, named as that one's folder is: `simulated-1-3.tsv`."""
    datasets: Names | None = None
    """The names of the data sets that it was run on. Default: all."""

    def runs_on(self, dataset: DataSet) -> bool:
        return self.datasets is None or dataset.name in self.datasets


def _as_entry(value: Any) -> Any:
    """An engine on its own stands for `{engine: ...}`."""
    is_long = isinstance(value, Mapping) and ("name" not in value or "engine" in value)
    if is_long or isinstance(value, EngineEntry):
        return value
    if isinstance(value, Mapping) and (
        strays := [k for k in value if k in EngineEntry.model_fields]
    ):
        raise ValueError(f"to set {strays[0]}, write {{engine: {{name: ...}}, {strays[0]}: ...}}.")
    return {"engine": value}


class CidValue(Settings):
    """CID(y | x), or pCID(y | x; given)."""

    y: str
    x: str
    given: Names | None = None

    @property
    def label(self) -> str:
        if self.given:
            return f"pCID({self.y}|{self.x}; {', '.join(self.given)})"
        return f"CID({self.y}|{self.x})"


def _is_a_score(name: str) -> str:
    if name not in SCORES and not re.fullmatch(r"(regulators_)?true_in_top_\d+", name):
        raise ValueError(f"there is no score '{name}'. {suggest(name, SCORES)}")
    return name


class Benchmark(Document):
    """A grnflow benchmark: every engine on every data set, scored side by side."""

    datasets: Annotated[list[DataSet], Field(min_length=1)]
    engines: Annotated[
        list[
            Annotated[
                EngineEntry,
                BeforeValidator(_as_entry, json_schema_input_type=EngineEntry | RegisteredEngine),
            ]
        ],
        Field(min_length=1),
    ]
    """Each is an engine as in a recipe, or `{engine, label, significance, prepare, datasets,
    prior}`."""
    tools: list[Tool] = Field(default_factory=list)
    """Other tools' edge lists, to score beside the engines on the same pairs."""
    write_data: bool = False
    """Whether to write each replicate's matrix, roles and truth to `data/`, for other tools."""
    replicates: Replicates = 1
    """How often each data set is simulated or drawn, and each engine run on it."""
    show: list[Annotated[str, AfterValidator(_is_a_score)]] | None = None
    """The scores to print and to plot. Default: AUROC, average precision, F1 and seconds."""
    count: list[Literal["edges", "genes"]] = Field(default_factory=list)
    """Count the replicates whose network holds each edge, by direction, or each gene."""
    cid: list[CidValue] = Field(default_factory=list)
    """CID and pCID values of named genes, to summarise over the replicates of each data set."""
    figures: bool = True
    """Whether to write `figures/`."""
    versions: dict[str, str] | None = None
    """In a lock file: the versions of the libraries that made the result."""

    @property
    def entries(self) -> list[EngineEntry | Tool]:
        return [*self.engines, *self.tools]

    def replicates_of(self, dataset: DataSet) -> int:
        return dataset.replicates or self.replicates

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        names = [dataset.name for dataset in self.datasets]
        faults = _repeats([("datasets", place) for place in range(len(names))], "name", names)
        labels = [entry.label for entry in self.entries]
        places: list[Key] = [("engines", place) for place in range(len(self.engines))]
        places += [("tools", place) for place in range(len(self.tools))]
        faults += _repeats(places, "label", labels)
        for key, entry in zip(places, self.entries, strict=True):
            faults += [
                ((*key, "datasets"), f"no data set is '{name}'. {suggest(name, names)}")
                for name in entry.datasets or ()
                if name not in names
            ]
        cells = 0
        for place, dataset in enumerate(self.datasets):
            entries = sum(entry.runs_on(dataset) for entry in self.engines)
            cells += entries * len(dataset.points()) * self.replicates_of(dataset)
            faults += self._misfits(dataset)
            if not entries:
                faults.append((("datasets", place), "no engine runs on this data set. Remove it."))
        if cells > MAX_CELLS:
            faults.append((("replicates",), f"this makes {cells:,} cells; at most {MAX_CELLS:,}."))
        if faults := faults + self._unscored():
            raise refuse(faults)
        return self

    def _misfits(self, dataset: DataSet) -> list[tuple[Key, str]]:
        faults: list[tuple[Key, str]] = []
        for place, entry in enumerate(self.engines):
            try:
                if entry.runs_on(dataset):
                    entry.recipe(dataset.points()[0].dataset)
            except ValidationError as error:
                remedy = "Or write {engine: ..., datasets: [...]} to run it on others only."
                faults += [
                    (("engines", place), f"on '{dataset.name}', {dotted(key)}: {message} {remedy}")
                    for key, message in explain(error)
                ]
        return faults

    def _unscored(self) -> list[tuple[Key, str]]:
        tops = {str(top) for dataset in self.datasets for top in dataset.evaluate.top or ()}
        return [
            (("show", place), f"no data set has {top} in evaluate.top. Add it there.")
            for place, name in enumerate(self.show or ())
            if name not in SCORES and (top := name.rpartition("_")[2]) not in tops
        ]


def _repeats(places: Sequence[Key], key: str, names: Sequence[str]) -> list[tuple[Key, str]]:
    return [
        (places[place], f"'{name}' is taken by an earlier entry. Give this one its own {key}.")
        for place, name in enumerate(names)
        if name in names[:place]
    ]
