"""The genes that a recipe names, before there is a matrix. They show a reader where its ids are."""

import pandas as pd

from grnflow.core.numbers import is_number
from grnflow.inputs.tables.cells import is_heading
from grnflow.inputs.tables.grid import read_grid
from grnflow.recipe.files import File
from grnflow.recipe.model import Recipe

_NAMING_ROWS = 50_000
_WIDEST_HEADER = 50
"""A wider table is a matrix of edges, with genes in its header."""


def named_genes(recipe: Recipe) -> set[str]:
    """The words of the recipe's gene lists, edges and symbols, before there is a matrix."""
    lists = [*dict(recipe.roles).values(), recipe.prepare.genes, recipe.evaluate.regulators]
    tables = [recipe.evaluate.edges, recipe.inputs.symbols if recipe.inputs else None]
    words: set[str] = set()
    for genes in [*lists, *recipe.engine.gene_lists().values(), *tables]:
        if isinstance(genes, list):
            words.update(genes)
        elif isinstance(genes, File):
            words |= words_in(genes)
    return words


def words_in(file: File) -> set[str]:
    """The cells of a file that could name genes. Of a very long one, a sample is enough."""
    cells = read_grid(file).thinned(_NAMING_ROWS).texts()
    if cells.shape[1] == 1:
        return set(cells.iloc[:, 0]) - {""}
    top = [cell for cell in cells.iloc[0] if cell]
    if len(cells) > 1 and len(top) < _WIDEST_HEADER and any(map(is_heading, top)):
        cells = cells.iloc[1:]
    # In a table, numbers are ranks and scores, which numbered samples would match; but not
    # under a heading such as `Entrez ID`.
    ids = [at for at, name in zip(cells, top, strict=False) if is_heading(name)]
    words = {word for word in pd.unique(cells.to_numpy().ravel()) if not is_number(word)}
    return (words | set(cells[ids if len(top) == cells.shape[1] else []].to_numpy().ravel())) - {""}
