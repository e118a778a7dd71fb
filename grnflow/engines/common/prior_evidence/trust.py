"""The one decision on how far to trust a prior, and what the run says of it."""

from functools import reduce

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grnflow.core.audit import Audit
from grnflow.core.prior import Prior, PriorPart
from grnflow.engines.common.job import Job
from grnflow.engines.common.prior_evidence.agreement import agreement
from grnflow.engines.common.prior_evidence.constants import (
    FULL_TRUST,
    NO_TRUST,
    POINTING_EDGES,
    POINTING_SHARE,
)
from grnflow.engines.common.prior_evidence.regulons import Regulons
from grnflow.stats.arrays import Floats


def trusted_prior(job: Job) -> Prior | None:
    """The prior as far as the expression bears it out: None if there is none, or it is of no use.

    Each part is judged alone, and they merge into one, each in proportion to its agreement.
    """
    if job.roles.prior is None:
        return None
    useful = []
    for part in job.roles.prior.parts:
        z, signs_mislead = agreement(Regulons.of(part), job.expression.matrix)
        _record(part.name, z, signs_mislead, job.context.audit)
        if signs_mislead:
            message = f"The signs of the {part.name} were ignored: the expression contradicts them."
            job.context.audit.warn("prior", message)
            part = part._replace(signs=csr_array(part.signs.shape, dtype=np.int8))
        if _trust(z):
            useful.append((z, part))
    if not useful:
        return None
    best = max(z for z, _ in useful)
    weighted = (
        part.strengths * np.float32(_trust(z) * z / (_trust(best) * best)) for z, part in useful
    )
    signs = reduce(csr_array.__add__, (part.signs for _, part in useful)).sign()
    strengths = reduce(_either, weighted)
    return Prior((PriorPart("prior", strengths, signs),), _trust(best), _common(strengths))


def with_prior_column(pairs: pd.DataFrame, job: Job) -> pd.DataFrame:
    """Given a prior, trusted or not, a table of pairs says which it holds, in `in_prior`.

    An undirected edge may be held in either direction.
    """
    if (prior := job.roles.prior) is None:
        return pairs
    sources, targets = (job.expression.rows(pairs[end]) for end in ("source", "target"))
    either_way = ~pairs["directed"].to_numpy() if "directed" in pairs else False
    held = prior.holds(sources, targets) | (either_way & prior.holds(targets, sources))
    return pairs.assign(in_prior=held)


def _trust(z: float) -> float:
    return float(np.clip((z - NO_TRUST) / (FULL_TRUST - NO_TRUST), 0, 1))


def _either(first: csr_array, second: csr_array) -> csr_array:
    """Two kinds of evidence for one edge add up as chances do."""
    return first + second - first * second


def _common(strengths: csr_array) -> Floats:
    """For each source, the strength of its best edge beyond those that may show a direction."""
    most = max(POINTING_EDGES, int(POINTING_SHARE * strengths.shape[1]))
    common = np.zeros(strengths.shape[0], strengths.dtype)
    for source in np.flatnonzero(np.diff(strengths.indptr) > most):
        own = strengths.data[strengths.indptr[source] : strengths.indptr[source + 1]]
        common[source] = np.sort(own)[-most - 1]
    return common


def _record(name: str, z: float, signs_ignored: bool, audit: Audit) -> None:
    facts = {"agreement": round(z, 2), "trust": (trust := round(_trust(z), 3))}
    facts["signs_ignored"] = bool(signs_ignored)
    if trust:
        message = (
            f"The {name} agrees with the expression, {z:.1f} standard deviations better than with "
            f"its targets shuffled, so it was trusted{'' if trust == 1 else ' in part'}."
        )
        audit.note("prior", message, **facts)
    else:
        message = (
            f"The {name} was of no use, and did not shape the result: it agrees with the "
            f"expression no better than with its targets shuffled (z = {z:.1f}; trust begins at "
            f"{NO_TRUST}). It may be too small, or about other conditions than these."
        )
        audit.warn("prior", message, **facts)
