"""The report's sentences."""

import re
from collections.abc import Iterator

import grnflow
from grnflow.contracts.plugin import Plugin
from grnflow.core.audit import Event
from grnflow.errors import counted, some
from grnflow.outputs.groups import Groups
from grnflow.outputs.summary import network_size
from grnflow.result import Result

_STEPS = ("repeated_ids", "batch", "averaged", "depth", "design", "low_counts", "perturbed")
_REPAIRS = ("stray_values", "missing_values")
"""Steps that are logged as warnings."""
_ADVICE = re.compile(r"(?<=\.) (If|To) [a-z].*")
_BH = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 57:289."
)


def messages(result: Result) -> dict[str, list[str]]:
    """What the audit log says, by level. Notes that only describe an input are `reading`,
    and those on the design are `design`."""
    said: dict[str, list[str]] = {"warning": [], "note": [], "reading": [], "design": []}
    for event in result.audit:
        routine = event["level"] == "note" and event["event"] == "input" and not event.get("genes")
        if event["level"] == "note" and event["event"] in ("design", "perturbed"):
            said["design"].append(event["message"])
        elif event["level"] in said:
            said["reading" if routine else event["level"]].append(event["message"])
    return said


def counts(result: Result) -> dict[str, int]:
    """The headline numbers."""
    regulators = result.regulators
    kept = "candidates with an edge" if result.network.regulators is None else "regulators selected"
    return {
        "edges": len(result.edges),
        "genes with an edge": len(result.degrees),
        "candidate regulators": len(result.study.roles.sources),
        kept: regulators.loc[regulators["selected"], "gene"].nunique(),
        "samples": len(result.study.expression.samples),
    }


def design(result: Result) -> list[str]:
    """The design as understood, and the groups that the plots mark."""
    said = messages(result)["design"]
    labels, design = result.interpretation.labels, result.study.expression.design
    if not any(design.summary in sentence for sentence in said):
        said.insert(0, f"The design is {design.summary}.")
    if sizes := [f"{name} ({(labels == name).sum():,})" for name in Groups.among(labels).names]:
        total = len(set(labels) - {""})
        which = "these" if len(sizes) == total else f"the {len(sizes)} largest of {total:,}"
        said.append(f"The plots mark {which} groups of samples: {some(sizes, 8)}.")
    return said


def methods(result: Result) -> str:
    """A paragraph for a paper: the data, the engine's own account, the settings and the outcome."""
    recipe, roles, expression = result.recipe, result.study.roles, result.study.expression
    genes, samples = len(expression.genes), len(expression.samples)
    settings = recipe.engine.model_dump(mode="json", exclude=set(recipe.engine.gene_lists()))
    settings |= recipe.significance.model_dump(mode="json") | {"seed": recipe.seed}
    sentences = [
        *_data(result),
        *_preparation(result.audit),
        f"Expression of {counted(genes, 'gene')} in {counted(samples, 'sample')}, after "
        f"preparation, was analysed with grnflow {grnflow.__version__}, with "
        f"{counted(len(roles.sources), 'candidate regulator')} and "
        f"{counted(len(roles.targets), 'possible target')}.",
        recipe.engine.methods(recipe.significance),
        *(event["message"] for event in result.audit if event["event"] == "prior"),
        *(event["methods"] for event in result.audit if "methods" in event),
        f"The settings of the {recipe.engine.name} engine were: {_settings(settings)}.",
        f"{network_size(result)}{_weakest(result)}." if len(result.edges) else "No edge passed.",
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
    """grnflow, and the sources of the engine, its measure, any simulator and the correction."""
    recipe = result.recipe
    cited = [f"grnflow {grnflow.__version__} (software).", *recipe.engine.methods_citations()]
    cited += [plugin.citation for _, plugin in recipe.find(Plugin)]
    cited += [_BH] * (recipe.significance.correction == "bh" or result.enrichment is not None)
    return list(dict.fromkeys(filter(None, cited)))


def simulator(result: Result) -> str:
    """The name of the model that made the data, if one did."""
    inputs = getattr(result.recipe, "inputs", None)
    return inputs.simulate.name if inputs and inputs.simulate else ""


def _data(result: Result) -> Iterator[str]:
    if not (inputs := getattr(result.recipe, "inputs", None)):
        return
    if model := inputs.simulate:
        settings = _settings(
            model.model_dump(mode="json", exclude_defaults=True, exclude={"model"})
        )
        yield f"The data are simulated, by the {model.name} model ({settings or 'its defaults'})."
    else:
        yield f"Expression values were read from {some(file.label for file in inputs.expression)}."


def _weakest(result: Result) -> str:
    """The threshold that the edges came to."""
    largest = result.edges[["p_value", "q_value"]].max().dropna()
    limits = " and ".join(f"{name[0]} <= {value:.2g}" for name, value in largest.items())
    return f", all with {limits} (rounded)" if limits else ""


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
    yield from (_done(event) for event in result.audit if event["event"] == "compare")
    if result.comparison is not None and result.comparison["p_value"].notna().any():
        yield (
            "Activities were compared by F tests on those units' means, which the regulator's "
            "transcript or prior targets had to pass too, and edges by their correlations' Fisher "
            "z. The two kinds shared one false discovery rate."
        )


def _preparation(events: list[Event]) -> Iterator[str]:
    """What was done to the values."""
    dropped = []
    for event in events:
        if event.get("scale") == "as-is":
            yield "The values were taken to be on a log scale or one like it, and left as given."
        elif event["event"] in _REPAIRS or (
            event["level"] == "note" and ("scale" in event or event["event"] in _STEPS)
        ):
            yield _done(event)
        for noun in ("gene", "sample"):
            if event["event"] == f"{noun}s_dropped" and "reason" in event:
                dropped.append(f"{counted(len(event[f'{noun}s']), noun)} ({event['reason']})")
    if dropped:
        yield f"Preparation left out {', '.join(dropped)}."


def _done(event: Event) -> str:
    """Its message, less any closing advice on the recipe."""
    return _ADVICE.sub("", event["message"])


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
