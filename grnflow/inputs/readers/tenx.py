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
from grnflow.errors import UserError, counted, import_extra, some, suggest
from grnflow.inputs.budget import afford, stored_bytes
from grnflow.inputs.ids import display_names
from grnflow.inputs.readers.hdf5 import read_compressed
from grnflow.inputs.readers.market import read_market
from grnflow.inputs.readers.orientation import gene_likeness
from grnflow.inputs.tables.grid import read_grid
from grnflow.recipe.files import File
from grnflow.recipe.layout import MatrixLayout

Parts = tuple[Any, pd.DataFrame, list[str]]
"""The sparse counts, the features (id, symbol, type), and the barcodes."""


class Tenx(Reader):
    """A 10x folder of matrix, features and barcodes, or Cell Ranger's .h5 file. It stays sparse."""

    name: ClassVar[str] = "10x"
    options: ClassVar[tuple[str, ...]] = ("layer",)

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() or path.suffix.lower() == ".h5"

    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        try:
            is_folder = file.local.is_dir()
            counts, features, barcodes = _folder(file) if is_folder else _hdf5(file, wanted, audit)
        except UserError:
            raise
        except (OSError, EOFError, KeyError, ValueError, zlib.error) as error:
            raise UserError(
                f"{file.label} is truncated, damaged or not from Cell Ranger ({error})."
            ) from error
        if gene_likeness(list(features.iloc[:, 0])) < min(0, gene_likeness(barcodes)):
            audit.warn("input", f"{file.label} has its genes and barcodes swapped. It was turned.")
            features, barcodes = pd.DataFrame(barcodes), list(features.iloc[:, 0])
            counts = counts.T
        if counts.shape[::-1] == (len(features), len(barcodes)) != counts.shape:
            counts = counts.T  # as some pipelines write it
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


def _folder(file: MatrixLayout) -> Parts:
    folder = file.local
    if file.layer:
        raise UserError(f"{file.label} is a folder with one matrix. Remove layer.")

    def part(*names: str) -> Path:
        found = [path for name in names for path in folder.glob(f"*{name}*") if path.name[0] != "."]
        if len({path.name.removesuffix(".gz") for path in found}) != 1:
            raise UserError(
                f"{folder.name} is a folder, so it should hold one 10x matrix, but it has "
                f"{len(found)} files named like {names[0]}. To combine files, list each of them."
            )
        return min(found)

    counts = read_market(part("matrix.mtx"), file.label)
    features = read_grid(File(path=part("features.tsv", "genes.tsv"))).texts()
    return counts, features, list(read_grid(File(path=part("barcodes.tsv"))).texts()[0])


def _hdf5(file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Parts:
    with import_extra("h5py", "h5ad").File(file.local, "r") as store:
        group = store[_genome(store, file, wanted, audit)]
        afford(stored_bytes(group, but=("data", "indices")), file.label)
        names = ["features/id", "features/name", "features/feature_type"]
        names = names if "features" in group else ["genes", "gene_names"]
        genome = f"{group.name[1:]}_"  # which stands before each id, if there are several
        features = [
            [cell.removeprefix(genome) for cell in group[name].asstr()[()]] for name in names
        ]
        counts = read_compressed(group, group["shape"][()][::-1], file.label).T
        return counts, pd.DataFrame(features).T, list(group["barcodes"].asstr()[()])


def _genome(store: Any, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> str:
    """Before Cell Ranger 3, each genome had a group, with cells of its own."""
    groups = [name for name in store if "barcodes" in getattr(store[name], "keys", tuple)()]
    if not groups:
        raise KeyError("it has no barcodes")
    if file.layer and file.layer not in groups:
        raise UserError(f"{file.label} has no genome '{file.layer}'. {suggest(file.layer, groups)}")
    if file.layer or len(groups) == 1:
        return str(file.layer or groups[0])

    def known(genome: str) -> int:
        labels = [
            name for part in ("genes", "gene_names") for name in store[genome][part].asstr()[()]
        ]
        return len(set(wanted) & {name.removeprefix(f"{genome}_") for name in labels})

    second, best = sorted(groups, key=known)[-2:]
    if known(best) <= 2 * known(second):
        raise UserError(
            f"{file.label} holds the genomes {some(groups)}. Choose one: "
            f"{{path: {file.label}, layer: {groups[0]}}}."
        )
    audit.note("input", f"{file.label}: of {some(groups)}, {best} holds the recipe's genes.")
    return str(best)
