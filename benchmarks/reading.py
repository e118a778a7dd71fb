"""Reading and preparation: speed beside pandas, and the effect of depth.

Run: uv run python benchmarks/reading.py [speed] [edges] [depth] [panels]
"""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import harness
import numpy as np
import pandas as pd

import grnflow
from grnflow.core.audit import Audit
from grnflow.inputs import IdMatcher, from_memory, read_dataset, read_edges
from grnflow.pipeline import make_study
from grnflow.recipe.genes import EdgeFile
from grnflow.recipe.load import validate
from grnflow.recipe.model import Recipe
from grnflow.stats.transforms import midranks, unit_rows


def recipe(**keys):
    return validate(Recipe, {"engine": "pairwise", **keys})


def speed(folder):
    rng = np.random.default_rng(0)
    tables = {
        "log values, tabs": (rng.normal(8, 2, (100, 1000)).round(4), "\t", "{}"),
        "counts, R's write.csv": (rng.negative_binomial(1, 0.005, (100, 1000)), ",", '"{}"'),
    }
    rows = []
    for name, (values, separator, quoted) in tables.items():
        bodies = [separator.join(map(str, row)) for row in values.tolist()]
        lines = [separator.join(quoted.format(f"S{column}") for column in range(1001))]
        lines += [quoted.format(f"G{row}") + separator + bodies[row % 100] for row in range(20_000)]
        path = folder / "table.txt"
        path.write_text("\n".join(lines))
        settings = recipe(inputs={"expression": path})
        ours = harness.cpu_seconds(partial(read_dataset, settings, Audit()))
        bare = harness.cpu_seconds(partial(pd.read_csv, path, sep=separator, index_col=0))
        rows.append({"table": name, "grnflow_s": ours, "read_csv_s": bare, "ratio": ours / bare})
    harness.show("Reading 20,000 genes x 1,000 samples", rows)


def edges(folder):
    rng, path, lines = np.random.default_rng(0), folder / "edges.tsv", 2_000_000
    genes = np.array([f"AT1G{number:05}" for number in range(25_000)])
    ends = {"TF": rng.choice(genes[:500], lines), "target": rng.choice(genes, lines)}
    pd.DataFrame(ends).assign(score=rng.random(lines).round(6)).to_csv(path, sep="\t", index=False)
    read = partial(read_edges, EdgeFile(path=path), Audit(), IdMatcher(genes.tolist()))
    ours = harness.cpu_seconds(lambda: read().distinct())
    harness.show("Reading 2 million weighted edges", [{"grnflow_s": ours}])


def independent_counts(rng, means, samples):
    """Negative binomial counts of unrelated genes, with a 10-fold spread of depth."""
    depths = 10 ** rng.uniform(0, 1, samples)
    shapes = rng.uniform(2, 20, (len(means), 1))
    noise = rng.gamma(shapes, 1 / shapes, (len(means), samples))
    return pd.DataFrame(rng.poisson(means[:, None] * noise * depths / depths.mean()))


def spearman(table, prepare):
    """The correlations of the prepared genes, in the table's order. A dropped gene has none."""
    settings = recipe(prepare=prepare)
    prepared = make_study(from_memory(table, settings, Audit()), settings, Audit()).expression
    ranks = np.zeros((len(table), len(prepared.samples)))
    ranks[prepared.genes.astype(int)] = unit_rows(midranks(prepared.values))
    return ranks @ ranks.T


LEVELS = {"high": (5, 1), "mixed": (2, 2.5), "90% zeros": (np.log(0.11), 0)}
"""The mean and standard deviation of the genes' log mean counts."""


def depth(_):
    rng, rows = np.random.default_rng(0), []
    for name, level in LEVELS.items():
        table = independent_counts(rng, np.exp(rng.normal(*level, 2000)), 100)
        logged = np.log1p(table / table.sum() * 1e4)
        ways = {
            "as_is": (table, {"scale": "as-is"}),
            "not_reranked": (table, {"low_counts": "keep"}),
            "default": (table, {}),
            "logged_as_is": (logged, {"scale": "as-is"}),
            "logged_default": (logged, {}),
        }
        means = {way: spearman(*job)[np.triu_indices(2000, 1)].mean() for way, job in ways.items()}
        rows.append({"counts": name} | {way: round(mean, 4) for way, mean in means.items()})
    harness.show("Mean Spearman correlation of 2,000 independent genes in 100 samples", rows)


def panels(_):
    rng, rows = np.random.default_rng(0), []
    settings = {"engine": "cid", "compute": {"workers": 1}}
    for samples, (name, level) in product((50, 200), LEVELS.items()):
        draws = (np.exp(rng.normal(*level, 6)) for _ in range(200))
        tables = (independent_counts(rng, means, samples) for means in draws)
        found = np.mean([len(grnflow.infer(table, settings).edges) > 0 for table in tables])
        rows.append({"samples": samples, "counts": name, "runs_with_a_network": found})
    harness.show("Six independent genes under cid, 200 runs", rows)
    rows = []
    for genes, samples in [(6, 50), (6, 200), (24, 30), (24, 200)]:
        half, found = genes // 2, []
        for _ in range(30):
            logs = rng.normal(size=(genes, samples))
            logs[:half] = 0.8 * rng.normal(size=samples) + 0.6 * logs[:half]
            counts = rng.poisson(100 * np.exp(logs / 2) * 10 ** rng.random(samples))
            rho = spearman(pd.DataFrame(counts), {})
            found.append([rho[np.triu_indices(half, 1)].mean(), rho[:half, half:].mean()])
        within, between = np.mean(found, axis=0).round(2)
        rows.append({"genes": genes, "samples": samples, "within": within, "between": between})
    harness.show("A pathway over half of a panel: truly 0.61 within, and 0 between", rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (speed, edges, depth, panels):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(scratch))
