"""The reader of loom files."""

from collections.abc import Collection
from html import unescape
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, import_extra, suggest
from grnflow.inputs.readers.annotated import from_annotated, upright
from grnflow.inputs.readers.hdf5 import read_as_sparse
from grnflow.inputs.readers.layers import choose_layer
from grnflow.recipe.layout import MatrixLayout

_GENE_NAMES = ("Gene", "var_names", "Accession")
_CELL_NAMES = ("CellID", "obs_names", "cell_names")


class Loom(Reader):
    """A loom file. Its matrix is stored dense, and is read a block at a time into a sparse one."""

    name: ClassVar[str] = "loom"
    options: ClassVar[tuple[str, ...]] = ("layer", "ids", "orientation")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.suffix.lower() == ".loom"

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        try:
            with import_extra("h5py", "h5ad").File(file.local, "r") as store:
                layers = {"X": store["matrix"], **store.get("layers", {})}
                matrix = layers[choose_layer(layers, file.layer, file.label, audit, cells_axis=1)]
                values = read_as_sparse(matrix, file.label)
                genes = _attributes(store["row_attrs"], _GENE_NAMES, matrix.shape[0])
                cells = _attributes(store["col_attrs"], _CELL_NAMES, matrix.shape[1])
        except (OSError, KeyError) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not a loom file ({error}). "
                "Download or save it again."
            ) from error
        values, cells, genes = upright((values.T, cells, genes), file, wanted, audit, cells_axis=1)
        if file.ids and file.ids not in genes:
            hint = suggest(file.ids, genes.columns)
            raise UserError(f"{file.label} has no row attribute '{file.ids}'. {hint}")
        cells = cells.drop(columns=list(_CELL_NAMES), errors="ignore")
        return from_annotated(values, cells, _with_truths(genes), wanted, file.ids)


def _attributes(group: Any, names: tuple[str, ...], count: int) -> pd.DataFrame:
    """Those of one value each, indexed by the first of these names that is among them."""
    table = pd.DataFrame(
        {
            name: _read(column)
            for name, column in group.items()
            if column.shape == (count,) and column.dtype.kind != "V"
        },
        range(count),
    )
    first = next((name for name in names if name in table), None)
    return table.set_axis(table[first].to_numpy()) if first else table


def _read(column: Any) -> Any:
    """Before version 3, loom wrote what is not ASCII as XML entities."""
    if column.dtype.kind not in "OS":
        return column[:]
    return [unescape(text) for text in column.asstr("utf-8", "replace")[:]]


def _with_truths(genes: pd.DataFrame) -> pd.DataFrame:
    """Loom stores yes and no, as in `highly_variable`, as 1 and 0."""
    marks = [name for name, own in genes.select_dtypes("integer").items() if own.isin([0, 1]).all()]
    return genes.astype(dict.fromkeys(marks, bool))
