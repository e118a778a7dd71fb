"""The `prior` section of a recipe."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Field, Tag

from grnflow.recipe.files import File
from grnflow.recipe.genes import EdgeFile
from grnflow.recipe.lists import as_list
from grnflow.recipe.settings import Settings


class MotifScan(Settings):
    """Edges from each regulator to the genes whose promoters match its motif best."""

    promoters: File
    """A FASTA file of promoters, each named by its gene."""
    motifs: File
    """Matrices in JASPAR, MEME or TRANSFAC format, each named by its regulator."""
    motif_genes: File | None = None
    """A table of motifs and their regulators, if the motifs' names are not gene ids or symbols."""


def _form(value: Any) -> str:
    keys = set(dict(value)) if isinstance(value, Mapping | Settings) else set()
    return "<scan>" if keys & {"motif", *MotifScan.model_fields} else "<file>"


PriorSource = Annotated[
    Annotated[EdgeFile, Tag("<file>")] | Annotated[MotifScan, Tag("<scan>")], Discriminator(_form)
]
PriorSources = Annotated[
    list[PriorSource],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=PriorSource | list[PriorSource]),
]
