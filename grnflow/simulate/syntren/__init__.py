"""A simulator after the idea of SynTReN: a realistic topology, kinetics on its edges, and noise."""

from dataclasses import fields, replace
from functools import reduce
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from grnflow.contracts.simulator import Simulator
from grnflow.core.dataset import Dataset
from grnflow.recipe.files import File
from grnflow.simulate.syntren import experiment, truth
from grnflow.simulate.syntren.kinetics import Kinetics
from grnflow.simulate.syntren.subnetwork import Growth, subnetworks
from grnflow.simulate.syntren.topology import Hierarchy, Topology
from grnflow.stats.arrays import Floats, Indices, Mask

Share = Annotated[float, Field(ge=0, le=1)]
LogSd = Annotated[float, Field(ge=0, le=3)]

MAX_VALUES = 200_000_000
_MIN_NETWORK = 4
_HELD_INPUT = 0.5
_LIFETIME_SPREAD = 0.5


class Syntren(Simulator):
    """A layered, scale-free network with Hill kinetics, at rest or in time, after SynTReN."""

    name: ClassVar[str] = "syntren"
    citation: ClassVar[str] = "After Van den Bulcke et al. (2006), BMC Bioinformatics 7:43."

    genes: Annotated[int, Field(ge=_MIN_NETWORK)] = 200
    """The number of genes, background included."""
    samples: Annotated[int, Field(ge=4)] = 100
    """The number of samples, replicates included."""
    replicates: Annotated[int, Field(ge=1)] = 1
    """The samples of each condition. They share its inputs, knock-out and programmes."""
    replicate_noise: Share = 0.3
    """The share of the variance of `biological_noise` in which replicates differ."""
    time_points: Annotated[int, Field(ge=1)] = 1
    """The samples of each time course; 1 gives steady states. A course starts at rest, and its
    condition begins right after the first sample. Each replicate is a course of its own."""
    time_step: Annotated[float, Field(gt=0, le=20)] = 1
    """Between time points, in lifetimes of a typical transcript."""
    batches: Annotated[int, Field(ge=1)] = 1
    """The batches in which the samples are measured, dealt out in turn."""
    batch_strength: LogSd = 0.3
    """The standard deviation of the natural-log change that a batch makes in a gene's reading."""
    background: Annotated[float, Field(ge=0, le=0.99)] = 0
    """The share of genes in a second network, whose inputs never vary. Its edges count as true."""

    network: File | None = None
    """A SIF file to take a sub-network from. Default: generate a network."""
    selection: Growth = "neighbour"
    """How the sub-network grows: by one `neighbour` at a time, or by a whole `cluster`."""
    regulator_share: Annotated[float, Field(gt=0, le=0.5)] = 0.25
    """The share of genes that regulate others."""
    layers: Annotated[int, Field(ge=1, le=10)] = 3
    """The layers of regulators above the targets."""
    input_share: Share = 0.7
    """The chance that a regulator which the layer above can spare is an external input."""
    parents: Annotated[float, Field(ge=1, le=20)] = 2.2
    """The mean number of regulators drawn for a regulated gene."""
    feed_forward: Share = 0.3
    """The chance that a further regulator is the first one's own, closing a feed-forward loop."""
    feedback: Share = 0.05
    """The chance that a regulator also regulates a gene above it, closing a cycle."""
    repressors: Share = 0.3
    """The share of edges that repress, among those that no SIF file gives a sign."""
    synergy: Share = 0.3
    """The chance that two activators, or two repressors, of a gene need each other."""

    perturbation: Literal["inputs", "knockouts", "both"] = "inputs"
    """What differs between samples: uniform external `inputs`, one gene knocked out, or `both`."""
    biological_noise: LogSd = 0.1
    """The log-normal noise in each gene's level, which its targets feel."""
    measurement_noise: LogSd = 0.1
    """The log-normal noise in each reading."""
    programmes: Annotated[int, Field(ge=0, le=100)] = 0
    """Global programmes, such as tissue or batch, that each move half of all genes."""
    programme_strength: LogSd = 0.3
    """The standard deviation of the natural-log change that a programme makes in a gene."""
    output: Literal["microarray", "counts"] = "microarray"
    """log2 intensities, or read counts."""
    depth: Annotated[float, Field(gt=0, le=1e7)] = 500
    """The mean count of a gene in a sample. About 1 gives the zeros of single cells."""

    pathway_genes: Annotated[int, Field(ge=1)] = 20
    """The greatest size of the gene set `pathway`, whose genes regulate nothing."""
    pathway_choice: Literal["coregulated", "random"] = "coregulated"
    """Whether the pathway is made of a few regulators' targets, or drawn at random."""

    def ignored(self) -> dict[str, str]:
        ignored = {"selection": "there is no network file to select from"}
        if self.network:
            ignored = {key.name: "the network comes from a file" for key in fields(Hierarchy)}
        if self.replicates == 1:
            ignored["replicate_noise"] = "there are no replicates"
        if self.time_points == 1:
            ignored["time_step"] = "there are no time courses"
        if self.batches == 1:
            ignored["batch_strength"] = "there is one batch"
        if not self.programmes:
            ignored["programme_strength"] = "there are no programmes"
        if self.output != "counts":
            ignored["depth"] = "the output is not counts"
        return ignored

    def simulate(self, rng: Generator) -> Dataset:
        # Separate streams, so that a sweep over samples or noise keeps its network.
        wiring, conditions, instrument = rng.spawn(3)
        network = self._network(wiring)
        background = np.arange(self.genes) >= self._sizes[0]
        kinetics = Kinetics.draw(network, self.synergy, wiring)
        gain, lacking = self._gain(network, background, conditions)
        if self.time_points == 1:
            levels = kinetics.steady_states(gain)
        else:
            levels = self._courses(kinetics, gain, network.is_input, conditions)
        if self.batches > 1:
            effects = instrument.lognormal(0, self.batch_strength, (self.genes, self.batches))
            levels *= effects[:, np.arange(self.samples) % self.batches]
        if self.output == "counts":
            values = experiment.as_counts(levels, self.measurement_noise, self.depth, instrument)
        else:
            values = experiment.as_microarray(levels, self.measurement_noise, instrument)
        coregulated = self.pathway_choice == "coregulated"
        pathway = truth.choose_pathway(network, background, self.pathway_genes, coregulated, wiring)
        names = truth.gene_names(network, wiring)
        times = self.time_step * np.arange(self.time_points)
        deleted = None if lacking is None else names[lacking]
        sheet = experiment.sample_sheet(self.samples, self.replicates, self.batches, times, deleted)
        dataset = truth.describe(values, network, background, pathway, names)
        return replace(dataset, sample_sheet=sheet)

    def peak_bytes(self) -> float:
        """Four copies of the matrix, the wiring and names, and the programmes' two factors."""
        wiring = self.genes * (400 + 120 * self.parents) + 70 * self.samples
        programmes = 16 * self.programmes * (self.genes + self.samples)
        return 32 * self.genes * self.samples + wiring + programmes

    @property
    def _sizes(self) -> list[int]:
        """The genes in the foreground network and, if there is one, in the background network."""
        background = round(self.background * self.genes)
        return [self.genes - background, background] if self.background else [self.genes]

    def _network(self, rng: Generator) -> Topology:
        if self.network:
            parts = subnetworks(self.network, self._sizes, self.selection, rng)
        else:
            hierarchy = Hierarchy(*(getattr(self, key.name) for key in fields(Hierarchy)))
            parts = [hierarchy.draw(size, rng) for size in self._sizes]
        network = reduce(Topology.beside, parts)
        by_chance = np.where(rng.random(len(network.signs)) < self.repressors, -1, 1)
        return replace(network, signs=np.where(network.signs, network.signs, by_chance))

    def _gain(
        self, network: Topology, background: Mask, rng: Generator
    ) -> tuple[Floats, Indices | None]:
        """The factor by which the conditions of each sample, or course, multiply each gene's rate.
        And the gene that each condition lacks."""
        runs, lacking = -(-self.samples // self.time_points), None
        conditions = -(-runs // self.replicates)
        shape, own = (self.genes, conditions), self.replicate_noise * (self.replicates > 1)
        shared = experiment.programme_effects(self.programmes, *shape, rng)
        gain = np.exp(
            self.programme_strength * shared
            + rng.normal(0, self.biological_noise * (1 - own) ** 0.5, shape)
        )
        varied = network.is_input & ~background & (self.perturbation != "knockouts")
        gain[varied] *= rng.random((varied.sum(), conditions))
        gain[network.is_input & ~varied] *= _HELD_INPUT
        if self.perturbation != "inputs":
            regulators = np.flatnonzero(~background & (network.layers > 0))
            others = np.flatnonzero(~background & (network.layers == 0))
            lacking = experiment.knockout_order(regulators, others, conditions, rng)
            gain[lacking, np.arange(conditions)] = 0
        if self.replicates > 1:
            gain = np.repeat(gain, self.replicates, axis=1)[:, :runs]
            gain *= rng.lognormal(0, self.biological_noise * own**0.5, gain.shape)
        return gain, lacking

    def _courses(self, kinetics: Kinetics, gain: Floats, is_input: Mask, rng: Generator) -> Floats:
        """Course after course. The biological noise is drawn afresh for each step."""
        lifetimes = rng.lognormal(0, _LIFETIME_SPREAD, self.genes)
        noises = rng.lognormal(0, self.biological_noise, (self.time_points, *gain.shape))
        points = [kinetics.steady_states(noises[0] * np.where(is_input, _HELD_INPUT, 1)[:, None])]
        for noise in noises[1:]:
            points.append(kinetics.follow(points[-1], gain * noise, lifetimes, self.time_step))
        return np.stack(points, axis=2).reshape(self.genes, -1)[:, : self.samples]

    @model_validator(mode="after")
    def _has_a_workable_size(self) -> Self:
        if self.genes * self.samples > MAX_VALUES:
            raise ValueError(f"genes x samples may be at most {MAX_VALUES:,}. Lower one of them.")
        if max(self.replicates, self.batches) > self.samples / 2:
            raise ValueError("replicates and batches may each be at most half of samples.")
        if self.time_points * self.replicates > self.samples:
            raise ValueError("time_points x replicates may be at most samples. Raise samples.")
        if min(self._sizes) < _MIN_NETWORK:
            raise ValueError(
                f"background splits the genes into networks of {self._sizes[0]} and "
                f"{self._sizes[1]}, but each needs {_MIN_NETWORK}. Raise genes."
            )
        return self
