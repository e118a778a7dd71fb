"""The sections of a recipe that lead to a result."""

from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from grnflow.contracts.engine import Engine
from grnflow.recipe.design import DesignChoice
from grnflow.recipe.document import Document
from grnflow.recipe.evaluate import Evaluate
from grnflow.recipe.figures import FigureChoice
from grnflow.recipe.genes import GeneSetFiles
from grnflow.recipe.inputs import Inputs, RoleSettings
from grnflow.recipe.plugin import Registered
from grnflow.recipe.prepare import Prepare
from grnflow.recipe.prior import PriorSources
from grnflow.recipe.settings import refuse
from grnflow.recipe.significance import Significance


def _fit(given: Significance, info: ValidationInfo) -> Significance:
    if (engine := info.data.get("engine")) is None:
        return given
    fitted = given.fitted_to(engine.significance_defaults(), engine.name)
    if faults := fitted.would_ignore(given.model_fields_set):
        raise refuse(faults)
    return fitted


FittedSignificance = Annotated[Significance, AfterValidator(_fit)]
"""Settings laid over the defaults of the `engine` field that comes before them."""


class Analysis(Document):
    """All of a recipe but its exporters, which are handed the result of the rest."""

    inputs: Inputs | None = Field(default=None, validate_default=True)
    roles: RoleSettings = Field(default_factory=RoleSettings)
    design: DesignChoice = "auto"
    """Which samples are replicates or form a time course. `auto` works it out, and says what it
    found. `independent` asserts that no samples are."""
    prepare: Prepare = Field(default_factory=Prepare)
    prior: PriorSources | None = None
    """Known or likely edges: a table or matrix of them, `{promoters, motifs}`, or a list of these.
    The expression decides how far each is trusted."""
    engine: Annotated[Engine, Registered(Engine)]
    """The inference method: its `name`, and that engine's own keys."""
    significance: FittedSignificance = Field(default_factory=Significance, validate_default=True)
    gene_sets: GeneSetFiles | None = None
    """Sets to look for among each regulator's targets: a GMT file or a table of genes and their
    terms, or a list of these."""
    compare: str | None = None
    """A column of the sample sheet. Activities and edges are compared between its groups."""
    evaluate: Evaluate = Field(default_factory=Evaluate)
    report: bool = True
    """Whether to write `report.html`."""
    figures: FigureChoice = True
    """Whether to write `figures/`, or the control samples for a heatmap of fold changes."""
    ranking_rows: Annotated[int, Field(ge=0, le=10_000_000)] = 100_000
    """The length at which `ranking.tsv` is cut. Evaluation always uses the whole ranking."""
    versions: dict[str, str] | None = None
    """In a lock file: the versions of the libraries that made the result."""

    @field_validator("inputs")
    @classmethod
    def _is_in_a_file(cls, inputs: Inputs | None, info: ValidationInfo) -> Inputs | None:
        """Only `grnflow.infer`, which is handed the data, does without inputs."""
        if inputs is None and (info.context or {}).get("from_file"):
            raise ValueError("this key is required. Add `inputs: {expression: YOUR_MATRIX}`.")
        return inputs

    @field_validator("engine")
    @classmethod
    def _has_its_roles(cls, engine: Engine, info: ValidationInfo) -> Engine:
        roles = info.data.get("roles")
        are_drawn = (info.context or {}).get("targets_drawn")
        if engine.needs_targets and roles and roles.targets == "all" and not are_drawn:
            raise ValueError(
                f"{engine.name} needs roles.targets: the genes to find regulators of. "
                "Give a file or a list."
            )
        return engine
