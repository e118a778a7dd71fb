"""What a run found, in plain words."""

from grnflow.errors import counted, some
from grnflow.result import Result

_NAMED = 8
_BEST_BY_PRIOR = 5


def findings(result: Result) -> list[str]:
    """A few sentences: the network's size, its leading regulators and how it scored."""
    return [
        *_network(result),
        *_prior(result),
        *_leads(result),
        *_scores(result),
        *_prior_scores(result),
    ]


def _network(result: Result) -> list[str]:
    edges, regulators = result.edges, result.regulators
    if edges.empty:
        reason = result.network.empty_reason or "No pair of genes passed the engine's test."
        return [f"The network is empty. {reason}"]
    undirected = int((~edges["directed"]).sum())
    size = (
        f"The network has {counted(len(edges), 'edge')} among {counted(len(result.nodes), 'gene')}"
    )
    sentences = [size + (f"; the direction of {undirected:,} is unknown." if undirected else ".")]
    for layer, kept in regulators[regulators["selected"]].groupby("layer"):
        names = some(map(result.symbol, kept["gene"]), _NAMED)
        if result.recipe.engine.layered:
            sentences.append(f"Layer {layer} holds {counted(len(kept), 'regulator')}: {names}.")
        else:
            sentences.append(f"The candidates with the most edges are {names}.")
    return sentences


def _leads(result: Result) -> list[str]:
    """Where nothing was confirmed: the shortlist, and what would confirm its best."""
    if len(result.edges) or (leads := result.leads).empty:
        return []
    names = some(dict.fromkeys(map(result.symbol, leads["source"])), _NAMED)
    sentence = f"Unconfirmed leads are in leads.tsv. Their regulators, best first: {names}."
    if len(more := leads["more_conditions"].head(_NAMED).dropna()):
        needed = counted(int(more.median()), f"more {result.study.expression.design.unit}")
        sentence += f" If links of their strength are real, about {needed} would confirm them."
    return [sentence]


def _scores(result: Result) -> list[str]:
    sentences = []
    for subject in ("edges", "regulators"):
        scores = result.evaluation.get(subject)
        if not scores or scores["auroc"] is None:
            continue
        chance = scores["chance"]["average_precision"]
        sentences.append(
            f"Against the known {subject}, the ranking has AUROC {scores['auroc']:.2f} and average "
            f"precision {scores['average_precision']:.3f} (chance: {chance:.3f}); the network has "
            f"precision {scores['precision'] or 0:.2f} and recall {scores['recall'] or 0:.2f}."
        )
    return sentences


def _prior(result: Result) -> list[str]:
    edges, regulators, sentences = result.edges, result.regulators, []
    if "in_prior" in edges and len(edges):
        held = int(edges["in_prior"].sum())
        sentences.append(
            f"Of its edges, {held:,} confirm the prior and {len(edges) - held:,} are new."
        )
    if "p_prior" in regulators:
        best = regulators[regulators["layer"] == 1].head(_BEST_BY_PRIOR)
        names = ", ".join(map(result.symbol, best["gene"]))
        sentences.append(
            f"By the prior and the expression together, the best candidates are {names}. One that "
            "its own transcript does not confirm stays out of the network."
        )
    return sentences


def _prior_scores(result: Result) -> list[str]:
    scores = result.evaluation.get("edges", {})
    subjects = {
        "prior": "The prior alone has",
        "outside_prior": "Outside the prior, the ranking has",
    }
    return [
        f"{subject} average precision {scores[key]['average_precision']:.3f} "
        f"(chance: {scores[key]['chance']['average_precision']:.3f})."
        for key, subject in subjects.items()
        if key in scores
    ]
