"""The recipe as a whole."""

from typing import Annotated

from pydantic import Field

from grnflow.contracts.exporter import Exporter
from grnflow.recipe.analysis import Analysis
from grnflow.recipe.plugin import Registered


class Recipe(Analysis):
    """A grnflow recipe: from an expression matrix to a network."""

    export: list[Annotated[Exporter, Registered(Exporter)]] = Field(default_factory=list)
    """Further formats to write the network in."""
