"""The time and memory that `direct` is expected to take."""

from grnflow.contracts.engine import Cost
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.common.workload import Workload
from grnflow.engines.direct import constants


def estimate(expression: Expression, roles: Roles) -> Cost:
    design = expression.design
    load = Workload.of(expression, not (design.perturbations or design.timeline))
    genes, samples, width, sources = load.genes, load.samples, load.width, len(roles.sources)
    targets = min(genes, len(roles.targets) + constants.BACKGROUND_GENES)
    tests = 6e-7 if len(roles.targets) * samples <= constants.TESTED_VALUES else 1.2e-7
    seconds = 0.3 + width * (1.2e-7 * genes + 6e-11 * min(sources, samples) * sources)
    seconds += targets * (6e-4 + tests * samples + sources * (3e-8 + 1e-10 * width))
    size = load.bytes(24 + 8 * sources / genes, sources)
    size += 10 * targets * min(constants.SHORTLIST, sources) ** 2
    if roles.prior:  # each gene's neighbours among all, and a second matrix of scores
        seconds += 0.5 + targets * (3e-4 + 2e-8 * genes + 1e-7 * sources)
        size += 4 * roles.pairs + 40 * min(constants.FITTED_PAIRS, sources * genes)
    return Cost(seconds, size, 4 * roles.pairs, load.is_dense)
