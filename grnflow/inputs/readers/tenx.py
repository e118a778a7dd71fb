"""The reader of Cell Ranger's output."""

import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, counted, import_extra
from grnflow.inputs.ids import display_names
from grnflow.inputs.tables.grid import read_grid
from grnflow.recipe.files import File
from grnflow.recipe.layout import MatrixLayout

Parts = tuple[Any, pd.DataFrame, list[str]]
"""The sparse counts, the features (id, symbol, type), and the barcodes."""


class Tenx(Reader):
    """A 10x folder of matrix, features and barcodes, or Cell Ranger's .h5 file. It stays sparse."""

    name: ClassVar[str] = "10x"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() or path.suffix.lower() == ".h5"

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        try:
            counts, features, barcodes = (_folder if file.local.is_dir() else _hdf5)(file.local)
        except UserError:
            raise
        except (OSError, EOFError, KeyError, ValueError, zlib.error) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not from Cell Ranger ({error})."
            ) from error
        if counts.shape != (len(features), len(barcodes)):
            raise UserError(
                f"{file.label} lists {counted(len(features), 'gene')} and "
                f"{counted(len(barcodes), 'barcode')}, but its matrix is {counts.shape[0]:,} x "
                f"{counts.shape[1]:,}. The three files must come from one run."
            )
        features = features.reindex(columns=range(3)).set_axis(["id", "symbol", "type"], axis=1)
        is_gene = (features["type"].isna() | (features["type"] == "Gene Expression")).to_numpy()
        others = ""
        if is_gene.any() and not is_gene.all():
            others = f"; left out as not genes: {counted((~is_gene).sum(), 'feature')}"
            counts, features = counts[is_gene], features[is_gene]
        audit.note("input", f"{file.label}: 10x counts{others}.", file=file.label)
        ids = features["id"].to_numpy(object)
        symbols = display_names(list(ids), features)
        return Dataset(counts, ids, np.array(barcodes, dtype=object), symbols=symbols)


def _folder(folder: Path) -> Parts:
    from scipy.io import mmread
    from scipy.sparse import csc_array

    def part(*names: str) -> Path:
        found = [path for name in names for path in folder.glob(f"*{name}*") if path.name[0] != "."]
        if len({path.name.removesuffix(".gz") for path in found}) != 1:
            raise UserError(
                f"{folder.name} is a folder, so it should hold one 10x matrix, but it has "
                f"{len(found)} files named like {names[0]}. To combine files, list each of them."
            )
        return min(found)

    counts = csc_array(mmread(part("matrix.mtx"), spmatrix=False), dtype=np.float32)
    features = read_grid(File(path=part("features.tsv", "genes.tsv"))).texts()
    return counts, features, list(read_grid(File(path=part("barcodes.tsv"))).texts()[0])


def _hdf5(path: Path) -> Parts:
    from scipy.sparse import csc_array

    with import_extra("h5py", "h5ad").File(path, "r") as store:
        # Before Cell Ranger 3, the group was named after the genome.
        (group,) = [store["matrix"]] if "matrix" in store else store.values()
        names = ["features/id", "features/name", "features/feature_type"]
        names = names if "features" in group else ["genes", "gene_names"]
        arrays = tuple(group[name][()] for name in ("data", "indices", "indptr"))
        features = [group[name].asstr()[()] for name in names]
        counts = csc_array(arrays, shape=tuple(group["shape"]))
        return counts, pd.DataFrame(features).T, list(group["barcodes"].asstr()[()])
