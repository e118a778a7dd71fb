"""A family of tests: its limit, its correction and its power."""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.errors import UserError, counted
from grnflow.recipe.significance import Significance
from grnflow.stats.arrays import Floats, Indices, evenly
from grnflow.stats.corrections import adjust
from grnflow.stats.correlations import critical_correlation
from grnflow.stats.transforms import unit_rows

MAX_PAIRS = 4_000_000_000
_TYPICAL_GENES = 100


def check_pairs(roles: Roles) -> None:
    """Refuse roles that allow no pair, or too many."""
    if not roles.pairs:
        raise UserError("roles: there is no pair of different genes to test. Name more genes.")
    if roles.pairs > MAX_PAIRS:
        raise UserError(
            f"roles: {roles.pairs:,} pairs are more than the limit of {MAX_PAIRS:,}. "
            "List the regulators in roles.sources, or filter the genes."
        )


@dataclass(frozen=True)
class Family:
    """So many tests under one correction. Only those that may pass need be held."""

    tests: int
    significance: Significance

    def q_values(self, p_values: Floats, repeats: Indices | None = None) -> Floats:
        """The tests that are not given count as failures."""
        return adjust(p_values, self.significance.correction, self.tests, repeats)

    @property
    def single_link_alpha(self) -> float:
        """The p-value that a link needs if it is the only one."""
        return float(self.significance.alpha / (self.q_values(np.array([1e-100]))[0] * 1e100))

    def why_none_passed(self, smallest: float, subject: str = "pair") -> str:
        best = f"the smallest p-value is {smallest:.2g}" if smallest < 1 else "none came close"
        return (
            f"No {subject} is significant after the correction for {counted(self.tests, 'test')}: "
            f"{best}, and a lone link needs {self.single_link_alpha:.2g}. Use more conditions, "
            "name fewer sources and targets, or read the ranking as a list of guesses."
        )

    def state_power(
        self, expression: Expression, audit: Audit, smallest: float = 0, efficiency: float = 1
    ) -> None:
        """Say how strong a link must be. The test's p-values stop at `smallest`, and it makes
        this share of the use of the samples that Pearson's does."""
        samples, level, design = len(expression.samples), self.single_link_alpha, expression.design
        setting = f"With {counted(samples, 'sample')} and {counted(self.tests, 'test')}"
        # Of the N! orders of the samples, two match a gene perfectly.
        if (smallest := max(smallest, 2 * np.exp(-lgamma(samples + 1)))) > level:
            audit.warn(
                "power",
                f"{setting}, not even a perfect link is significant on its own: it needs p <= "
                f"{level:.2g}, and cannot go below {smallest:.2g}. Use more samples or fewer "
                "genes, or read the ranking as a list of guesses.",
            )
            return
        r, between = critical_correlation(level, efficiency * (samples - 2)), ""
        if strata := design.strata:
            some = unit_rows(expression.matrix[evenly(len(expression.genes), _TYPICAL_GENES)])
            r_between, r = strata.critical_correlations(some, level, efficiency)
            if r_between > r + 0.01:
                needed = f"about {r_between:.2f}" if r_between < 0.995 else "more than is possible"
                unit = "group" if design.unit == "sample" else design.unit
                between = f" One that shows only from {unit} to {unit} needs {needed}."
        message = f"{setting}, a lone link needs a correlation of about {r:.2f}.{between}"
        audit.note("power", message, correlation=r, between=between.strip())

    def restate_power(self, samples: int, penalty: float, audit: Audit) -> None:
        """Replace the statement, if tests that count so few samples, and multiply their p-values
        by this penalty, need more than it said."""
        r = critical_correlation(self.single_link_alpha / penalty, samples - 2)
        for event in [event for event in audit.events if event["event"] == "power"]:
            if r > event.get("correlation", 1) + 0.02:
                audit.events.remove(event)
                message = (
                    f"With this model's misfit and {counted(self.tests, 'test')}, a lone link "
                    f"needs a correlation of about {r:.2f}. {event['between']}"
                )
                audit.note("power", message.strip(), correlation=r)


def edge_rule(significance: Significance) -> str:
    """The clause that a methods paragraph needs."""
    correction = significance.correction
    corrected = (
        "uncorrected" if correction == "none" else f"corrected ({correction}) over all pairs"
    )
    return f"its p-value, {corrected}, is at most {significance.alpha:g}"
