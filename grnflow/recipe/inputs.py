"""The `inputs` and `roles` sections of a recipe."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from grnflow.contracts.reader import Reader
from grnflow.contracts.simulator import Simulator
from grnflow.recipe.files import File
from grnflow.recipe.genes import Genes
from grnflow.recipe.layout import MatrixLayout
from grnflow.recipe.lists import as_list
from grnflow.recipe.plugin import Registered
from grnflow.recipe.settings import Settings


class Platform(File):
    """A table that gives the gene of each probe, such as a GEO platform's."""

    column: str | None = None
    """The column that holds the genes, by name or number. Default: the one that matches best."""
    probes: Literal["brightest", "keep"] = "brightest"
    """Let each gene's `brightest` probe stand for it, or `keep` every probe as a node."""


class SampleSheet(File):
    """A table with a header, and a row for each sample to use."""

    column: str | None = None
    """The column of sample names, by name or number. Default: the one that matches best."""


class MatrixFile(MatrixLayout):
    """An expression matrix. The other keys are for a file that does not explain itself."""

    format: Annotated[Reader, Registered(Reader)] | None = None
    """The reader: `table`, `h5ad`, `loom`, `10x` or a plugin. Default: by the file's content."""
    platform: Platform | None = None
    """A table of probes and their genes. Its `column` is the one that holds the genes."""


MatrixFiles = Annotated[
    list[MatrixFile],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=MatrixFile | list[MatrixFile]),
]


class Inputs(Settings):
    """Where the expression values come from."""

    expression: MatrixFiles | None = None
    """The expression matrix, or a list of matrices to combine."""
    combine: Literal["auto", "samples", "genes"] = "auto"
    """What each further matrix adds: more `samples` of the same genes, or more `genes`."""
    simulate: Annotated[Simulator, Registered(Simulator, key="model")] | None = None
    """A simulator, in place of `expression`. It brings its own true network."""
    symbols: File | None = None
    """A table of gene ids and their display names."""
    samples: SampleSheet | None = None
    """A sample sheet. Only the samples that it lists are used, and `prepare` can name its columns.
    A GEO series and an h5ad file bring their own."""

    def ignored(self) -> dict[str, str]:
        reasons = {"samples": "the samples are simulated"} if self.simulate else {}
        if len(self.expression or []) < 2:
            reasons["combine"] = "there is only one matrix"
        return reasons

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.expression is None) == (self.simulate is None):
            raise ValueError("give either expression or simulate.")
        return self


class RoleSettings(Settings):
    """Which genes may regulate, and which may be regulated. A gene may be both."""

    sources: Genes = "all"
    """Genes that may regulate: a file, a list, a gene set, a promoter motif, or `all`."""
    targets: Genes = "all"
    """Genes that may be regulated; for `ggm`, the bottom layer."""
