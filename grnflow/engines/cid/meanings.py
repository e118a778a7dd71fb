"""What the columns of `cid`'s tables mean."""

from grnflow.core.meanings import ORIENTED_BY, Meaning, Meanings, permutation_floor
from grnflow.engines.cid.verdicts import AMBIGUOUS, DIRECT, EXPLAINED, NOT_SIGNIFICANT

_SHARED: Meanings = {
    "edges.layer": "Steps from the nearest start gene.",
    "paths.layer": "Steps from the start gene.",
    "cid": Meaning(
        "How much the target tells of the source, from 0 to 1, in a relation of any shape.",
        heading="CID",
    ),
    "cid_reverse": Meaning("How much the source tells of the target.", heading="reverse CID"),
    "oriented_by": ORIENTED_BY._replace(
        values={
            **ORIENTED_BY.values,
            "asymmetry": "The CID is stronger this way round. That is right about half the time.",
            "hubs": "The source has at least two more neighbours.",
            "conflict": "Paths disagree. It is listed the majority's way, as undirected.",
        }
    ),
    "paths": "How many start genes' paths hold the edge.",
    "paths_reversed": "How many of them point it the other way.",
    "start": "The gene that the path grew from.",
    "step": "The step's place in that path.",
    "added": "The gene that the step added or linked.",
    "runner_up_source": "The source of the step's second-best choice.",
    "runner_up_target": "The target of that choice.",
    "runner_up_score": "Its score.",
    "runner_up_p_value": "Its p-value.",
}
_SCORE = "How strongly the two genes depend on each other, from 0 to 1, in any smooth relation."
CALIBRATED: Meanings = {
    **_SHARED,
    "score": _SCORE,
    "ranking.score": f"{_SCORE} A target's first edge has 2 added, and its later ones 1.",
    "p_direct": "Small if no other source explains the link. Above 0.05, the link is real but "
    "may be indirect.",
    "turn": "1 for the source that the target took first, 2 for the next, and so on.",
    "p_added": "Small if the source adds to those that the target took before.",
    "runner_up": "The next best source at that turn.",
    "outcome": Meaning(
        "What became of the link.",
        {
            DIRECT: "It is kept, and no other source explains it.",
            AMBIGUOUS: "It is kept, but another source would explain it as well.",
            EXPLAINED: "It is significant, but other links explain it.",
            NOT_SIGNIFICANT: "Chance could have given it, among so many pairs.",
        },
    ),
}


def published(permutations: int) -> Meanings:
    plain = "The plain CID of the start gene, given the target; from 0 to 1."
    floor = permutation_floor(permutations)
    return {
        **_SHARED,
        "score": "The partial CID, given the rest of the path: how much the step adds, up to 1.",
        "ranking.score": plain,
        "leads.score": plain,
        "p_value": f"How often shuffled samples gave so strong a step. {floor}",
        "q_value": "The same, after any `significance.correction`. The paper makes none.",
        "p_swapped": "The step's p-value with its genes swapped. Empty means not significant.",
    }
