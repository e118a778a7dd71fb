"""How often small p-values occur between independent genes, and how often the network is empty.

Usage: pairwise_calibration.py [MEASURE ...]
"""

from harness import expression, show  # isort: skip

import sys

import numpy as np

from grnflow import registry
from grnflow.contracts.measure import Measure
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.pairwise import Pairwise
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context

SAMPLES = (20, 50, 128, 500)
LEVELS = np.array([1e-2, 1e-3, 1e-4, 1e-5])
SIDE = 2000
RUNS = 100

rng = np.random.default_rng(0)
compendium = expression("bsubtilis").to_numpy()
compendium = np.hstack([compendium, compendium[::-1]])  # two genes a row make 532 arrays


def real_arrays(genes, samples):
    start = rng.integers(max(1, compendium.shape[1] // 2 - samples))
    arrays = compendium[rng.integers(len(compendium), size=genes), start : start + samples]
    return rng.permuted(arrays, axis=1)


def counts(zeros):
    def draw(genes, samples):
        detected = rng.random((genes, samples)) >= rng.choice(zeros, (genes, 1))
        return np.log1p(detected * (1 + rng.negative_binomial(1, 0.2, detected.shape)))

    return draw


def one_outlier(genes, samples):
    values = rng.normal(size=(genes, samples))
    values[np.arange(genes), rng.integers(samples, size=genes)] = 1000
    return values


KINDS = {
    "shuffled arrays": real_arrays,
    "skewed": lambda *shape: rng.lognormal(0, 1.5, shape),
    "one outlier": one_outlier,
    "50% zeros": counts([0.5]),
    "90% zeros": counts([0.9]),
    "98% zeros": counts([0.98]),
    "0 to 98% zeros": counts(np.linspace(0, 0.98, 50)),
}


def varying(kind, genes, samples):
    values = KINDS[kind](4 * genes, samples)
    return values[np.ptp(values, axis=1) > 0][:genes]


def excess(measure, kind, samples):
    """Observed over nominal frequency, at each level."""
    genes = measure.prepare(varying(kind, 2 * SIDE, samples))
    scores = measure.scores(genes, np.arange(SIDE), SIDE + np.arange(SIDE))
    x, y = np.nonzero(measure.strengths(scores) >= measure.least_strength(genes, LEVELS[0]))
    p_values = measure.p_values(genes, scores[x, y], x, SIDE + y)
    return (p_values[:, None] <= LEVELS).sum(axis=0) / (LEVELS * scores.size)


def is_empty(measure, kind, samples, genes=200):
    rows = np.arange(genes)
    matrix = Expression(varying(kind, genes, samples), rows.astype(str), np.arange(samples))
    network = Pairwise(measure=measure).infer(matrix, Roles(rows, rows), Significance(), Context())
    return network.edges.empty


for name in sys.argv[1:] or ["cid"]:
    measure, table = registry.load(Measure, name)(), []
    for kind in KINDS:
        for samples in SAMPLES:
            ratios = zip(LEVELS, excess(measure, kind, samples), strict=True)
            empty = np.mean([is_empty(measure, kind, samples) for _ in range(RUNS)])
            row = {f"{level:.0e}": round(ratio, 2) for level, ratio in ratios}
            table.append({"data": kind, "samples": samples, **row, "empty": empty})
    show(f"{name}: observed / nominal at each p, and the share of empty networks", table)
