"""What each procedure can take on, what that costs, and what it can detect."""

import numpy as np

from grnflow.contracts.engine import Cost
from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.cid import constants
from grnflow.engines.cid.paths import start_genes
from grnflow.engines.cid.published import Rules
from grnflow.engines.common.family import Family, check_pairs
from grnflow.engines.common.workload import Workload, perturbation_bytes
from grnflow.errors import UserError, counted, some
from grnflow.measures.cid import CidMeasure
from grnflow.recipe.significance import Significance

_EFFICIENCY = 0.75
"""A linear link shows almost wholly in the first cosines, which correlate slightly less."""
_LONG_PATH = 25
"""With so many genes given, the kernels no longer tell candidates apart, and a path ends."""


def check_roles(expression: Expression, roles: Roles) -> None:
    starts = start_genes(roles)
    if len(strays := np.setdiff1d(starts, roles.sources)):
        raise UserError(
            f"engine.start: a path grows from a source, but roles.sources lacks "
            f"{some(expression.genes[strays])}. Add them there, or remove them here."
        )
    check_pairs(Roles(starts, roles.targets))
    check_pairs(roles)


def check_calibrated(
    expression: Expression, roles: Roles, significance: Significance, layers: int, audit: Audit
) -> None:
    if _steps(roles, layers) > constants.MOST_STEPS:
        raise UserError(
            f"engine.layers: {counted(len(start_genes(roles)), 'path')} of {layers} layers could "
            f"hold more than {constants.MOST_STEPS:,} steps. Name fewer genes in engine.start, "
            "or remove both keys to get every direct link."
        )
    smallest = CidMeasure().perfect_p_value(len(expression.samples))
    family = Family(Roles(start_genes(roles), roles.targets).unordered_pairs, significance)
    family.state_power(expression, audit, smallest, _EFFICIENCY)


def calibrated_cost(expression: Expression, roles: Roles, layers: int) -> Cost:
    load, sources = Workload.of(expression), len(roles.sources)
    per_pair, per_target = 4e-8 + 1.2e-9 * load.width, 2e-4 + 8e-7 * load.width
    seconds = 0.3 + roles.pairs * per_pair + len(roles.targets) * per_target
    working = load.bytes(24 * len(roles.genes) / load.genes, sources) + 10_000 * sources
    working += perturbation_bytes(expression)
    return Cost(seconds, 2e7 + working + 500 * _steps(roles, layers), 4 * roles.pairs, dense=False)


def check_published(
    expression: Expression, roles: Roles, significance: Significance, rules: Rules, audit: Audit
) -> None:
    if (samples := len(expression.samples)) > constants.MOST_PUBLISHED_SAMPLES:
        raise UserError(
            f"engine.procedure: published takes at most {constants.MOST_PUBLISHED_SAMPLES:,} "
            f"samples, not {samples:,}, since its time grows as their square. Use calibrated."
        )
    if significance.permutations * samples > constants.MOST_SHUFFLED_VALUES:
        raise UserError(
            f"significance.permutations: with {samples:,} samples, cid takes at most "
            f"{constants.MOST_SHUFFLED_VALUES // samples:,}."
        )
    days = published_cost(samples, roles, significance, rules).seconds / 86_400
    if days > constants.MOST_PUBLISHED_DAYS:
        raise UserError(
            f"engine.procedure: published would take about {days:,.0f} days of one core, and its "
            f"limit is {constants.MOST_PUBLISHED_DAYS}. Name fewer start genes or targets, or "
            "use calibrated, the default."
        )
    family = Family(Roles(start_genes(roles)[:1], roles.targets).pairs, significance)
    family.state_power(expression, audit, 1 / (significance.permutations + 1), _EFFICIENCY)


def published_cost(samples: int, roles: Roles, significance: Significance, rules: Rules) -> Cost:
    """Without a correction, a path among many targets goes on until it is long."""
    targets, permutations = len(roles.targets), significance.permutations
    may_regulate = np.isin(roles.targets, roles.sources).mean()
    length = min(targets, _LONG_PATH, 3 + targets / 4)
    if rules.stop_at_target_only:
        length = min(length, 1 / max(1 - may_regulate, 1e-3))
    sources = 1 + (may_regulate * length / 2 if rules.layers > 1 else 0)
    shuffled = (4e-7 + 8e-10 * samples**2) * permutations
    per_test = 1e-5 + 5e-9 * samples**2 + 0.01 * shuffled
    per_step = 3 * shuffled + sources * (1e-3 + 1e-7 * samples**2 + targets * per_test)
    starts = len(start_genes(roles))
    held = 8 * samples**2 * (sources + 8) + 2 * permutations * samples + 4 * starts * targets
    return Cost(0.3 + starts * length * per_step, 5e7 + held)


def _steps(roles: Roles, layers: int) -> float:
    """The rows of paths.tsv, if a target has two regulators and a source four neighbours."""
    links = 2 * len(roles.targets)
    per_path = links / len(roles.sources) * 4.0 ** min(layers - 1, 20)
    return len(start_genes(roles)) * min(links, per_path)
