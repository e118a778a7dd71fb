"""The family of source-target pairs that an engine tests: its size, its limit and its level."""

import numpy as np

from grnflow.core.roles import Roles
from grnflow.errors import UserError
from grnflow.recipe.significance import Significance
from grnflow.stats.corrections import adjust

MAX_PAIRS = 4_000_000_000


def check_pairs(roles: Roles) -> None:
    """Refuse roles that allow no pair, or too many."""
    if not roles.pairs:
        raise UserError("roles: there is no pair of different genes to test. Name more genes.")
    if roles.pairs > MAX_PAIRS:
        raise UserError(
            f"roles: {roles.pairs:,} pairs are more than the limit of {MAX_PAIRS:,}. "
            "List the regulators in roles.sources, or filter the genes."
        )


def count_tests(roles: Roles, symmetric: bool) -> int:
    """The pairs to test. Under a symmetric measure, two genes with both roles are one pair."""
    dual = len(np.intersect1d(roles.sources, roles.targets))
    return roles.pairs - (dual * (dual - 1) // 2 if symmetric else 0)


def lone_level(significance: Significance, tests: int) -> float:
    """The p-value that a link needs if it is the only one."""
    penalty = adjust(np.array([1e-100]), significance.correction, tests)[0] * 1e100
    return float(significance.alpha / penalty)
