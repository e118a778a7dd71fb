"""The network under a prior: a source may also pass by its activity, never by the prior alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from grnflow.engines.common.job import Job
from grnflow.engines.common.prior_evidence import Regulons
from grnflow.engines.direct import constants
from grnflow.engines.direct.profiles import Profiles
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.correlations import paired_test
from grnflow.stats.rows import Matrix
from grnflow.stats.strata import Strata
from grnflow.stats.transforms import unit_rows

_TASK_VALUES = 250_000


def tested_with_prior(
    job: Job, pairs: pd.DataFrame, profiles: Profiles, regulons: Regulons, samples: int
) -> pd.DataFrame:
    """The transcripts' tests, with the activity's wherever a likely edge does better by that.

    An activity is the regulon's other targets, so it shows the sign only if the prior has signs.
    """
    sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    places, held = regulons.places(sources), regulons.holds(sources, targets)
    supported = pairs["expression_factor"].to_numpy() >= constants.LEAST_EXPRESSION_FACTOR
    likely = np.flatnonzero((places >= 0) & supported & (pairs["score"].to_numpy() >= 1))
    views = [(view, regulons.activities(view)) for view in (profiles.responses, profiles.damped)]
    parts = blocks(len(likely), max(16, _TASK_VALUES // len(job.expression.samples)))
    own = regulons.signed_excess(places[likely], targets[likely])
    tasks = [(places[likely[part]], targets[likely[part]], own[part]) for part in parts]
    shared = views, samples, job.expression.design.strata
    r, p_activity = np.full(len(pairs), np.nan), np.ones(len(pairs))
    tests = job.context.map("Testing activities", against_activities, tasks, *shared)
    r[likely], p_activity[likely] = np.hstack([np.empty((2, 0)), *tests])

    p_transcript = np.where(held & ~supported, 1, pairs["p_value"])
    knows_sign = (p_activity < p_transcript) & ((regulons.signs != 0).sum(axis=1)[places] > 0)
    # A transcript with under half the activity's evidence may have its sign by chance.
    signs = np.where(p_activity < p_transcript**2, 0, pairs["sign"])
    return pairs.assign(
        p_value=np.minimum(p_activity, p_transcript),
        sign=np.where(knows_sign, np.sign(r), signs),
        activity_correlation=r,
        lead=np.where(
            places >= 0, pairs[["lead", "score"]].max(axis=1), pairs["lead"] / constants.PRIOR_LEAD
        ),
    )


def against_activities(
    task: tuple[Indices, Indices, Floats],
    views: list[tuple[Matrix, Floats]],
    samples: int,
    strata: Strata | None,
) -> Floats:
    """Each target's correlation with its regulator's activity without it, and the p-value.

    Almost any sum of genes follows the programmes that most genes share, so the link must hold
    with one sign both as measured and damped. `own` is the target's weight in the activity.
    """
    regulators, targets, own = task
    (r, p_measured), (damped, p_damped) = (
        paired_test(
            unit_rows(sums[regulators] - own[:, None] * view[targets]),
            view[targets],
            samples,
            strata,
        )
        for view, sums in views
    )
    p_values = constants.ACTIVITY_PENALTY * np.maximum(p_measured, p_damped)
    return np.array([r, np.where(r * damped > 0, np.minimum(p_values, 1), 1)])


def describe_prior_evidence(pairs: pd.DataFrame) -> Iterator[str]:
    """For `explain`: what the expression added to the prior, for some rows of tested pairs."""
    for pair in pairs.itertuples() if "expression_factor" in pairs else ():
        yield (
            f"The prior {'holds' if pair.in_prior else 'lacks'} this edge, and the expression "
            f"multiplies its odds by {pair.expression_factor:.3g}."
        )
        if pair.in_prior and pair.expression_factor < constants.LEAST_EXPRESSION_FACTOR:
            yield f"A prior edge needs a factor of {constants.LEAST_EXPRESSION_FACTOR} to pass."
        if pd.notna(pair.activity_correlation):
            yield (
                f"{pair.target} has a correlation of {pair.activity_correlation:.2f} with the "
                f"activity of {pair.source}, as its other targets show it. Either this test or the "
                "transcript's may pass an edge. The partial correlation is the transcript's alone."
            )
