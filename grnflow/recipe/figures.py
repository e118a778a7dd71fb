"""The `figures` key of a recipe: true, false, or a section."""

from typing import Annotated

from pydantic import Discriminator, Tag

from grnflow.recipe.lists import Names
from grnflow.recipe.settings import Settings, plain_or_mapping


class Figures(Settings):
    """Draw the heatmap as fold changes against control samples."""

    controls: Annotated[
        Annotated[Names, Tag("<plain>")] | Annotated[dict[str, Names], Tag("<mapping>")],
        Discriminator(plain_or_mapping),
    ]
    """The control samples: their names, or values in the sample sheet: `{treatment: mock}`."""
    matched_by: Names | None = None
    """Columns of the sample sheet, such as `time`, in which a sample and its controls agree."""


FigureChoice = Annotated[
    Annotated[bool, Tag("<plain>")] | Annotated[Figures, Tag("<mapping>")],
    Discriminator(plain_or_mapping),
]
