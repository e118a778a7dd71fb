"""The reader of AnnData, on disk and in memory."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, import_extra, suggest
from grnflow.inputs.ids import count_known, display_names
from grnflow.recipe.layout import MatrixLayout

_ID_COLUMNS = ("gene_ids", "gene_id", "ensembl_id")


class H5ad(Reader):
    """An AnnData file. Only the chosen layer is loaded, and a sparse one stays sparse."""

    name: ClassVar[str] = "h5ad"
    options: ClassVar[tuple[str, ...]] = ("layer", "ids")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.suffix.lower() == ".h5ad"

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        read, h5py = import_extra("anndata.io", "h5ad").read_elem, import_extra("h5py", "h5ad")
        try:
            with h5py.File(file.local, "r") as store:
                places = {"X": "X", "raw": "raw/X"}
                places |= {name: f"layers/{name}" for name in store.get("layers", ())}
                layers = [name for name, place in places.items() if place in store]
                if (layer := file.layer or "X") not in layers:
                    hint = suggest(layer, layers)
                    raise UserError(f"{file.label} has no layer '{layer}'. {hint}")
                values, cells = read(store[places[layer]]), read(store["obs"])
                genes = read(store["raw/var" if layer == "raw" else "var"])
        except (OSError, KeyError) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not an h5ad file ({error}). "
                "Download or save it again."
            ) from error
        if file.ids and file.ids not in genes:
            hint = suggest(file.ids, genes.columns)
            raise UserError(f"{file.label} has no column '{file.ids}' in var. {hint}")
        others = ", ".join(name for name in layers if name != layer)
        also = f"; it also holds {others}, which layer can choose" if others else ""
        audit.note("input", f"{file.label}: AnnData, values from {layer}{also}.", file=file.label)
        return from_annotated(values, pd.DataFrame(cells), pd.DataFrame(genes), wanted, file.ids)


def from_annotated(
    values: Any,
    cells: pd.DataFrame,
    genes: pd.DataFrame,
    wanted: Collection[str],
    ids_column: str | None = None,
) -> Dataset:
    """AnnData's `X`, `obs` and `var`. The ids are `var_names`, unless the recipe uses others."""
    names = ids = [str(name) for name in genes.index]
    column = ids_column or next((name for name in _ID_COLUMNS if name in genes), None)
    others = [str(name) for name in genes[column]] if column else []
    if ids_column or count_known(wanted, others) > count_known(wanted, names):
        ids = others
    return Dataset(
        values.T,
        np.array(ids, dtype=object),
        np.array([str(name) for name in cells.index], dtype=object),
        symbols=display_names(ids, genes if ids is names else pd.DataFrame({"symbol": names})),
        aliases=dict(zip(ids, others, strict=True)) if others and ids is names else {},
        sample_sheet=cells.astype(str).where(cells.notna(), "") if cells.size else None,
    )
