"""The `design` section of a recipe."""

from typing import Annotated, Literal

from pydantic import Discriminator, Tag

from grnflow.recipe.lists import Names
from grnflow.recipe.settings import Settings, plain_or_mapping


class DesignColumns(Settings):
    """Columns of the sample sheet that say which samples are not independent. What is left out is
    worked out from the sheet and the values."""

    condition: Names | None = None
    """Samples that agree in these, and in any time, are replicates, or one donor's cells."""
    time: Names | None = None
    """The time of each sample, such as `30`, `2h` or `day 3`; empty outside a time course."""
    series: Names | None = None
    """Samples that agree in these form one time course."""
    perturbed: Names | None = None
    """The genes that were deleted, silenced or induced in each sample, such as `HY5` or
    `pif4, pif5`; empty in controls."""


DesignChoice = Annotated[
    Annotated[Literal["auto", "independent"], Tag("<plain>")]
    | Annotated[DesignColumns, Tag("<mapping>")],
    Discriminator(plain_or_mapping),
]
