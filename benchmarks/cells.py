"""Single cells. Name some of: real, simulated, engines, atlas, peer. Default: all.

`peer` needs GRNBoost2: uv run --with arboreto --with pyarrow ...
"""

from harness import cpu_seconds, data_folder, expression, gene_list, show  # isort: skip

import json
import sys
import tempfile
from pathlib import Path

import anndata
import jobs
import numpy as np
import pandas as pd
from atlas import GENES, SOURCES, atlas
from direct_accuracy import SEED, aupr, genie3, gold_standard, infer, is_true, simulate

from grnflow.stats.arrays import evenly

INDUCED_GENES = 30
TIMED_TARGETS = 4


def whole_ranking(result):
    return result.best_pairs(result.study.roles.pairs)


def real():
    rows = []
    sets = ("beeline_mDC", "gold"), ("beeline_mDC", "gold_nonspecific"), ("scode_hesc", "gold")
    for name, stem in sets:
        job = expression(name), gene_list(name, "regulators")
        score = aupr(whole_ranking(infer(*job)), gold_standard(name, stem), "dream5")
        rows.append({"data": name, "gold": stem, "direct": score})
        rows[-1]["cpu"] = cpu_seconds(lambda job=job: infer(*job))
    show("Average precision on real cells", rows)

    data, rows = anndata.read_h5ad(data_folder() / "pbmc_ifn/expression.h5ad"), []
    types, sources = data.obs["cell_type"], gene_list("pbmc_ifn", "regulators")
    for label, part in [("all", data), *((t, data[types == t].copy()) for t in types.unique())]:
        pairs = whole_ranking(infer(part, sources))
        seen, top = part.to_df() > 0, pairs.head(100)
        met = (seen[top["source"]].to_numpy() & seen[top["target"]].to_numpy()).sum(axis=0)
        shares = (
            seen.groupby(part.obs["stim"], observed=True).mean().T.drop(sources, errors="ignore")
        )
        induced = (shares["stim"] - shares["ctrl"]).nlargest(INDUCED_GENES).index
        scores = pairs[pairs["target"].isin(induced)].groupby("source", observed=True)
        leader = scores["score"].mean().idxmax()
        rows.append({"cells": label, "met in 3 or fewer": (met <= 3).sum(), "leader": leader})
    show("pbmc_ifn: the top 100 pairs, and the best source of the most induced genes", rows)


def simulated():
    rows = []
    for seed in range(SEED, SEED + 6):
        matrix, gold = simulate(seed, samples=500, output="counts", depth=2)
        result = infer(matrix)
        ours, theirs = aupr(whole_ranking(result), gold), aupr(genie3(result.study), gold)
        rows.append({"seed": seed, "direct": ours, "genie3": theirs, "ratio": ours / theirs})
    show("Average precision on 500 simulated cells, with no list of regulators", rows)
    print(f"Geometric mean: {np.exp(np.log(pd.DataFrame(rows)['ratio']).mean()):.2f}")


def timed(cells, *engines):
    """Through the command, from an h5ad file, with the report and the figures."""
    (data, truth), rows = atlas(cells), []
    with tempfile.TemporaryDirectory() as scratch:
        folder, genes = Path(scratch), list(data.var_names)
        with anndata.settings.override(allow_write_nullable_strings=True):
            data.write_h5ad(folder / "cells.h5ad")
        del data
        for engine in engines:
            targets = genes[-100:] if engine == "ggm" else "all"
            roles = {"sources": genes[:SOURCES], "targets": targets}
            recipe = {"inputs": {"expression": "cells.h5ad"}, "roles": roles, "engine": engine}
            (path := folder / f"{engine}.yaml").write_text(json.dumps(recipe | {"output": engine}))
            seconds, gigabytes = jobs.estimate(path)
            row = {"engine": engine} | jobs.command("run", path)._asdict()
            edges = pd.read_table(folder / engine / "edges.tsv")
            row |= {"check: seconds": seconds, "check: GB": gigabytes, "edges": len(edges)}
            rows.append(row | {"true": is_true(edges, truth).sum(), "of": len(truth)})
    show(f"{cells:,} cells x {GENES:,} genes, with {SOURCES:,} sources", rows)


def peer(cells=100_000):
    """GRNBoost2's regressions for all genes, from those of a few that are detected."""
    from arboreto.core import SGBM_KWARGS, fit_model

    counts = atlas(cells)[0].X
    depths = np.asarray(counts.sum(axis=1))

    def logs(columns):
        return np.log1p(counts[:, columns].toarray() / depths * np.median(depths))

    sources, seconds = logs(slice(SOURCES)), []
    for target in logs(SOURCES + evenly(GENES - SOURCES, TIMED_TARGETS)).T:
        seconds.append(cpu_seconds(lambda y=target: fit_model("GBM", SGBM_KWARGS, sources, y), 1))
    print(f"GRNBoost2: {np.round(seconds)} CPU seconds, so {np.mean(seconds) * GENES:,.0f} in all")


if __name__ == "__main__":
    parts = {
        "real": real,
        "simulated": simulated,
        "engines": lambda: timed(10_000, "direct", "ggm", "cid", "pairwise"),
        "atlas": lambda: timed(100_000, "direct"),
        "peer": peer,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
