"""What each procedure can take on, what that costs, and what it can detect."""

from math import lgamma, log

import numpy as np
from scipy.special import ndtri

from grnflow.contracts.engine import Cost
from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.cid.admission import Family
from grnflow.engines.cid.paths import start_genes
from grnflow.engines.cid.published import Rules
from grnflow.engines.common.family import check_pairs
from grnflow.errors import UserError, counted, some
from grnflow.recipe.significance import Significance
from grnflow.stats.dependence import cosine_terms

MOST_STEPS = 10_000_000
MOST_PUBLISHED_SAMPLES = 1000
MOST_SHUFFLED_VALUES = 100_000_000
MOST_PUBLISHED_DAYS = 7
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
    samples: int, roles: Roles, significance: Significance, layers: int, audit: Audit
) -> None:
    if _steps(roles, layers) > MOST_STEPS:
        raise UserError(
            f"engine.layers: {counted(len(start_genes(roles)), 'path')} of {layers} layers could "
            f"hold more than {MOST_STEPS:,} steps. Name fewer genes in engine.start, or remove "
            "both keys to get every direct link."
        )
    family = Family(Roles(start_genes(roles), roles.targets), significance)
    smallest = cosine_terms(np.arange(samples, dtype=float)[None]).smallest_p_value()
    _state_power(samples, family.tests, family.lone_level, smallest, "Use more samples", audit)


def calibrated_cost(samples: int, roles: Roles, layers: int) -> Cost:
    genes, targets = len(np.union1d(roles.sources, roles.targets)), len(roles.targets)
    per_pair, per_target = 4e-8 + 1.2e-9 * samples, 2e-5 + 2.5e-6 * samples
    seconds = 0.3 + roles.pairs * per_pair + targets * per_target
    working = 24 * genes * samples + 4 * roles.pairs + 10_000 * len(roles.sources)
    return Cost(seconds, 5e7 + working + 500 * _steps(roles, layers))


def check_published(
    samples: int, roles: Roles, significance: Significance, rules: Rules, audit: Audit
) -> None:
    if samples > MOST_PUBLISHED_SAMPLES:
        raise UserError(
            f"engine.procedure: published takes at most {MOST_PUBLISHED_SAMPLES:,} samples, not "
            f"{samples:,}, since its time grows as their square. Use calibrated, the default."
        )
    if significance.permutations * samples > MOST_SHUFFLED_VALUES:
        raise UserError(
            f"significance.permutations: with {samples:,} samples, cid takes at most "
            f"{MOST_SHUFFLED_VALUES // samples:,}."
        )
    days = published_cost(samples, roles, significance, rules).seconds / 86_400
    if days > MOST_PUBLISHED_DAYS:
        raise UserError(
            f"engine.procedure: published would take about {days:,.0f} days of one core, and its "
            f"limit is {MOST_PUBLISHED_DAYS}. Name fewer start genes or targets, or use "
            "calibrated, the default."
        )
    family = Family(Roles(start_genes(roles)[:1], roles.targets), significance)
    smallest = max(1 / (significance.permutations + 1), np.exp(log(2) - lgamma(samples + 1)))
    remedy = "Use more samples or permutations"
    _state_power(samples, family.tests, family.lone_level, smallest, remedy, audit)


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


def _state_power(
    samples: int, tests: int, level: float, smallest: float, remedy: str, audit: Audit
) -> None:
    setting = f"With {counted(samples, 'sample')} and {counted(tests, 'test')} at the first step"
    if smallest > level:
        audit.warn(
            "power",
            f"{setting}, not even a perfect link is significant on its own: it needs p <= "
            f"{level:.2g}, and cannot go below {smallest:.2g}. {remedy}, or fewer genes.",
        )
        return
    # A linear link shows almost wholly in the first cosines, whose correlation is slightly lower.
    r = np.tanh(-ndtri(level / 2) / np.sqrt(0.75 * max(1, samples - 3)))
    audit.note(
        "power", f"{setting}, a lone link with a correlation of {r:.2f} is found half of the time."
    )
