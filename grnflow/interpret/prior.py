"""The prior as far as the engine trusted it, which its audit log tells."""

from collections.abc import Sequence
from functools import reduce

from scipy.sparse import csr_array

from grnflow.core.audit import Event
from grnflow.core.prior import Prior, PriorPart


def trusted_part(prior: Prior | None, events: Sequence[Event]) -> PriorPart | None:
    """The parts that were of use, as one, without any signs that the expression contradicts."""
    said = [event for event in events if event["event"] == "prior"]
    trusts = [event["trust"] for event in said if "trust" in event]
    useful = [part for part, t in zip(prior.parts if prior else (), trusts, strict=False) if t]
    if not useful:
        return None
    text = " ".join(event.get("message", "") for event in said)
    signs = (part.signs * (f"signs of the {part.name} were ignored" not in text) for part in useful)
    return PriorPart(
        "prior", Prior(tuple(useful)).strengths, reduce(csr_array.__add__, signs).sign()
    )
