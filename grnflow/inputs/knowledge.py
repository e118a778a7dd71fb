"""The genes and edges that a recipe names, matched to the matrix."""

from dataclasses import replace

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.knowledge import Knowledge
from grnflow.errors import UserError, at_key, counted
from grnflow.inputs.budget import reading_within
from grnflow.inputs.gene_lists import GeneFinder
from grnflow.inputs.gene_sets import read_gene_sets
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.named_edges import matched, named_edges
from grnflow.inputs.perturbed import read_perturbed
from grnflow.inputs.prior import read_prior
from grnflow.inputs.symbols import read_symbols
from grnflow.recipe.model import Recipe


def read_knowledge(dataset: Dataset, recipe: Recipe, audit: Audit) -> Knowledge:
    """Read the symbols, the gene sets and lists, the prior and the truth."""
    with reading_within(recipe.compute.memory_bytes):
        return _knowledge(dataset, recipe, audit)


def _knowledge(dataset: Dataset, recipe: Recipe, audit: Audit) -> Knowledge:
    symbols = dict(dataset.symbols)
    if recipe.inputs and recipe.inputs.symbols:
        by_id = IdMatcher(dataset.genes, aliases=dataset.aliases)
        symbols |= read_symbols(recipe.inputs.symbols, by_id, audit)
    matcher = IdMatcher(dataset.genes, symbols, dataset.aliases)
    with at_key("gene_sets"):
        sets = read_gene_sets(recipe.gene_sets or (), matcher, audit)
    finder = GeneFinder(matcher, list(dataset.samples), dataset.gene_sets, audit, sets)
    knowledge = Knowledge(symbols, _role_lists(recipe, finder), gene_sets=sets)
    known = recipe.evaluate
    sources = [] if recipe.roles.sources == "all" else knowledge.lists["roles.sources"]
    knowledge = replace(
        knowledge,
        prior=read_prior(dataset, recipe, finder, sources),
        perturbed=read_perturbed(dataset.sample_sheet, recipe, matcher, audit),
    )
    if known.edges:
        edges = named_edges("evaluate.edges", known.edges, finder, sources)
        knowledge = replace(knowledge, edges=edges)
    elif dataset.true_edges is not None:
        knowledge = replace(knowledge, edges=matched("", dataset.true_edges, finder))
    if known.regulators:
        genes, lacking = finder.resolve("evaluate.regulators", known.regulators)
        knowledge = replace(knowledge, regulators=genes, regulators_missing=lacking)
    return knowledge


def _role_lists(recipe: Recipe, finder: GeneFinder) -> dict[str, list[str]]:
    """The ids of the sources, the targets and the engine's own lists, by recipe key."""
    allowed = set(finder.resolve("prepare.genes", recipe.prepare.genes)[0])
    lists = {}
    for name, genes in recipe.roles:
        key = f"roles.{name}"
        lists[key] = [gene for gene in finder.resolve(key, genes)[0] if gene in allowed]
        if not lists[key] and recipe.prepare.genes != "all":
            raise UserError(f"{key} and prepare.genes have no gene in common. Widen one of them.")
    if barred := [gene for gene in finder.matcher.genes if gene not in allowed]:
        message = f"Only the {counted(len(allowed), 'gene')} in prepare.genes may take a role."
        finder.audit.note("roles_restricted", message, genes=barred)
    for name, genes in recipe.engine.gene_lists().items():
        found = finder.resolve(f"engine.{name}", genes)[0]
        lists[f"engine.{name}"] = (
            [*lists["roles.sources"], *lists["roles.targets"]] if genes == "all" else found
        )
    return lists
