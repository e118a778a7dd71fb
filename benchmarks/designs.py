"""Unrelated genes in experiments whose samples are not independent.

Each case takes a generator and a number of genes, and gives the values and the sample sheet. Every
gene has its own share of variance in the design.
"""

from functools import partial

import numpy as np
import pandas as pd

import grnflow


def mixed(rng, designed, shares=None):
    """A designed part of unit variance, with independent noise."""
    shares = rng.beta(2, 1, (len(designed), 1)) if shares is None else shares
    return np.sqrt(shares) * designed + np.sqrt(1 - shares) * rng.normal(size=designed.shape)


def groups(rng, genes, sizes, column="condition"):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    sheet = {column: [f"c{label}" for label in labels]}
    sheet["replicate"] = np.concatenate([np.arange(size) + 1 for size in sizes])
    return mixed(rng, rng.normal(size=(genes, len(sizes)))[:, labels]), sheet


def course(rng, genes, steps, replicates, smooth):
    """Autocorrelated from 0.7 to 0.97, or smooth over a twentieth to a third of the course."""
    apart = np.abs(np.subtract.outer(np.arange(steps), np.arange(steps)))
    paces, curves = rng.integers(8, size=genes), np.empty((genes, steps))
    for pace in range(8):
        reach, memory = steps * np.geomspace(0.05, 0.33, 8)[pace], np.linspace(0.7, 0.97, 8)[pace]
        covariance = np.exp(-((apart / reach) ** 2) / 2) if smooth else memory**apart
        root = np.linalg.cholesky(covariance + 1e-8 * np.eye(steps))
        curves[paces == pace] = rng.normal(size=((paces == pace).sum(), steps)) @ root.T
    times = np.repeat(np.arange(steps), replicates)
    return mixed(rng, curves[:, times], rng.beta(4, 1, (genes, 1))), {"hours": 2 * times}


def treated(rng, genes):
    """Ten conditions x 3, of which the sheet does not say that half had one strong treatment."""
    values, sheet = groups(rng, genes, [3] * 10)
    return values + rng.uniform(0.3, 1.2) * rng.normal(size=(genes, 1)) * np.repeat(
        [-1, 1], 15
    ), sheet


def stages(rng, genes):
    """A course whose sheet calls its time points conditions."""
    values, sheet = course(rng, genes, 12, 3, smooth=bool(rng.integers(2)))
    return values, {"stage": [chr(65 + hours) for hours in sheet["hours"]]}


