"""What is known of a simulated network: its edges, its genes' roles, and a pathway."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from grnflow.core.dataset import Dataset
from grnflow.simulate.labels import numbered
from grnflow.simulate.syntren.topology import Topology
from grnflow.stats.arrays import Floats, Labels, Mask


def choose_pathway(
    network: Topology, background: Mask, size: int, coregulated: bool, rng: Generator
) -> Mask:
    """Up to `size` foreground genes that regulate nothing: at random, or all the targets of one
    regulator after another, where larger regulators tend to come first."""
    eligible = ((network.layers == 0) & ~background)[network.targets]
    sources, targets = network.sources[eligible], network.targets[eligible]
    if coregulated:
        turn = np.full(len(network), np.inf)
        np.minimum.at(turn, sources, rng.random(len(sources)))
        order = pd.unique(targets[np.argsort(turn[sources], kind="stable")])
    else:
        order = rng.permutation(np.unique(targets))
    return np.isin(np.arange(len(network)), order[:size])


def gene_names(network: Topology, rng: Generator) -> Labels:
    """A gene's number does not betray its role."""
    return rng.permutation(numbered("G", len(network))) if network.names is None else network.names


def describe(
    values: Floats, network: Topology, background: Mask, pathway: Mask, names: Labels
) -> Dataset:
    """The values with their truth, in the order of the genes' names."""
    regulates = network.layers > 0
    above_pathway = np.isin(np.arange(len(network)), network.sources[pathway[network.targets]])
    sets = {
        "regulators": regulates,
        "targets": ~regulates,
        "inputs": network.is_input,
        "background": background,
        "pathway": pathway,
        "pathway_regulators": above_pathway,
        "outside_pathway": ~pathway,
    }
    facts = {
        "gene": names,
        "role": np.where(regulates, "regulator", "target"),
        "layer": network.layers,
        "input": network.is_input,
        "background": background,
        "pathway": pathway,
    }
    edges = {
        "source": names[network.sources],
        "target": names[network.targets],
        "sign": network.signs,
    }
    order = np.argsort(names)
    return Dataset(
        values=values[order],
        genes=names[order],
        samples=numbered("S", values.shape[1]),
        true_edges=pd.DataFrame(edges).sort_values(["source", "target"], ignore_index=True),
        gene_sets={name: sorted(names[members]) for name, members in sets.items()},
        gene_facts=pd.DataFrame(facts).iloc[order].reset_index(drop=True),
    )
