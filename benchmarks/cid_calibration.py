"""Error rates and power of the cid engine on simulated data, in percent of runs.

Name the parts to run: published, six-node, null, indirect, shapes, sparse. Default: all.
"""

import re
import sys
from itertools import product

import harness
import numpy as np
import pandas as pd

import grnflow
from grnflow.engines.cid.directness import directness
from grnflow.simulate.six_node import BINDING, SixNode
from grnflow.stats.dependence import cosine_terms

TRUE_EDGES = set(map(frozenset, BINDING))


def infer(values, genes=None, **keys):
    genes = [f"g{row}" for row in range(len(values))] if genes is None else genes
    return grnflow.infer(pd.DataFrame(values, index=genes), {"engine": {"name": "cid", **keys}})


def pairs(edges):
    return set(map(frozenset, zip(edges.source, edges.target, strict=True)))


def percentages(trial, runs, *settings):
    """The mean of each of a trial's outcomes, over seeded runs."""
    seed = list(repr(settings).encode())
    outcomes = [trial(np.random.default_rng([run, *seed]), *settings) for run in range(runs)]
    return (100 * pd.DataFrame(outcomes).mean()).round(1).to_dict()


def six_node(rng, samples, procedure):
    data = SixNode(samples=samples).simulate(rng)
    found, false = (
        pairs(infer(data.values, data.genes, procedure=procedure, start=[start]).edges)
        for start in ("A11", "B")
    )
    outcome = {"five genes": set().union(*found) == set().union(*TRUE_EDGES)}
    outcome["exact edges"] = found == TRUE_EDGES
    outcome |= {"-".join(edge): frozenset(edge) in found for edge in BINDING}
    return outcome | {"from B": bool(false)}


def uneven_counts(rng, shape, level=3):
    means = np.outer(rng.lognormal(level, 1.5, shape[0]), rng.lognormal(0, 0.7, shape[1]))
    return rng.poisson(means * rng.gamma(5, 1 / 5, shape))


NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "uneven counts": uneven_counts,
    "90% zeros": lambda rng, shape: rng.lognormal(size=shape) * (rng.random(shape) < 0.1),
    "sparse uneven counts": lambda rng, shape: uneven_counts(rng, shape, level=-1),
}


def unrelated(rng, kind, candidates, samples):
    """The start gene is the best detected one, which preparation never drops."""
    values = NOISE[kind](rng, (candidates + 1, samples))
    start = f"g{(values != 0).sum(axis=1).argmax()}"
    one, every = infer(values, start=[start]), infer(values)
    return {"one start": len(one.edges) > 0, "all starts": len(every.edges) > 0}


def six_node_chain(rng, samples):
    return SixNode(samples=samples).simulate(rng).values[[0, 1, 3]]


def chain(shape, noise):
    def draw(rng, samples):
        middle = rng.normal(size=samples)
        first, last = shape(middle) + noise * rng.normal(size=(2, samples))
        return np.array([first, middle, last])

    return draw


def siblings(rng, samples):
    first, second = parents = rng.normal(size=(2, samples))
    ends = parents.sum(axis=0) + 0.7 * rng.normal(size=(2, samples))
    return np.array([ends[0], first, ends[1], second])


CHAINS = {
    "A11-A21-A31": six_node_chain,
    "linear": chain(np.positive, 0.7),
    "linear, tight": chain(np.positive, 0.2),
    "U-shaped": chain(np.square, 0.5),
    "two shared regulators": siblings,
}


def indirect(rng, kind, samples):
    values = CHAINS[kind](rng, samples)
    p_value = directness(cosine_terms(values).values, [0], [2], [range(1, len(values), 2)])[0]
    edges = infer(values).edges
    return {
        "test rejects": p_value <= 0.05,
        "is an edge": frozenset(["g0", "g2"]) in pairs(edges),
        "is a direct edge": frozenset(["g0", "g2"]) in pairs(edges[edges.p_direct <= 0.05]),
    }


def shapes(rng):
    values = rng.normal(size=(6, 60))
    values[1] = values[0] ** 2 + 0.5 * values[1]
    edges = infer(values, start=["g0"]).edges
    outcome = {"U-shape, sign 0": frozenset(["g0", "g1"]) in pairs(edges[edges.sign == 0])}

    values = rng.normal(size=(20, 150))
    values[0] = values[1] - values[2] + values[3] + 0.5 * values[0]
    parents = {frozenset(["g0", parent]) for parent in ("g1", "g2", "g3")}
    outcome["all of 3 regulators, N = 150"] = parents <= pairs(infer(values).edges)

    for samples in 20, 100:
        values = rng.normal(size=(30, samples))
        stated = next(event for event in infer(values).audit if event["event"] == "power")
        r = float(re.search(r"correlation of (\S+)", stated["message"])[1])
        values[1] = r * values[0] + np.sqrt(1 - r**2) * values[1]
        found = frozenset(["g0", "g1"]) in pairs(infer(values).edges)
        outcome[f"the stated correlation, N = {samples}"] = found
    return outcome


def sparse(rng, mean, samples):
    """One link among 20 genes of Poisson counts. A mean of 0.05 gives 90% zeros; 0.25, 70%."""
    levels = rng.normal(size=(20, samples))
    levels[1] = levels[0]
    counts = rng.poisson(mean * np.exp(1.3 * levels))
    recipe = {"engine": "cid", "roles": {"sources": [f"g{row}" for row in (0, 2, 3, 4)]}}
    frame = pd.DataFrame(np.log1p(counts), index=[f"g{row}" for row in range(20)])
    return {"found": frozenset(["g0", "g1"]) in pairs(grnflow.infer(frame, recipe).edges)}


def table(trial, runs, **grid):
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [row | {"runs": runs} | percentages(trial, runs, *row.values()) for row in settings]


PARTS = {
    "published": lambda: table(six_node, 300, samples=[25, 50, 100], procedure=["published"]),
    "six-node": lambda: table(six_node, 500, samples=[25, 50, 100], procedure=["calibrated"]),
    "null": lambda: (
        table(unrelated, 400, kind=NOISE, candidates=[5], samples=[60])
        + table(unrelated, 60, kind=NOISE, candidates=[2000], samples=[60])
    ),
    "indirect": lambda: table(indirect, 400, kind=CHAINS, samples=[50, 200, 1000]),
    "shapes": lambda: table(shapes, 200),
    "sparse": lambda: (
        table(sparse, 100, mean=[0.25], samples=[60])
        + table(sparse, 100, mean=[0.05], samples=[500])
    ),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        harness.show(part, PARTS[part]())
