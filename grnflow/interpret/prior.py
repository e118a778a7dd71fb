"""The prior as far as the engine trusted it, which its audit log tells."""

from collections.abc import Sequence
from functools import reduce

from scipy.sparse import csr_array

from grnflow.core.audit import Event
from grnflow.core.prior import Prior, PriorPart


def trusted_part(prior: Prior | None, events: Sequence[Event]) -> PriorPart | None:
    """The parts that were of use, as one, without any signs that the expression contradicts."""
    verdicts = [event for event in events if event["event"] == "prior" and "trust" in event]
    judged = zip(prior.parts if prior else (), verdicts, strict=False)
    useful = [
        part._replace(signs=part.signs * (not verdict["signs_ignored"]))
        for part, verdict in judged
        if verdict["trust"]
    ]
    if not useful:
        return None
    signs = reduce(csr_array.__add__, (part.signs for part in useful)).sign()
    return PriorPart("prior", Prior(tuple(useful)).strengths, signs)
