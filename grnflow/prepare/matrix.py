"""From the chosen genes and samples to the dense, sorted, scaled matrix that engines receive."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.expression import Expression
from grnflow.core.sheet import sheet_column, sheet_groups
from grnflow.core.study import Measured
from grnflow.core.view import View, detected, present
from grnflow.errors import counted, some
from grnflow.prepare.design import batch_columns, nuisance, remove_batches, settle_design
from grnflow.prepare.order import sort_in_place
from grnflow.prepare.scale import choose_scaling
from grnflow.prepare.tidy import require_samples, select
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Floats, Indices, Labels

DENSE_VALUES = 50_000_000
"""Beyond this size, a matrix keeps only some of the genes without a role."""
CHOSEN_VALUES = 6_000_000
"""The same where `prepare.genes` has chosen the genes. This much fits any budget."""
_FEW_SAMPLES = 20


def prepare_matrix(
    dataset: Dataset, needed: set[str], recipe: Recipe, audit: Audit
) -> tuple[Expression, pd.DataFrame | None, Measured | None]:
    """The prepared matrix, which holds every needed gene that can be used; its sample sheet; and
    the way to the values as measured, if some were reranked."""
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
    batches = batch_columns(recipe, sheet)
    for name, cells in batches.items():
        audit.note("batch", f"Regressed out {name}, which has {counted(len(set(cells)), 'value')}.")
    groups = _groups(sheet, settings.average) if settings.average else {}
    values = _combined(values, batches, groups)
    batches_left = batches
    if groups and sheet is not None:
        names = ", ".join(settings.average or ())
        audit.note(
            "averaged", f"Averaged {len(samples):,} samples into {len(groups):,}, by {names}."
        )
        sheet = _shared_cells(sheet, groups)
        samples = sheet.index.to_numpy(object)
        batches_left = {name: sheet_column(sheet, name, "prepare.batch") for name in batches}
        require_samples(len(samples), len(dataset.samples))
    design, trends = settle_design(values, sheet, batches_left, recipe, audit)

    def measured(wanted: Sequence[str]) -> Floats:
        """The same steps again, without the reranking."""
        part = view.genes(pd.Index(genes).get_indexer(wanted)).dense()
        replace(scaling, reranks=False).apply(part, columns, recipe.seed, Audit())
        nuisance.remove(part := _combined(part, batches, groups), trends)
        return part

    if len(samples) < _FEW_SAMPLES:
        message = f"With {len(samples)} samples, power is low: only very strong links can be found."
        audit.warn("low_power", message)
    expression = _without_flat_genes(Expression(values, genes, samples, design), audit)
    return expression, sheet, measured if scaling.reranks else None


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


def _groups(sheet: pd.DataFrame | None, names: list[str]) -> dict[str, Indices]:
    """The samples that agree in these columns, by their values joined, in order of appearance."""
    columns = [sheet_groups(sheet, name, "prepare.average") for name in names]
    joined = pd.Series(map(" / ".join, zip(*columns, strict=True)))
    return dict(joined.groupby(joined, sort=False).indices)


def _combined(values: Floats, batches: dict[str, Labels], groups: dict[str, Indices]) -> Floats:
    """Without the batches, and with each group to be averaged as one sample."""
    remove_batches(values, batches)
    means = [values[:, members].mean(axis=1) for members in groups.values()]
    return np.column_stack(means) if groups else values


def _shared_cells(sheet: pd.DataFrame, groups: dict[str, Indices]) -> pd.DataFrame:
    """The sheet of the averaged samples: the cells on which a group's members agree."""
    parts = [sheet.iloc[members] for members in groups.values()]
    return pd.DataFrame(
        [part.iloc[0].where(part.nunique() == 1, "") for part in parts], list(groups)
    )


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
    return replace(expression, values=values[: len(kept)], genes=expression.genes[kept])
