"""The ways in which a recipe names a set of genes, or of edges."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from grnflow.recipe.files import File
from grnflow.recipe.lists import Names, as_list
from grnflow.recipe.settings import Settings


class GeneFile(File):
    """A list of genes in a file: one to a line, or one column of a table."""

    column: str | None = None
    """The column that holds the ids, by name or number. Default: the one that matches best."""
    where: dict[str, Names] | None = None
    """The rows to use, by what their columns hold: `{padj: "< 0.05", Is TF?: Yes}`. A list allows
    any of its items, and `{}` allows every row."""


class EdgeFile(File):
    """A table of edges. Its columns are chosen by their headings and by the genes in them."""

    source: str | None = None
    """The column of regulators, by name or number. In a matrix of edges: `rows` or `columns`."""
    target: str | None = None
    """The column of targets."""
    weight: str | None = None
    """The column of weights or scores, or of marks for true and false edges; or `none`."""


class GeneSetFile(File):
    """Sets of genes: a GMT file, or a table of genes and their terms."""

    gene: str | None = None
    """In a table, the column of genes, by name or number. Default: the one that matches best."""
    term: str | None = None
    """The column of terms. Default: the one of accessions, or the one headed like terms."""


GeneSetFiles = Annotated[
    list[GeneSetFile],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=GeneSetFile | list[GeneSetFile]),
]


class NamedSet(Settings):
    """The genes of a set in `gene_sets`."""

    gene_set: Names
    """The set's name or description, such as `GO:0009809`; or several, for all their genes."""


class PromoterMotif(Settings):
    """The genes whose promoter holds a motif on either strand."""

    promoters: File
    """A FASTA file of promoters, each named by its gene."""
    motif: Annotated[str, Field(pattern="^[ACGTURYSWKMBDHVNacgturyswkmbdhvn]+$")]
    """The motif in IUPAC letters, such as CACGTG for the G-box."""


class SimulatedGenes(Settings):
    """A set of genes that the simulator names."""

    simulated: str
    """The set's name, such as `regulators` or `pathway`."""


class MarkedGenes(Settings):
    """The genes that a yes-or-no column of an AnnData's `var` marks."""

    var: str
    """The column, such as `highly_variable`."""


def _listed(value: Any) -> Any:
    """Let Python callers pass any collection of ids: a set, an Index, an array."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping | Settings):
        return [gene if isinstance(gene, list | Mapping) else str(gene) for gene in value]
    return value


def _form(value: Any) -> str:
    if isinstance(value, list):
        return "<list>"
    if isinstance(value, str | os.PathLike):
        return "<all>" if value == "all" else "<file>"
    keys = set(dict(value)) if isinstance(value, Mapping | Settings) else set()
    if keys & {"promoters", "motif"}:
        return "<motif>"
    forms = {"gene_set": "<set>", "var": "<var>", "simulated": "<simulated>"}
    return next((form for key, form in forms.items() if key in keys), "<file>")


Genes = Annotated[
    Annotated[Literal["all"], Tag("<all>")]
    | Annotated[list[str], Field(min_length=1), Tag("<list>")]
    | Annotated[GeneFile, Tag("<file>")]
    | Annotated[PromoterMotif, Tag("<motif>")]
    | Annotated[NamedSet, Tag("<set>")]
    | Annotated[MarkedGenes, Tag("<var>")]
    | Annotated[SimulatedGenes, Tag("<simulated>")],
    Discriminator(_form),
    BeforeValidator(_listed),
]
