"""What a run found, in plain words."""

import pandas as pd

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
        *_enrichment(result),
        *_comparison(result),
        *_samples(result),
        *_scores(result),
        *_prior_scores(result),
    ]


def _network(result: Result) -> list[str]:
    edges, regulators = result.edges, result.regulators
    if edges.empty:
        reason = result.network.empty_reason or "No pair of genes passed the engine's test."
        return [f"The network is empty. {reason}"]
    undirected = int((~edges["directed"]).sum())
    unknown = f"; the direction of {undirected:,} is unknown" if undirected else ""
    sentences = [f"{network_size(result)}{unknown}."]
    is_layered, ranks = result.recipe.engine.layered, result.network.regulators is not None
    for layer, kept in regulators[regulators["selected"]].groupby("layer"):
        names = some(map(result.label, kept["gene"]), _NAMED)
        if is_layered:
            sentences.append(f"Layer {layer} holds {counted(len(kept), 'regulator')}: {names}.")
        else:
            which = "leading regulators" if ranks else "candidates with the most edges"
            sentences.append(f"The {which} are {names}.")
    targets = pd.Index(result.network.genes[result.network.roles.targets])
    if len(bare := targets[~targets.isin(result.degrees.index)]):
        names = some(sorted(map(result.label, bare)), _NAMED)
        listed = f": {names}" if is_layered or len(bare) <= _NAMED else ""
        share = f"{len(bare):,} of {counted(len(targets), 'target')}"
        sentences.append(f"No edge was found for {share}{listed}.")
    return sentences


def network_size(result: Result) -> str:
    edges, genes = counted(len(result.edges), "edge"), counted(len(result.degrees), "gene")
    return f"The network has {edges} among {genes}"


def _leads(result: Result) -> list[str]:
    """Where nothing was confirmed: the shortlist, and what would confirm its best."""
    if len(result.edges) or (leads := result.leads).empty:
        return []
    names = some(dict.fromkeys(map(result.label, leads["source"])), _NAMED)
    sentence = f"Unconfirmed leads are in leads.tsv. Their regulators, best first: {names}."
    if len(more := leads["more_conditions"].head(_NAMED).dropna()):
        needed = counted(int(more.median()), f"more {result.study.expression.design.unit}")
        sentence += (
            f" If the best are real, it would take at least {needed} to give them an even chance "
            "of passing."
        )
    return [sentence]


def _enrichment(result: Result) -> list[str]:
    if (table := result.enrichment) is None:
        return []
    if table.empty:
        return ["No regulon is enriched in any of the gene sets."]
    best = table.drop_duplicates("source")
    names = (
        f"{result.label(r.source)} in {r.description or r.gene_set}" for r in best.itertuples()
    )
    return [f"Gene sets are enriched in {counted(len(best), 'regulon')}: {some(names, 3)}."]


def _comparison(result: Result) -> list[str]:
    if (table := result.comparison) is None:
        return []
    between = f"Between the groups of {result.recipe.compare},"
    if table.empty:
        return [f"{between} nothing could be compared, since there are no regulons."]
    if table["p_value"].isna().all():
        names = some(
            map(result.label, table["source"][table["kind"] == "activity"][:_NAMED]), _NAMED
        )
        return [f"{between} the activities that differ most, untested, are those of {names}."]
    passed = table[table["q_value"] <= result.recipe.significance.alpha]
    regulators = passed["source"][passed["kind"] == "activity"]
    names = f" ({some(map(result.label, regulators))})" if len(regulators) else ""
    return [
        f"{between} the activity differs for {counted(len(regulators), 'regulator')}{names}, and "
        f"the correlation for {counted(len(passed) - len(regulators), 'pair')} in the regulons."
    ]


def _samples(result: Result) -> list[str]:
    table, sentences = result.components, []
    if len(outliers := table["sample"][table["doubt"] == "outlier"]):
        sentences.append(f"Possible outliers, far from every other sample: {some(outliers)}.")
    if len(swapped := table[table["doubt"] == "swapped"]):
        names = some(f"{row.sample} (like {row.resembles})" for row in swapped.itertuples())
        sentences.append(f"Possibly swapped, as closer to another condition than its own: {names}.")
    return sentences


def _scores(result: Result) -> list[str]:
    sentences = []
    for subject in ("edges", "regulators"):
        scores = result.evaluation.get(subject)
        if not scores or scores["auroc"] is None:
            continue
        chance = scores["chance"]["average_precision"]
        ranking, kept = "the ranking", "the network has"
        if subject == "regulators" and result.recipe.engine.layered:
            ranking, kept = "the ranking for layer 1", "that layer has"
        elif subject == "regulators":
            kept = "the regulators in the network have"
        cut = f"precision {scores['precision'] or 0:.2f} and recall {scores['recall'] or 0:.2f}"
        sentences.append(
            f"Against the known {subject}, {ranking} has AUROC {scores['auroc']:.2f} and average "
            f"precision {scores['average_precision']:.3f} (chance: {chance:.3f})"
            + (f"; {kept} {cut}." if len(result.edges) else ".")
        )
    selected = result.regulators[result.regulators["selected"]]
    if "regulators" in result.evaluation and (selected["layer"] > 1).any():
        genes, known = set(selected["gene"]), result.known_regulators
        sentences.append(
            f"Over all layers, {len(genes & known):,} of {counted(len(genes), 'regulator')} are "
            f"known ones (precision {len(genes & known) / len(genes):.2f})."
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
        names = ", ".join(map(result.label, best["gene"]))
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