def factorial(rng, genes):
    """Six genotypes x six treatments x two replicates."""
    sheet = {"genotype": np.arange(72) // 12, "treatment": np.arange(72) // 2 % 6}
    effects = [rng.normal(size=(genes, 6))[:, of] * rng.random((genes, 1)) for of in sheet.values()]
    return 2 * sum(effects) + 0.5 * rng.normal(size=(genes, 72)), sheet


def subjects(rng, genes):
    """Five subjects at ten times, each on a random walk of its own."""
    walks = rng.normal(size=(genes, 5, 10)).cumsum(axis=2).reshape(genes, -1)
    return mixed(rng, walks / 2), {"subject": np.arange(50) // 10, "day": np.arange(50) % 10}


def few_respond(rng, genes):
    """Eight conditions x 3, to which a quarter of the genes respond."""
    designed = np.repeat(rng.normal(size=(genes, 8)), 3, axis=1)
    values = mixed(rng, designed, 0.9 * (rng.random((genes, 1)) < 0.25))
    return values, {"condition": np.arange(24) // 3}


def pairs(rng, genes):
    values, sheet = groups(rng, genes, [2] * 15, "patient")
    treated = np.array(sheet.pop("replicate")) == 2
    values += 0.5 * rng.normal(size=(genes, 1)) * treated
    return values, sheet | {"treatment": np.where(treated, "drug", "none")}


def ratios(rng, genes):
    """Six samples to each of eight controls."""
    controls, spread = np.repeat(np.arange(8), 6), rng.uniform(0.5, 1.5, (genes, 1))
    values = rng.normal(size=(genes, 48)) - spread * rng.normal(size=(genes, 8))[:, controls]
    return values, {"control": [f"mock{control}" for control in controls]}


def cells(rng, genes):
    """Sparse counts of 30 cells from each of eight donors."""
    donors = np.repeat(np.arange(8), 30)
    logs = mixed(rng, rng.normal(size=(genes, 8))[:, donors]) + rng.normal(0.5, 1, (genes, 1))
    counts = rng.poisson(np.exp(0.8 * logs) * rng.lognormal(0, 0.3, len(donors)))
    return counts, {"donor": [f"d{donor}" for donor in donors]}


def counts(rng, genes, level, spread, samples=40):
    means = rng.lognormal(level, 1.5, (genes, 1)) * rng.gamma(10, 0.1, (genes, samples))
    return rng.poisson(means * spread ** rng.uniform(-0.5, 0.5, samples))


def tpm(rng, reads):
    rates = reads / rng.lognormal(0, 0.6, (len(reads), 1))
    return 1e6 * rates / rates.sum(axis=0)


def dominant(rng, genes):
    reads = counts(rng, genes, 5, 1).astype(float)
    reads[0] = reads.sum(axis=0) * rng.uniform(0.1, 3, reads.shape[1])
    return tpm(rng, reads), {}


DESIGNS = {
    "4 x 3": partial(groups, sizes=[3] * 4),
    "8 x 3": partial(groups, sizes=[3] * 8),
    "20 x 3": partial(groups, sizes=[3] * 20),
    "6 x 10": partial(groups, sizes=[10] * 6),
    "unequal": partial(groups, sizes=[1, 2, 2, 2, 3, 3, 4, 4, 6, 9, 12]),
    "autocorrelated": partial(course, steps=48, replicates=1, smooth=False),
    "autocorrelated x 3": partial(course, steps=16, replicates=3, smooth=False),
    "smooth": partial(course, steps=48, replicates=1, smooth=True),
    "smooth x 3": partial(course, steps=16, replicates=3, smooth=True),
    "two studies": partial(groups, sizes=[30, 30], column="study"),
    "pairs": pairs,
    "shared controls": ratios,
    "8 donors": cells,
}
UNRECORDED = {"unrecorded treatment": treated, "unrecorded time": stages}
"""Only many genes can show these."""
HARDER = {
    "6 x 6 x 2 factorial": factorial,
    "5 subjects x 10 days": subjects,
    "few genes respond": few_respond,
}
DEPTHS = {
    "log counts": lambda rng, genes: (np.log2(counts(rng, genes, 4, 4) + 1), {}),
    "shallow log-TPM": lambda rng, genes: (np.log2(tpm(rng, counts(rng, genes, 1, 8)) + 1), {}),
    "dominant gene": dominant,
}


def frames(values, sheet):
    """The matrix and the sheet, with names that say nothing."""
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    return matrix, pd.DataFrame(sheet, index=matrix.columns)


def planted(rng, conditions, in_replicates):
    """100 sources, each correlated at 0.9 with one of 500 targets."""
    between, within = rng.normal(size=(600, conditions)), rng.normal(size=(600, 3 * conditions))
    for part in [between, within][: 1 + in_replicates]:
        part[100:200] = 0.9 * part[:100] + np.sqrt(0.19) * part[100:200]
    shares = rng.beta(2, 1, (600, 1))
    values = np.sqrt(shares) * np.repeat(between, 3, axis=1) + np.sqrt(1 - shares) * within
    return frames(values, groups(rng, 1, [3] * conditions)[1])


def infer(matrix, sheet, engine, sources, **recipe):
    """The first genes are the sources. For ggm, the last are the pathway."""
    genes = list(matrix.index)
    roles = {"sources": genes[:sources], "targets": genes[sources:]}
    if engine == "ggm":
        roles["targets"] = roles["targets"][-20:]
    recipe |= {"engine": engine, "roles": roles, "compute": {"workers": 1}}
    return grnflow.infer(matrix, recipe, samples=sheet)
