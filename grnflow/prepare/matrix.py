"""From the chosen genes and samples to the sorted, scaled matrix that engines receive."""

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
from grnflow.prepare.order import find_order
from grnflow.prepare.scale import choose_scaling
from grnflow.prepare.tidy import require_samples, select
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Floats, Indices, Labels, blocks
from grnflow.stats.rows import BLOCK_VALUES, row_blocks
from grnflow.stats.sparse import Held, SparseRows, rewrite, thinned

DENSE_VALUES = 50_000_000
"""Beyond this size, a matrix keeps only some of the genes without a role."""
CHOSEN_VALUES = 6_000_000
"""The same where `prepare.genes` has chosen the genes. This much fits any budget."""
SPARSE_VALUES, SPARSE_SHARE = 10_000_000, 0.3
"""A matrix is held sparse from this size, if at most this share of it is not zero. The values
decide that, and not the file."""
_FEW_SAMPLES = 20
_MEASURED_VALUES = 400_000_000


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
    is_sparse = _suits_sparse(view)
    _check_memory(view, is_sparse, recipe)

    rows, columns, twins = find_order(view, dataset.genes[view.rows], scaling.factors)
    view = view.genes(rows).samples(columns)
    genes, samples = dataset.genes[view.rows], dataset.samples[view.columns]
    sheet = None if sheet is None else sheet.iloc[view.columns].set_axis(samples)
    if twins:
        message = f"Identical genes cannot be told apart: {some(map(' = '.join, twins))}."
        audit.warn("identical_genes", message, genes=[gene for group in twins for gene in group])

    values = scaling.apply(_held(view, is_sparse), columns, recipe, audit)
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
    values, design, trends = settle_design(values, sheet, batches_left, recipe, audit)

    def measured(wanted: Sequence[str], shown: Indices) -> Floats:
        """The same steps again, without the reranking."""
        found: list[Floats] = [np.empty((0, len(shown)))]
        plain = replace(scaling, reranks=False)
        chosen = view.genes(pd.Index(genes).get_indexer(wanted))
        if not (batches or groups or len(trends) or view.any(np.isnan)):  # nothing needs the rest
            return plain.apply(chosen.samples(shown).dense(), columns[shown], recipe, Audit())[:]
        for at in blocks(len(wanted), _MEASURED_VALUES // len(columns)):
            part = plain.apply(_held(chosen.genes(at), is_sparse), columns, recipe, Audit())
            part = nuisance.remove_depth(_combined(part, batches, groups), trends)
            found.append(thinned(part, np.arange(len(part)), shown))
        return np.vstack(found)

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


def _suits_sparse(view: View) -> bool:
    size = view.shape[0] * view.shape[1]
    return (
        size >= SPARSE_VALUES
        and view.count(detected) <= SPARSE_SHARE * size
        and not view.any(lambda values: values < 0)
    )


def _held(view: View, is_sparse: bool) -> Held:
    return SparseRows.of(view.sparse()) if is_sparse else view.dense()


def _check_memory(view: View, is_sparse: bool, recipe: Recipe) -> None:
    genes, samples = view.shape
    if genes * samples > CHOSEN_VALUES:
        remedy = (
            f"The matrix is {genes:,} x {samples:,}. Choose fewer genes with prepare.genes or "
            "fewer samples with prepare.samples"
        )
        stored = view.count(detected) if is_sparse else genes * samples
        recipe.compute.refuse_beyond_budget(2 * 8 * stored, remedy)  # engines copy it


def _groups(sheet: pd.DataFrame | None, names: list[str]) -> dict[str, Indices]:
    """The samples that agree in these columns, by their values joined, in order of appearance."""
    columns = [sheet_groups(sheet, name, "prepare.average") for name in names]
    joined = pd.Series(map(" / ".join, zip(*columns, strict=True)))
    return dict(joined.groupby(joined, sort=False).indices)


def _combined(values: Held, batches: dict[str, Labels], groups: dict[str, Indices]) -> Held:
    """Without the batches, and with each group to be averaged as one sample."""
    values = remove_batches(values, batches)
    if not groups:
        return values
    parts = (values[part] for part in row_blocks(values))
    means = ([part[:, members].mean(axis=1) for members in groups.values()] for part in parts)
    return np.vstack(list(map(np.column_stack, means)))


def _shared_cells(sheet: pd.DataFrame, groups: dict[str, Indices]) -> pd.DataFrame:
    """The sheet of the averaged samples: the cells on which a group's members agree."""
    parts = [sheet.iloc[members] for members in groups.values()]
    return pd.DataFrame(
        [part.iloc[0].where(part.nunique() == 1, "") for part in parts], list(groups)
    )


def _without_flat_genes(expression: Expression, audit: Audit) -> Expression:
    """Normalising, batches and averaging can each leave a gene with nothing but rounding noise."""
    values, flat = expression.matrix, np.zeros(len(expression.genes), bool)
    full, rounding = np.arange(len(flat)), 1e-13
    if isinstance(values, SparseRows):  # a gene with some zeros is not flat
        full, rounding = np.flatnonzero(values.counts % values.width == 0), 1e-6
    for at in blocks(len(full), BLOCK_VALUES // values.shape[1]):
        part = values[full[at]]
        flat[full[at]] = np.ptp(part, axis=1) <= rounding * np.abs(part.max(axis=1))
    if not flat.any():
        return expression
    genes, reason = expression.genes[flat].tolist(), "left constant by preparation"
    message = f"Dropped {counted(len(genes), 'gene')} {reason}: {some(genes)}."
    audit.note("genes_dropped", message, reason=reason, genes=genes)
    kept = rewrite(values, (values[part][~flat[part]] for part in row_blocks(values)))
    return replace(expression, matrix=kept, genes=expression.genes[~flat])
