"""The matrix as read: from a recipe's files or from memory, with its labels and values checked."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnflow import registry
from grnflow.contracts.reader import Reader
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.numbers import number
from grnflow.core.pieces import holds
from grnflow.core.view import View
from grnflow.errors import UserError, counted, some
from grnflow.inputs.budget import reading_within
from grnflow.inputs.combine import combine
from grnflow.inputs.ids import DATE
from grnflow.inputs.probes import map_probes
from grnflow.inputs.readers.annotated import from_anndata
from grnflow.inputs.readers.orientation import gene_likeness
from grnflow.inputs.readers.table import Table
from grnflow.inputs.samples import join_sheet
from grnflow.inputs.wanted import named_genes
from grnflow.recipe.inputs import MatrixFile
from grnflow.recipe.model import Recipe

_FOR_EVERY_READER = ("path", "url", "sha256", "format", "platform")


def read_dataset(recipe: Recipe, audit: Audit) -> Dataset:
    """The recipe's matrices as one, with ids resolved and values not yet transformed."""
    with reading_within(recipe.compute.memory_bytes):
        return _dataset(recipe, audit)


def _dataset(recipe: Recipe, audit: Audit) -> Dataset:
    inputs = recipe.inputs
    if inputs is None or inputs.expression is None:
        raise UserError("inputs.expression: this key is required. Add your matrix.")
    files, wanted = inputs.expression, named_genes(recipe)
    # Series on one platform are pooled first, so that the same probe stands for a gene in all.
    shared = files[0].platform if all(f.platform == files[0].platform for f in files) else None
    parts = [_read(file, wanted, audit) for file in files]
    for at, file in enumerate(files):
        if file.platform and not shared:
            parts[at] = map_probes(parts[at], file.platform, wanted, audit)
    dataset = parts[0]
    if len(parts) > 1:
        dataset = combine(parts, [file.label for file in files], inputs.combine, audit)
    if shared:
        dataset = map_probes(dataset, shared, wanted, audit)
    if inputs.samples:
        dataset = join_sheet(dataset, inputs.samples, audit)
    genes, samples = dataset.values.shape
    audit.note("input", f"Read {counted(genes, 'gene')} x {counted(samples, 'sample')}.")
    return dataset


def from_memory(data: Any, recipe: Recipe, audit: Audit, layer: str | None = None) -> Dataset:
    """A DataFrame with genes in rows, or an AnnData. The caller's data is never changed."""
    if isinstance(data, pd.DataFrame):
        if layer:
            raise UserError("layer: a DataFrame has no layers. Give an AnnData, or leave it out.")
        genes = [_gene_id(name) for name in data.index.get_level_values(0)]
        samples = [str(name) for name in data.columns]
        if gene_likeness(samples) > max(0, gene_likeness(genes)):
            message = (
                f"The DataFrame's columns ({some(samples, 3)}) look like genes, but its rows were "
                "taken for them. If it is transposed, pass frame.T."
            )
            audit.warn("input", message)
        dataset = Dataset(_numbers(data), np.array(genes, object), np.array(samples, object))
        return _checked(dataset, "The DataFrame", audit)
    if not hasattr(data, "var_names"):
        raise UserError(
            f"Give a pandas DataFrame with genes in rows, or an AnnData; not {type(data).__name__}."
        )
    with reading_within(recipe.compute.memory_bytes):
        dataset = from_anndata(data, layer, named_genes(recipe), audit)
    return _checked(dataset, "The AnnData", audit)


def _read(file: MatrixFile, wanted: set[str], audit: Audit) -> Dataset:
    readers = registry.working(Reader).values()  # type: ignore[type-abstract]
    reader = file.format or next((one for one in readers if one.recognises(file.local)), Table)()
    heeded = (*_FOR_EVERY_READER, *reader.options)
    if idle := [key for key in MatrixFile.model_fields if getattr(file, key) and key not in heeded]:
        raise UserError(f"{file.label}: the {reader.name} reader has no use for {idle[0]}.")
    return _checked(reader.read(file, wanted, audit), file.label, audit)


def _gene_id(name: Any) -> str:
    """One missing id turns pandas' other whole numbers into floats, as 7157.0."""
    if isinstance(name, float) and name.is_integer():
        return str(int(name))
    return "" if pd.isna(name) else str(name).strip()


def _numbers(frame: pd.DataFrame) -> Any:
    try:
        if all(kind.kind in "fiubO" for kind in set(frame.dtypes)):
            return frame.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        pass
    cells = frame.astype(object).where(frame.notna(), np.nan).to_numpy()
    numbers = np.array([[number(cell, "point") for cell in row] for row in cells], dtype=object)
    for row, column in np.argwhere(np.equal(numbers, np.array(None)))[:1]:
        raise UserError(
            f"The DataFrame, gene {frame.index[row]}, column {frame.columns[column]}: "
            f"{cells[row, column]!r:.40} is not a number. Put the gene ids in the index, and only "
            "expression values in the columns."
        )
    return numbers.astype(np.float64)


def _checked(dataset: Dataset, name: str, audit: Audit) -> Dataset:
    """Refuse what no setting could mend, and mark the ids that a spreadsheet has spoilt."""
    values = dataset.values
    if isinstance(values, np.ndarray):
        values = np.asarray(values)
    elif values.format not in ("csr", "csc"):
        values = values.tocsc()
    if 0 in values.shape:
        raise UserError(f"{name} has no genes or no samples.")
    if repeated := [sample for sample, uses in Counter(dataset.samples).items() if uses > 1]:
        raise UserError(
            f"{name}: more than one sample is called {some(repeated)}. Give each its own name; "
            "prepare.average can then average replicates."
        )
    if holds(values, np.isinf):
        view = View.whole(values)
        row = int(np.flatnonzero(view.gene_sums(np.isinf))[0])
        cells = view.genes(slice(row, row + 1)).dense()[0]
        column = np.isinf(cells).argmax()
        raise UserError(
            f"{name}, gene {dataset.genes[row]}, sample {dataset.samples[column]}: the value is "
            f"{cells[column]}. If it is the logarithm of 0, add a pseudocount, as in log2(x + 1), "
            "or give the values before the logarithm."
        )
    return replace(dataset, values=values, genes=_dates_apart(dataset.genes, name, audit))


def _dates_apart(genes: Any, name: str, audit: Audit) -> Any:
    """MARCH1 and MARC1 both become 1-Mar, so rows with the same date are numbered, not merged."""
    rows = [row for row, gene in enumerate(genes) if DATE.fullmatch(gene)]
    if not rows:
        return genes
    genes, uses, seen = genes.copy(), Counter(genes[rows]), Counter[str]()
    for row in rows:
        if uses[date := genes[row]] > 1:
            seen[date] += 1
            genes[row] = f"{date} #{seen[date]}"
    message = (
        f"{name}: a spreadsheet has turned {counted(len(rows), 'gene id')} into dates: "
        f"{some(genes[rows], 10)}. Each stays a gene under that label, since a date does not say "
        "which gene it was. Restore the ids from the original data."
    )
    audit.warn("date_ids", message, genes=genes[rows].tolist())
    return genes
