"""Scoring a network against what is known."""

from typing import Any

import numpy as np

from grnflow.core.network import Network
from grnflow.core.roles import Roles
from grnflow.core.study import Truth
from grnflow.errors import UserError, counted
from grnflow.evaluate.edges import score_edges
from grnflow.evaluate.regulators import score_regulators
from grnflow.recipe.evaluate import Evaluate


def evaluate_network(network: Network, truth: Truth, settings: Evaluate) -> dict[str, Any]:
    """The content of `evaluation.json`: a section for each kind of truth that can be scored."""
    evaluation = {}
    if _can_score_edges(network.roles, truth):
        evaluation["edges"] = score_edges(network, truth, settings)
    if _can_score_regulators(network.roles, truth):
        evaluation["regulators"] = score_regulators(network, truth, settings)
    return evaluation


def check_truth(roles: Roles, truth: Truth, settings: Evaluate) -> None:
    """Before any computing, refuse a truth that the recipe names but no result could match."""
    if settings.edges and truth.edges is not None and not _can_score_edges(roles, truth):
        raise UserError(
            f"evaluate.edges: of the {counted(len(truth.edges), 'known edge')} in "
            f"{settings.edges.label}, none leads from one of roles.sources to one of "
            "roles.targets. Put the regulator in the first column, or widen the roles."
        )
    if settings.regulators and not _can_score_regulators(roles, truth):
        raise UserError(
            "evaluate.regulators: none of these genes is among roles.sources, so none can be "
            "found. Add them to the sources."
        )


def _can_score_edges(roles: Roles, truth: Truth) -> bool:
    known = truth.edges
    return known is not None and bool(roles.allow(*known.T).any())


def _can_score_regulators(roles: Roles, truth: Truth) -> bool:
    known = truth.regulators
    return known is not None and bool(np.isin(known, roles.sources).any())
