"""The time and memory that `direct` is expected to take."""

from grnflow.contracts.engine import Cost
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.common.job import Job
from grnflow.engines.common.workload import Workload, perturbation_bytes
from grnflow.engines.direct import constants
from grnflow.errors import UserError
from grnflow.stats.sparse import SparseRows


def estimate(expression: Expression, roles: Roles, has_lag: bool = False) -> Cost:
    """A lag makes the views of a sparse matrix dense. Only a run shows whether there is one."""
    load = Workload.of(expression, stays_sparse=not has_lag)
    genes, samples, width, sources = load.genes, load.samples, load.width, len(roles.sources)
    targets = min(genes, len(roles.targets) + constants.BACKGROUND_GENES)
    tests = 6e-7 if len(roles.targets) * samples <= constants.TESTED_VALUES else 1.2e-7
    seconds = 0.3 + width * (1.2e-7 * genes + 6e-11 * min(sources, samples) * sources)
    seconds += targets * (6e-4 + tests * samples + sources * (3e-8 + 1e-10 * width))
    per_value = 60 if has_lag else 24
    size = load.bytes(per_value + 8 * sources / genes, sources) + perturbation_bytes(expression)
    size += 10 * targets * min(constants.SHORTLIST, sources) ** 2
    if roles.prior:  # each gene's neighbours among all, and a second matrix of scores
        seconds += 0.5 + targets * (3e-4 + 2e-8 * genes + 1e-7 * sources)
        size += 4 * roles.pairs + 40 * min(constants.FITTED_PAIRS, sources * genes)
    return Cost(seconds, size, 4 * roles.pairs, dense=False)


def require_room_for_lag(job: Job) -> None:
    """Refuse a job that fitted the budget only as long as its matrix stayed sparse."""
    if not isinstance(job.expression.matrix, SparseRows):
        return
    budget = job.context.runner.memory
    needed = estimate(job.expression, job.roles, has_lag=True).with_matrix(job.expression, budget)
    if needed > budget:
        raise UserError(
            f"Sources act with a lag here, which needs about {needed / 1e9:.2g} GB of memory, and "
            f"the budget is {budget / 1e9:.2g} GB. Choose fewer genes with prepare.genes, average "
            "the cells of each time with prepare.average, or give the job more memory "
            "(compute.memory, such as 8GB)."
        )
