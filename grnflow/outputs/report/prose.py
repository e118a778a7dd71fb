"""The report's sentences."""

from collections.abc import Iterator

import grnflow
from grnflow.contracts.plugin import Plugin
from grnflow.core.audit import Event
from grnflow.errors import counted
from grnflow.result import Result

_STEPS = ("batch", "averaged", "design")


def messages(result: Result) -> dict[str, list[str]]:
    """What the audit log says, by level. Notes that only describe an input are `reading`."""
    said: dict[str, list[str]] = {"warning": [], "note": [], "reading": []}
    for event in result.audit:
        routine = event["level"] == "note" and event["event"] == "input" and not event.get("genes")
        if event["level"] in said:
            said["reading" if routine else event["level"]].append(event["message"])
    return said


def counts(result: Result) -> dict[str, int]:
    """The headline numbers."""
    regulators = result.regulators
    return {
        "edges": len(result.edges),
        "genes in the network": len(result.nodes),
        "regulators selected": regulators.loc[regulators["selected"], "gene"].nunique(),
        "candidates": len(result.study.roles.sources),
        "samples": len(result.study.expression.samples),
    }


def methods(result: Result) -> str:
    """A paragraph for a paper: the data, the engine's own account, the settings and the outcome."""
    recipe, roles = result.recipe, result.study.roles
    genes, samples = result.study.expression.values.shape
    settings = recipe.engine.model_dump(mode="json", exclude=set(recipe.engine.gene_lists()))
    settings |= recipe.significance.model_dump(mode="json") | {"seed": recipe.seed}
    sentences = [
        *_preparation(result.audit),
        f"Expression of {counted(genes, 'gene')} in {counted(samples, 'sample')}, after "
        f"preparation, was analysed with grnflow {grnflow.__version__}, with "
        f"{counted(len(roles.sources), 'candidate regulator')} and "
        f"{counted(len(roles.targets), 'possible target')}.",
        recipe.engine.methods(recipe.significance),
        *(event["message"] for event in result.audit if event["event"] == "prior"),
        f"The settings of the {recipe.engine.name} engine were: {_settings(settings)}.",
        f"The network has {counted(len(result.edges), 'edge')} among "
        f"{counted(len(result.nodes), 'gene')}.",
    ]
    sentences += _interpretation(result)
    if known := [subject for subject in ("edges", "regulators") if subject in result.evaluation]:
        sentences.append(
            f"The whole ranking was scored against known {' and '.join(known)} by the area under "
            "the ROC curve and by average precision."
        )
    if result.evaluation.get("edges", {}).get("rule") == "dream5":
        sentences.append(
            "As in DREAM5, only pairs of a regulator with a known edge and a gene of the gold "
            "standard were scored."
        )
    return " ".join(sentences)


def citations(result: Result) -> list[str]:
    """The sources of the engine, its measure and any simulator."""
    plugins = (plugin for _, plugin in result.recipe.find(Plugin))
    return list(dict.fromkeys(plugin.citation for plugin in plugins if plugin.citation))


def _interpretation(result: Result) -> Iterator[str]:
    if len(regulons := result.regulons):
        filled = "" if regulons["confirmed"].all() else ", filled up with its best-ranked pairs"
        yield (
            f"A regulon is a regulator's edges{filled}, and its activity is the weighted sum of "
            "their standardised expression."
        )
    if result.enrichment is not None:
        yield (
            "Regulons were tested for gene sets by the hypergeometric test, against the genes that "
            "could have been targets, with the Benjamini-Hochberg correction over all tests."
        )
    yield from (event["message"] for event in result.audit if event["event"] == "compare")
    if result.comparison is not None and result.comparison["p_value"].notna().any():
        yield (
            "Activities were compared by F tests on those units' means, which the regulator's "
            "transcript or prior targets had to pass too, and edges by their correlations' Fisher "
            "z. The two kinds shared one false discovery rate."
        )


def _preparation(events: list[Event]) -> Iterator[str]:
    """What was done to the values, without the advice that other notes carry."""
    dropped = []
    for event in events:
        if event["level"] == "note" and ("scale" in event or event["event"] in _STEPS):
            yield event["message"]
        for noun in ("gene", "sample"):
            if event["event"] == f"{noun}s_dropped" and "reason" in event:
                dropped.append(f"{counted(len(event[f'{noun}s']), noun)} ({event['reason']})")
    if dropped:
        yield f"Preparation left out {', '.join(dropped)}."


def _settings(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{key} = ({_settings(item)})"
            if isinstance(item, dict | list)
            else f"{key} = {_settings(item)}"
            for key, item in value.items()
        )
    if isinstance(value, list):
        return ", ".join(map(_settings, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
