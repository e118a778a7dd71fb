"""From the chosen genes and samples to the dense, sorted, scaled matrix that engines receive."""

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.expression import Expression
from grnflow.core.sheet import sheet_levels
from grnflow.core.view import View, detected, present
from grnflow.errors import UserError, counted, some
from grnflow.prepare.order import sort_in_place
from grnflow.prepare.scale import choose_scaling
from grnflow.prepare.tidy import require_samples, select
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Floats, Indices, blocks

DENSE_VALUES = 50_000_000
"""Beyond this size, a matrix keeps only some of the genes without a role."""
CHOSEN_VALUES = 6_000_000
"""The same where `prepare.genes` has chosen the genes. This much fits any budget."""
_FEW_SAMPLES = 20


def prepare_matrix(
    dataset: Dataset, needed: set[str], recipe: Recipe, audit: Audit
) -> tuple[Expression, pd.DataFrame | None]:
    """The prepared matrix, which holds every needed gene that can be used, and its sample sheet."""
    settings, sheet = recipe.prepare, dataset.sample_sheet
    view = select(dataset, settings, audit)
    view, scaling = choose_scaling(view, sheet, settings, recipe.seed, audit)
    limit = DENSE_VALUES if settings.genes == "all" else CHOSEN_VALUES
    view = _bounded(view, limit, dataset, needed, audit)
    _check_memory(view, recipe)

    values = view.dense()
    rows, columns, twins = sort_in_place(values, dataset.genes[view.rows], scaling.factors)
    view = view.genes(rows).samples(columns)
    genes, samples = dataset.genes[view.rows], dataset.samples[view.columns]
    sheet = None if sheet is None else sheet.iloc[view.columns].set_axis(samples)
    if twins:
        message = f"Identical genes cannot be told apart: {some(map(' = '.join, twins))}."
        audit.warn("identical_genes", message, genes=[gene for group in twins for gene in group])

    scaling.apply(values, columns, recipe.seed, audit)
    if settings.batch:
        batches = _groups(sheet, [settings.batch], "prepare.batch")
        _remove_batches(values, batches, settings.batch, audit)
    if settings.average and (groups := _groups(sheet, settings.average, "prepare.average")):
        values, sheet = _average(values, groups, sheet, settings.average, audit)
        samples = sheet.index.to_numpy(object)
        require_samples(len(samples), len(dataset.samples))
    if len(samples) < _FEW_SAMPLES:
        message = f"With {len(samples)} samples, power is low: only very strong links can be found."
        audit.warn("low_power", message)
    return _without_flat_genes(Expression(values, genes, samples), audit), sheet


def _bounded(view: View, limit: int, dataset: Dataset, needed: set[str], audit: Audit) -> View:
    """The needed genes of a large matrix, and as many others as fit: the best detected, and then
    the brightest. The budget plays no part, since it must not change the network."""
    genes, samples = view.shape
    if genes * samples <= limit:
        return view
    keep = np.array([gene in needed for gene in dataset.genes[view.rows]])
    room = max(0, limit // samples - keep.sum())
    if room >= (~keep).sum():
        return view
    merits = np.column_stack([view.gene_sums(detected), view.gene_sums(present).astype(np.float32)])
    places = np.unique(merits, axis=0, return_inverse=True)[1].ravel()
    keep |= places > np.sort(places[~keep])[-room - 1]
    left_out = dataset.genes[view.rows[~keep]].tolist()
    message = f"Set aside {counted(len(left_out), 'gene')} without a role, to save memory."
    audit.note("genes_dropped", message, reason="without a role", genes=left_out)
    return view.genes(keep)


def _check_memory(view: View, recipe: Recipe) -> None:
    genes, samples = view.shape
    if genes * samples > CHOSEN_VALUES:
        remedy = (
            f"The matrix is {genes:,} x {samples:,}. Choose fewer genes with prepare.genes or "
            "fewer samples with prepare.samples"
        )
        recipe.compute.refuse_beyond_budget(2 * 8 * genes * samples, remedy)  # engines copy it


def _groups(sheet: pd.DataFrame | None, names: list[str], key: str) -> dict[str, Indices]:
    """The samples that agree in these columns, by their values joined, in order of appearance."""
    columns = [sheet_levels(sheet, name, key) for name in names]
    groups: dict[str, list[int]] = {}
    for at, cells in enumerate(zip(*columns, strict=True)):
        if sheet is not None and "" in cells:
            blank = names[cells.index("")]
            raise UserError(f"{key}: the sample {sheet.index[at]} has no {blank} in the sheet.")
        groups.setdefault(" / ".join(cells), []).append(at)
    return {name: np.array(members) for name, members in groups.items()}


def _remove_batches(values: Floats, batches: dict[str, Indices], name: str, audit: Audit) -> None:
    """Give each gene the same mean in every batch, in place.

    A gene with many zeros is scaled rather than shifted: shifted zeros would spell out the batch.
    """
    samples = values.shape[1]
    if 2 * len(batches) > samples:
        raise UserError(
            f"prepare.batch: {name} has {len(batches):,} values in {samples:,} samples, so "
            "removing it would leave little. Name a column of a few batches."
        )
    for block in blocks(len(values), 1_000_000 // samples):
        part = values[block]
        overall = part.mean(axis=1, keepdims=True)
        has_zeros = ((part == 0).mean(axis=1) > 0.1) & (part.min(axis=1) == 0)
        for members in batches.values():
            batch = part[:, members]
            mean = batch.mean(axis=1, keepdims=True)
            scaled = batch * overall / np.where(mean > 0, mean, 1)
            part[:, members] = np.where(has_zeros[:, None], scaled, batch - mean + overall)
    audit.note("batch", f"Regressed out {name}, which has {counted(len(batches), 'value')}.")


def _average(
    values: Floats, groups: dict[str, Indices], sheet: pd.DataFrame, names: list[str], audit: Audit
) -> tuple[Floats, pd.DataFrame]:
    """The mean of each group, and the columns of the sheet on which its members agree."""
    means = np.column_stack([values[:, members].mean(axis=1) for members in groups.values()])
    parts = [sheet.iloc[members] for members in groups.values()]
    shared = [part.iloc[0].where(part.nunique() == 1, "") for part in parts]
    message = f"Averaged {values.shape[1]:,} samples into {len(groups):,}, by {', '.join(names)}."
    audit.note("averaged", message)
    return means, pd.DataFrame(shared, index=list(groups))


def _without_flat_genes(expression: Expression, audit: Audit) -> Expression:
    """Normalising, batches and averaging can each leave a gene with nothing but rounding noise."""
    values = expression.values
    highest = values.max(axis=1)
    flat = highest - values.min(axis=1) <= 1e-13 * np.abs(highest)
    if not flat.any():
        return expression
    genes, reason = expression.genes[flat].tolist(), "left constant by preparation"
    message = f"Dropped {counted(len(genes), 'gene')} {reason}: {some(genes)}."
    audit.note("genes_dropped", message, reason=reason, genes=genes)
    kept = np.flatnonzero(~flat)
    for place, row in enumerate(kept):  # in place, since a copy may not fit
        values[place] = values[row]
    return Expression(values[: len(kept)], expression.genes[kept], expression.samples)
