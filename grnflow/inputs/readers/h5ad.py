"""The reader of AnnData, on disk and in memory."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, import_extra, some, suggest
from grnflow.inputs.budget import afford
from grnflow.inputs.ids import choose_ids, count_known
from grnflow.inputs.readers.layers import choose_layer
from grnflow.inputs.readers.orientation import are_numbered, gene_likeness
from grnflow.inputs.tables.cells import ID_HEADING
from grnflow.recipe.layout import MatrixLayout

_ID_COLUMNS = ("gene_ids", "gene_id", "ensembl_id")


class H5ad(Reader):
    """An AnnData file. Only the chosen layer is loaded, and a sparse one stays sparse."""

    name: ClassVar[str] = "h5ad"
    options: ClassVar[tuple[str, ...]] = ("layer", "ids", "orientation")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.suffix.lower() == ".h5ad"

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        h5py = import_extra("h5py", "h5ad")
        try:
            with h5py.File(file.local, "r") as store:
                is_old = isinstance(store["var"], h5py.Dataset)
                places = {"X": "X", "raw": "raw.X" if is_old else "raw/X"}
                places |= {name: f"layers/{name}" for name in store.get("layers", ())}
                layers = {name: store[place] for name, place in places.items() if place in store}
                layer = choose_layer(layers, file.layer, file.label, audit)
                afford(stored_bytes(store[places[layer]]), file.label)
                values, cells, genes = (
                    _old_parts(file.local, layer) if is_old else _parts(store, places[layer])
                )
        except (OSError, KeyError) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not an h5ad file ({error}). "
                "Download or save it again."
            ) from error
        is_turned = file.orientation == "genes-in-rows"
        if is_turned or (not file.orientation and _has_genes_in_obs(cells, genes, wanted)):
            message = f"{file.label} is transposed: its genes ({some(cells.index, 3)}) are in obs."
            (audit.note if is_turned else audit.warn)("input", f"{message} It was turned round.")
            values, cells, genes = values.T, genes, cells
        if file.ids and file.ids not in genes:
            hint = suggest(file.ids, genes.columns)
            raise UserError(f"{file.label} has no column '{file.ids}' in var. {hint}")
        return from_annotated(values, cells, genes, wanted, file.ids)


def stored_bytes(element: Any) -> int:
    """The size of an HDF5 array, or of a group of them, once it is unpacked."""
    return (
        sum(map(stored_bytes, element.values())) if hasattr(element, "values") else element.nbytes
    )


def _parts(store: Any, place: str) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    read = import_extra("anndata.io", "h5ad").read_elem
    genes = read(store["var"])
    genes = _with_marks(read(store["raw/var"]), genes) if place == "raw/X" else genes
    return read(store[place]), read(store["obs"]), genes


def _with_marks(raw: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """`raw` is often set aside before the highly variable genes are marked."""
    marks = genes.select_dtypes(bool).items()
    return raw.assign(
        **{str(name): raw.index.isin(genes.index[own]) for name, own in marks if name not in raw}
    )


def from_anndata(data: Any, asked: str | None, wanted: Collection[str], audit: Audit) -> Dataset:
    """An AnnData in memory, or backed by its file."""
    layers = {"X": data.X, **data.layers, "raw": None if data.raw is None else data.raw.X}
    layers = {name: matrix for name, matrix in layers.items() if name and matrix is not None}
    layer = choose_layer(layers, asked, "The AnnData", audit)
    genes = _with_marks(data.raw.var, data.var) if layer == "raw" else data.var
    values = layers[layer][:] if data.isbacked else layers[layer]
    return from_annotated(values, data.obs, genes, wanted)


def _old_parts(path: Path, layer: str) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    """Before anndata 0.7, the tables were records that only the whole file can explain."""
    with warnings.catch_warnings(action="ignore"):
        data = import_extra("anndata", "h5ad").read_h5ad(path)
    if layer == "raw":
        return data.raw.X, data.obs, data.raw.var
    return data.X if layer == "X" else data.layers[layer], data.obs, data.var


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
