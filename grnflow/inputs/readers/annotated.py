"""A matrix with a table of cells and one of genes, as in an AnnData, an h5ad or a loom file."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import some
from grnflow.inputs.ids import choose_ids, count_known
from grnflow.inputs.readers.hdf5 import read_matrix
from grnflow.inputs.readers.layers import choose_layer
from grnflow.inputs.readers.orientation import are_numbered, gene_likeness
from grnflow.inputs.tables.cells import ID_HEADING
from grnflow.recipe.layout import MatrixLayout

_ID_COLUMNS = ("gene_ids", "gene_id", "ensembl_id")

Parts = tuple[Any, pd.DataFrame, pd.DataFrame]
"""The values (cells x genes), the cells' table and the genes'."""


def from_anndata(data: Any, asked: str | None, wanted: Collection[str], audit: Audit) -> Dataset:
    """An AnnData in memory, or backed by its file."""
    values, cells, genes = parts_of(data, choose_layer(_layers(data), asked, "The AnnData", audit))
    is_in_memory = isinstance(values, np.ndarray) or issparse(values)
    if data.isbacked and not is_in_memory:
        values = read_matrix(values, "The AnnData")
    return from_annotated(values, cells, genes, wanted)


def _layers(data: Any) -> dict[str, Any]:
    layers = {"X": data.X, "raw": None if data.raw is None else data.raw.X, **data.layers}
    return {name: matrix for name, matrix in layers.items() if name and matrix is not None}


def parts_of(data: Any, layer: str) -> Parts:
    """A layer that is called `raw` comes before the AnnData's own `raw`."""
    if layer == "raw" and layer not in data.layers:
        return data.raw.X, data.obs, with_marks(data.raw.var, data.var)
    return data.X if layer == "X" else data.layers[layer], data.obs, data.var


def with_marks(raw: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """`raw` is often set aside before the highly variable genes are marked."""
    marks = genes.select_dtypes(bool).items()
    return raw.assign(
        **{str(name): raw.index.isin(genes.index[own]) for name, own in marks if name not in raw}
    )


def upright(
    parts: Parts, file: MatrixLayout, wanted: Collection[str], audit: Audit, cells_axis: int = 0
) -> Parts:
    """A file's parts, turned round if its genes stand in the cells' place."""
    values, cells, genes = parts
    turned, place = ("samples-in-rows", "its columns") if cells_axis else ("genes-in-rows", "obs")
    is_turned = file.orientation == turned
    if is_turned or (not file.orientation and _has_genes_in_obs(cells, genes, wanted)):
        message = f"{file.label} is transposed: its genes ({some(cells.index, 3)}) are in {place}."
        (audit.note if is_turned else audit.warn)("input", f"{message} It was turned round.")
        return values.T, genes, cells
    return parts


def _has_genes_in_obs(cells: pd.DataFrame, genes: pd.DataFrame, wanted: Collection[str]) -> bool:
    in_obs, in_var = ([str(name) for name in table.index] for table in (cells, genes))
    if are_numbered(in_obs):
        return gene_likeness(in_var) < 0
    lead = count_known(wanted, in_obs) - count_known(wanted, in_var)
    return (lead or gene_likeness(in_obs) - gene_likeness(in_var)) > 0


def from_annotated(
    values: Any,
    cells: pd.DataFrame,
    genes: pd.DataFrame,
    wanted: Collection[str],
    ids_column: str | None = None,
) -> Dataset:
    """AnnData's `X`, `obs` and `var`. The ids are `var_names`, unless the recipe uses others."""
    names = [str(name) for name in genes.index]
    others = {
        str(heading): [str(name) for name in column]
        for heading, column in genes.items()
        if column.dtype.kind == "O" or ID_HEADING.fullmatch(str(heading)) or heading == ids_column
    }
    named = [heading for heading in others if ID_HEADING.fullmatch(heading)]
    known = next((heading for heading in _ID_COLUMNS if heading in others), None)
    first = ids_column or (named[0] if named and are_numbered(names) else None)
    columns = [(first, others.pop(first))] if first else []
    if not (first and are_numbered(names)):
        columns.append(("symbol" if known or first else "", names))
    headings, cells_by_column = zip(*columns, *others.items(), strict=True)
    table = pd.DataFrame(np.array(cells_by_column, dtype=object).T, columns=headings)
    labels = choose_ids(table, wanted, is_settled=bool(ids_column))
    aliases = labels.aliases
    if known in others and labels.ids == names:
        aliases = aliases or dict(zip(names, others[known], strict=True))
    samples = np.array([str(name) for name in cells.index], dtype=object)
    return Dataset(
        values.T,
        np.array(labels.ids, dtype=object),
        samples,
        gene_sets={
            str(heading): np.array(labels.ids)[marks.to_numpy(bool, na_value=False)].tolist()
            for heading, marks in genes.items()
            if marks.dtype.kind == "b"
        },
        symbols=labels.symbols,
        aliases=aliases,
        sample_sheet=cells.astype(str).where(cells.notna(), "") if cells.size else None,
        obs_names=samples,
    )
