"""A data set and a recipe become a study: the prepared matrix, the roles and the truth."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.knowledge import Knowledge, NamedEdges
from grnflow.core.roles import Roles
from grnflow.core.study import Study, Truth
from grnflow.errors import UserError, counted, some
from grnflow.prepare.controls import contrasts
from grnflow.prepare.design.perturbations import with_perturbations
from grnflow.prepare.matrix import prepare_matrix
from grnflow.prepare.prior import prepare_prior
from grnflow.recipe.figures import Figures
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Indices

Rows = Mapping[str, int]


def prepare_study(dataset: Dataset, knowledge: Knowledge, recipe: Recipe, audit: Audit) -> Study:
    """Prepare the values, and turn the named genes into rows of the prepared matrix."""
    lists, symbols = knowledge.lists, knowledge.symbols
    needed = {gene for genes in lists.values() for gene in genes}
    expression, sheet, measured = prepare_matrix(dataset, needed, recipe, audit)
    rows = {gene: row for row, gene in enumerate(expression.genes)}
    sources, targets, *named = (_usable(key, genes, rows, audit) for key, genes in lists.items())
    own_lists = dict(zip(recipe.engine.gene_lists(), named, strict=True))
    roles = Roles(sources, targets, own_lists, prepare_prior(knowledge.prior, rows, sources, audit))
    if len(sources) == len(targets) == 1 and sources[0] == targets[0]:
        only = expression.genes[sources[0]]
        raise UserError(f"roles: {only} is the only source and the only target. Add other genes.")
    expression = with_perturbations(expression, sheet, knowledge.perturbed, sources, recipe, audit)
    truth = _truth(knowledge, rows, audit)
    if (
        truth.regulators is None
        and dataset.true_edges is not None
        and recipe.roles.targets != "all"
    ):
        truth = _with_regulators_of(roles.targets, truth)
    shown = {gene: name for gene, name in symbols.items() if gene in rows}
    if lost := {gene: name for gene, name in symbols.items() if gene not in rows}:
        audit.record("symbols_dropped", symbols=lost)  # so that `explain` still knows them
    figures = recipe.figures
    pairs = contrasts(figures, expression.samples, sheet) if isinstance(figures, Figures) else ()
    return Study(
        expression,
        roles,
        truth,
        shown,
        sheet,
        pairs,
        measured,
        knowledge.gene_sets,
        given_samples=dataset.samples if dataset.obs_names is None else dataset.obs_names,
        from_anndata=dataset.obs_names is not None,
    )


def _rows(genes: Collection[str], rows: Rows) -> Indices:
    return np.array(sorted({rows[gene] for gene in genes if gene in rows}), dtype=np.intp)


def _usable(key: str, genes: list[str], rows: Rows, audit: Audit) -> Indices:
    """The rows of the genes that preparation has kept, of which there must be some."""
    if len(found := _rows(genes, rows)):
        return found
    reasons = {
        event["reason"]
        for event in audit.events
        if event["event"] == "genes_dropped" and not set(event["genes"]).isdisjoint(genes)
    }
    raise UserError(
        f"{key}: none of its genes can be used. Preparation dropped {some(genes)}, as genes "
        f"{' or '.join(sorted(reasons))}. Choose other genes, or change prepare."
    )


def _truth(knowledge: Knowledge, rows: Rows, audit: Audit) -> Truth:
    edges, edges_missing = _edge_rows(knowledge.edges, rows) if knowledge.edges else (None, 0)
    if knowledge.edges and knowledge.edges.place and edges is not None:
        _report_edges(knowledge.edges, len(edges), edges_missing, rows, audit)
    if (genes := knowledge.regulators) is None:
        return Truth(edges, edges_missing=edges_missing)
    regulators = _usable("evaluate.regulators", genes, rows, audit)
    missing = knowledge.regulators_missing + len(genes) - len(regulators)
    return Truth(edges, regulators, edges_missing, missing)


def _with_regulators_of(targets: Indices, truth: Truth) -> Truth:
    assert truth.edges is not None
    return replace(truth, regulators=np.unique(truth.edges[np.isin(truth.edges[:, 1], targets), 0]))


def _report_edges(named: NamedEdges, found: int, missing: int, rows: Rows, audit: Audit) -> None:
    lacking = named.absent
    if not found:
        raise UserError(
            f"{named.place}: no edge joins two usable genes of the matrix, which has "
            f"{some(rows, 3)}. Name its columns of genes: {{path: ..., source: ..., target: ...}}."
        )
    message = f"{named.place}: {counted(found, 'known edge')}"
    if missing:
        absent = f" ({some(lacking)})" if lacking else ""
        message += f"; {missing:,} more left out, with a gene that is dropped or absent{absent}"
    (audit.warn if missing > found else audit.note)("input", message + ".")


def _edge_rows(named: NamedEdges, rows: Rows) -> tuple[Indices, int]:
    """The edges as pairs of rows, without repeats or self-loops, and the number that has none."""
    found = {name: [rows[gene] for gene in ids if gene in rows] for name, ids in named.ids.items()}
    pairs = {(source, target) for source, target in named.pairs if source != target}
    edges = {
        (a, b) for source, target in pairs for a in found[source] for b in found[target] if a != b
    }
    missing = sum(not (found[source] and found[target]) for source, target in pairs)
    return np.array(sorted(edges), dtype=np.intp).reshape(-1, 2), missing
