"""The reader of h5ad files."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, import_extra, suggest
from grnflow.inputs.budget import afford, stored_bytes
from grnflow.inputs.readers.annotated import Parts, from_annotated, parts_of, upright, with_marks
from grnflow.inputs.readers.hdf5 import read_matrix
from grnflow.inputs.readers.layers import choose_layer
from grnflow.recipe.layout import MatrixLayout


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
                if is_old:
                    afford(stored_bytes(layers[layer]), file.label)
                    parts = _old_parts(file.local, layer)
                else:
                    parts = _parts(store, places[layer], file.label)
        except (OSError, KeyError) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not an h5ad file ({error}). "
                "Download or save it again."
            ) from error
        values, cells, genes = upright(parts, file, wanted, audit)
        if file.ids and file.ids not in genes:
            hint = suggest(file.ids, genes.columns)
            raise UserError(f"{file.label} has no column '{file.ids}' in var. {hint}")
        return from_annotated(values, cells, genes, wanted, file.ids)


def _parts(store: Any, place: str, label: str) -> Parts:
    io = import_extra("anndata.io", "h5ad")
    read, matrix = io.read_elem, store[place]
    genes = read(store["var"])
    genes = with_marks(read(store["raw/var"]), genes) if place == "raw/X" else genes
    matrix = matrix if hasattr(matrix, "shape") else io.sparse_dataset(matrix)
    return read_matrix(matrix, label), read(store["obs"]), genes


def _old_parts(path: Path, layer: str) -> Parts:
    """Before anndata 0.7, the tables were records that only the whole file can explain."""
    with warnings.catch_warnings(action="ignore"):
        data = import_extra("anndata", "h5ad").read_h5ad(path)
    return parts_of(data, layer)
