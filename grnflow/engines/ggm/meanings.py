"""What the columns of `ggm`'s tables mean."""

from grnflow.core.meanings import ORIENTED_BY, Meaning, Meanings, permutation_floor
from grnflow.engines.ggm.constants import RESAMPLED_SHARE, RESAMPLES

_OUTCOMES = {
    "selected": "It is a regulator in this layer.",
    "outranked": "It passed, but the layer was full.",
}
_SHARED: Meanings = {
    "layer": "Layer 1 regulates your targets, layer 2 regulates layer 1, and so on. The targets "
    "are layer 0.",
    "edges.correlation": "The two genes' correlation as measured, from -1 to 1.",
    "edges.triplets": "How many of the target's correlations in its layer the source changes.",
    "regulators.triplets": "How many pairs of genes below have their correlation changed by it.",
    "z": "The candidate regulator.",
    "x": "One gene below.",
    "y": "Another gene below.",
    "triplets.effect": Meaning(
        "What z does to the correlation of x and y.",
        {"enhancing": "It is weaker given z.", "impairing": "It is stronger given z."},
    ),
    "r": "The correlation of x and y.",
    "p_r": "The p-value of that correlation.",
    "triplets.partial": "Their correlation given z.",
    "p_partial": "The p-value of that partial correlation.",
    "difference": "The correlation less the partial correlation.",
    "se": "The standard error of the difference.",
    "p_difference": "The p-value of the difference.",
    "q_difference": "The same, corrected over the layer's triplets.",
}


def _outcomes(values: dict[str, str]) -> Meanings:
    return {
        "outcome": Meaning("The first test that the candidate failed, if any.", _OUTCOMES | values),
        "leads.reason": Meaning("Why its source is not in layer 1.", _OUTCOMES | values),
    }


PUBLISHED: Meanings = {
    **_SHARED,
    **_outcomes({"no_triplet": "It changes the correlation of no pair of genes below."}),
    "score": "The share of the target's pairs whose correlation the source changes, from 0 to 1.",
    "edges.p_value": "That of the edge's strongest triplet. 0 stands for one too small to compute.",
    "regulators.score": "Its number of triplets. Compare within a layer only.",
    "regulators.targets": Meaning(
        "The genes below that are in its triplets.", heading="genes in its triplets"
    ),
    "summed_z": "The summed strength of its triplets, which breaks ties.",
    "penalty": "The penalty that was tried. A higher one keeps fewer regulators.",
    "size": "The regulators that it keeps.",
    "wscca.correlation": "How well those follow the layer below, in held-out samples.",
    "correlation_se": "The standard error of that correlation.",
    "chosen": "Whether this penalty was taken.",
}


def calibrated(permutations: int) -> Meanings:
    outcomes = {
        "not_significant": "The best candidate on shuffled samples too often scores as well.",
        "not_specific": "It follows the genes below no better than candidates follow random genes.",
        "no_link": "It follows the genes below as a set, but no single one significantly.",
        "beaten": "Every gene that it follows is better explained by another candidate.",
        "downstream": "A perturbation, the prior or time shows it to lie below these genes.",
    }
    return {
        **_SHARED,
        **_outcomes(outcomes),
        "score": "The size of the two genes' correlation, from 0 to 1: the weaker of the measured "
        "and the damped one, less what ties, outliers and the design could explain.",
        "damped_correlation": "The correlation after damping what all genes share, such as tissue "
        "or growth rate.",
        "oriented_by": ORIENTED_BY,
        "regulators.score": "Its mean squared damped correlation with the genes below, from 0 to "
        "1. With a trusted prior, it is instead the summed evidence of the prior and the "
        "expression, as -log p. Compare within a layer only.",
        "p_adjusted": Meaning(
            "How often the best of all candidates scored as well on shuffled samples. "
            + permutation_floor(permutations),
            heading="adjusted p-value",
        ),
        "by_chance": "How many candidates score as well for a random set of genes, on average.",
        "stability": f"The share of {RESAMPLES} resamples of {RESAMPLED_SHARE:.0%} of the samples, "
        "or of the conditions, in which it is selected again. 1 is best.",
        "regulators.targets": Meaning(
            "The genes below that it follows significantly. This counts those that another "
            "candidate explains better, which are no edges.",
            heading="genes followed",
        ),
        "lag": "The time steps over which its level was averaged to fit the genes below, if any.",
        "expression_score": "Its mean squared damped correlation with the genes below.",
        "prior_targets": "How many of the genes below the prior gives it as targets.",
        "p_prior": "Of having so many by chance. Empty if the prior does not know it.",
        "p_activity": "Roughly, of the genes below following its other prior targets by chance.",
        "leader": "The candidate that explains the target better.",
        "beaten.partial": "The damped correlation that is left, given the leader.",
    }
