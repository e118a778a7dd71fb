"""What the columns of `direct`'s tables mean."""

from grnflow.core.meanings import ORIENTED_BY, Meaning, Meanings
from grnflow.engines.direct.constants import HALVES, LEAST_EXPRESSION_FACTOR

MEANINGS: Meanings = {
    "score": "How well the source explains the target, given all other sources. It has no upper "
    "limit, and compares pairs within this run only. With a trusted prior, it is the odds of an "
    "edge: fit to rank by, but no probability.",
    "partial_correlation": "The correlation that is left given the target's better-ranked "
    "sources. For a U-shape: positive for a valley, negative for a peak.",
    "stability": f"The share of {HALVES} random halves of the samples, or of the conditions, in "
    "which the source is chosen again for this target. 1 is best.",
    "probability": "The share of sampled sparse networks that hold this edge, in this direction. "
    "It means little if the run says that such networks explain the data poorly.",
    "lead": "The pair's evidence, over the least that an edge needs to stand out from the other "
    "sources. 1 or more passes.",
    "effect": "How far the target moves when the source is perturbed, in standard errors. Empty "
    "if the source was not perturbed.",
    "expression_factor": "How many times the expression raises the pair's odds. An edge of the "
    f"prior needs {LEAST_EXPRESSION_FACTOR:g}.",
    "activity_correlation": "The target's correlation with the source's activity, as its other "
    "targets in the prior show it. Empty if that was not tested.",
    "oriented_by": ORIENTED_BY,
    "rejected.p_value": "How often chance alone would give so strong a link, for one pair taken "
    "alone. It is set to 1 where the pair could not have passed.",
    "rejected.reason": Meaning(
        "Why the pair is no edge.",
        {
            "no_lead": "It does not stand out from the target's other sources. It is significant "
            "or, in a very large job, was not tested.",
            "not_significant": "Chance could have given it, among so many pairs.",
        },
    ),
}
