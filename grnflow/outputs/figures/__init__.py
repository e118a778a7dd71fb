"""A result's figures, each with its caption, as SVG and PNG."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from grnflow.outputs.canvas import Drawing, save, styled
from grnflow.outputs.diagram import Diagram, diagram_of, shorten
from grnflow.outputs.diagram.marks import ROLES
from grnflow.outputs.figures.curves import draw_curves
from grnflow.outputs.figures.degrees import draw_degrees
from grnflow.outputs.figures.heatmap import Strip, draw_heatmap
from grnflow.outputs.figures.network import draw_network, draw_no_network
from grnflow.outputs.figures.power_law import fit_power_law
from grnflow.outputs.figures.samples import draw_samples
from grnflow.outputs.figures.tuning import draw_tuning
from grnflow.outputs.groups import Groups
from grnflow.outputs.once import once_per_result
from grnflow.outputs.palette import GROUPS, ROLE_SHADES
from grnflow.result import Result
from grnflow.stats.arrays import Indices, evenly
from grnflow.stats.transforms import unit_rows

HEATMAP_GENES = 80
HEATMAP_SAMPLES = 300
HEATMAP_REGULATORS = 20
HEATMAP_GROUPS = 60


@styled()
def write_figures(result: Result, folder: Path) -> None:
    """Write `figures/` in a result folder."""
    diagram = diagram_of(result)
    network = (
        draw_network(diagram)
        if len(diagram.edges)
        else draw_no_network(result.network.empty_reason)
    )
    save([Drawing("network", network), *charts(result)], folder / "figures")


@once_per_result
@styled()
def charts(result: Result) -> list[Drawing]:
    """Every figure but the network, which the report draws for itself."""
    diagram, drawings = diagram_of(result), list(_curves(result))
    if len(diagram.edges):
        drawings.append(_degrees(result))
    drawings += [Drawing(t.name, draw_tuning(t), t.caption) for t in result.network.tunings]
    if len(diagram.edges):
        drawings.append(_heatmap(result, diagram))
    if len(result.interpretation.activities):
        drawings.append(_activities(result))
    return [*drawings, _samples(result)]


def _curves(result: Result) -> Iterator[Drawing]:
    for subject in ("edges", "regulators"):
        scores = result.evaluation.get(subject)
        if scores and scores["auroc"] is not None:
            layer = " for layer 1" * (subject == "regulators" and result.recipe.engine.layered)
            caption = f"The whole ranking{layer}, significant or not, against the known {subject}."
            figure = draw_curves({result.recipe.engine.name: scores})
            yield Drawing(f"evaluation_{subject}", figure, caption)


def _heatmap(result: Result, diagram: Diagram) -> Drawing:
    expression = result.study.expression
    nodes = diagram.nodes.nlargest(HEATMAP_GENES, "degree")
    values, samples = result.study.measured(list(nodes["gene"])), expression.samples
    columns = np.arange(len(samples))
    if pairs := result.study.contrasts:
        columns = np.concatenate([treated for treated, _ in pairs])
        samples = samples[columns]
        values = np.hstack([values[:, t] - values[:, c].mean(axis=1)[:, None] for t, c in pairs])
        unit, scaled = "Log fold change", "less the mean of each sample's controls"
    else:
        values = unit_rows(values) * np.sqrt(len(samples) - 1)
        unit, scaled = "Standard deviations", "standardised for each gene"
    shown = evenly(len(samples), HEATMAP_SAMPLES)
    whole = len(nodes) == len(result.degrees)
    caption = (
        f"Prepared expression of the {'' if whole else f'{len(nodes)} best-connected '}genes drawn "
        f"in the network, {scaled}. Genes are clustered by correlation and samples by Euclidean "
        "distance, with average linkage."
    )
    if len(shown) < len(samples):
        caption += f" {len(shown)} of the {len(samples):,} samples are shown."
    names = [shorten(sample) for sample in samples[shown]]
    roles = pd.Index(list(ROLES)).get_indexer(nodes["role"])
    by_role = Strip("Genes", list(ROLES.values()), ROLE_SHADES, roles)
    strips = by_role if len(set(roles)) > 1 else None, _by_group(result, columns[shown])
    figure = draw_heatmap(values[:, shown], list(nodes["label"]), names, unit, *strips)
    return Drawing("heatmap", figure, caption)


def _by_group(result: Result, columns: Indices) -> Strip | None:
    groups = Groups.among(labels := result.interpretation.labels)
    names = list(map(shorten, groups.names))
    return Strip("Samples", names, GROUPS, groups.of(labels[columns])) if names else None


def _activities(result: Result) -> Drawing:
    """By condition or cell type where there are any, and else sample by sample."""
    table, labels = result.interpretation.activities, pd.Series(result.interpretation.labels)
    if 1 < labels.nunique() <= HEATMAP_GROUPS:
        values, what = table.to_numpy(), "Mean activity in each group of samples"
        groups = labels.groupby(labels.replace("", "(none)")).indices
        table = pd.DataFrame(
            {g: values[:, at].mean(axis=1) for g, at in groups.items()}, table.index
        )
    else:
        shown = evenly(len(labels), HEATMAP_SAMPLES)
        part = f"{len(shown)} of " * (len(shown) < len(labels))
        table, what = table.iloc[:, shown], f"Activity in {part}{len(labels):,} samples"
    table = table.loc[table.var(axis=1).nlargest(HEATMAP_REGULATORS).index]
    caption = (
        f"{what}, for the regulators in which it varies most. An activity is the weighted sum of "
        "a regulon's standardised genes."
    )
    if not result.regulons["confirmed"].all():
        caption += " Regulons hold unconfirmed targets too."
    genes = [shorten(result.label(gene)) for gene in table.index]
    figure = draw_heatmap(table.to_numpy(), genes, list(map(shorten, table.columns)), "Activity")
    return Drawing("activities", figure, caption)


def _samples(result: Result) -> Drawing:
    components, design = result.components, result.study.expression.design
    caption = (
        f"{len(components):,} samples on the principal components of the most variable genes, "
        f"after preparation. The design is {design.summary}."
    )
    if (components["doubt"] != "").any():
        caption += " A ring marks an outlier, or a replicate that may have been swapped."
    figure = draw_samples(components, Groups.among(result.interpretation.labels))
    return Drawing("samples", figure, caption)


def _degrees(result: Result) -> Drawing:
    degrees = result.degrees.to_numpy()
    fit = fit_power_law(degrees)
    caption = "The number of edges of each gene, in the whole network. " + (
        "The line is the likeliest power law for the tail; it is no test that one holds."
        if fit
        else "No tail is long enough to fit a power law to."
    )
    return Drawing("degrees", draw_degrees(degrees, fit), caption)
