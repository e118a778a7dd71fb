"""What a recipe can tell a reader about a file."""

from typing import Literal

from pydantic import NonNegativeInt

from grnflow.recipe.files import File
from grnflow.recipe.lists import Names


class MatrixLayout(File):
    """A matrix file, with the keys for one that does not explain itself."""

    orientation: Literal["genes-in-rows", "samples-in-rows"] | None = None
    """How a table lies. Default: by where the recipe's genes are found, then by its labels."""
    header: NonNegativeInt | None = None
    """The line of a table that names the columns, or 0 if there is none."""
    ids: str | None = None
    """The column that labels a table's rows, by name or number; in h5ad, a column of `var`."""
    columns: Names | None = None
    """The columns of a table that hold the values, by name or number. Default: the numeric ones."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where numbers such as 1,234 leave it open."""
    layer: str | None = None
    """In h5ad or loom, the layer to read, or `raw`. Default: `X`, unless that is z-scored. In a
    10x `.h5`, the genome."""
