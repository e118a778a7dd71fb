"""A run's stages: recipe -> inputs -> prepare -> engine -> evaluate -> interpret -> outputs."""

from grnflow.contracts.acceptance import checked, without_design
from grnflow.contracts.engine import Cost, Engine
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.network import Network
from grnflow.core.seeds import seeded
from grnflow.core.study import Study
from grnflow.evaluate import check_truth, evaluate_network
from grnflow.inputs import read_dataset, read_knowledge
from grnflow.interpret import Interpreter, check_comparison
from grnflow.prepare.study import prepare_study
from grnflow.recipe.model import Recipe
from grnflow.result import Result
from grnflow.runtime.context import Context
from grnflow.runtime.machine import one_blas_thread


def acquire(recipe: Recipe, audit: Audit) -> Dataset:
    """Read or simulate the expression values."""
    with audit.timed("inputs"):
        if recipe.inputs and (simulator := recipe.inputs.simulate):
            remedy = "Ask inputs.simulate for fewer genes or samples"
            recipe.compute.refuse_beyond_budget(simulator.peak_bytes(), remedy)
            return simulator.simulate(seeded(recipe.seed, "simulate"))
        return read_dataset(recipe, audit)


def make_study(dataset: Dataset, recipe: Recipe, audit: Audit) -> Study:
    """Resolve the roles and the truth, and clean the values."""
    with audit.timed("prepare"):
        return prepare_study(dataset, read_knowledge(dataset, recipe, audit), recipe, audit)


def prepare(recipe: Recipe, dataset: Dataset, audit: Audit) -> Study:
    """Make the study, and refuse a job that cannot be done."""
    study = make_study(dataset, recipe, audit)
    check_truth(study.roles, study.truth, recipe.evaluate)
    check_comparison(study, recipe, audit)
    job = study.expression, study.roles, recipe.significance
    recipe.engine.check(*job, audit)
    cost = recipe.engine.cost(*job) or Cost(0, 0)
    needed = cost.with_matrix(study.expression, recipe.compute.memory_bytes)
    remedy = "Name fewer genes in roles.sources or roles.targets"
    recipe.compute.refuse_beyond_budget(needed, remedy)
    return study


def analyse(recipe: Recipe, study: Study, context: Context) -> Result:
    """Infer the network and score it. It is interpreted when that is asked for."""
    with context.audit.timed("infer"), one_blas_thread():
        network = recipe.engine.infer(study.expression, study.roles, recipe.significance, context)
    network = _accepted(network, recipe.engine, study, context.audit)
    if study.expression.design.strata:
        network = network.with_leading_regulators()
    return scored(recipe, study, network, context.audit)


def scored(recipe: Recipe, study: Study, network: Network, audit: Audit) -> Result:
    with audit.timed("evaluate"):
        evaluation = evaluate_network(network, study.truth, recipe.evaluate)
    events = audit.events
    return Result(
        recipe, study, network, evaluation, events, Interpreter(recipe, study, network, events)
    )


def _accepted(network: Network, engine: Engine, study: Study, audit: Audit) -> Network:
    genes, design = study.expression.genes, study.expression.design
    if type(engine).__module__.startswith("grnflow."):  # the tests check these
        return network.among(genes, study.roles)
    network = checked(network, engine.name, genes, study.roles, audit)
    if design.strata and not engine.uses_design:
        return without_design(network, engine.name, design, audit)
    return network
