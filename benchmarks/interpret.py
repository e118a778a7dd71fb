"""Regulons and what is made of them.

Name some of: cells, deletions, sets, shuffled, planted, samples, pyscenic, speed. `deletions` and
`speed` need decoupler, and `pyscenic` needs pySCENIC.
"""

from harness import cpu_seconds, data_folder, expression, gene_list, show  # isort: skip

import json
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from functools import cache
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import hypergeom
from sklearn.metrics import roc_auc_score

import grnflow
from grnflow.interpret import Interpreter
from grnflow.interpret.gene_sets import enrich
from grnflow.interpret.regulons import find_regulons
from grnflow.outputs.exports.edge_lists import Pyscenic
from grnflow.stats.activity import standard_activities
from grnflow.stats.sparse import SparseRows

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.groups import Grouped, found

RUNS = 100


def recipe(name, **keys):
    roles = {"sources": gene_list(name, "regulators")}
    return {"engine": "direct", "roles": roles, "compute": {"workers": 1}, **keys}


def prior(name):
    table = pd.read_table(data_folder() / name / "prior.tsv.gz")
    return table.rename(columns={"regulator": "source"})


@cache
def yeast():
    folder = data_folder() / "yeast_gasch"
    sheet = pd.read_table(folder / "samples.tsv", index_col=0)
    settings = recipe("yeast_gasch", gene_sets=folder / "go_slim.tsv.gz")
    frame = expression("yeast_gasch")
    return grnflow.infer(frame, settings, samples=sheet, prior=prior("yeast_gasch"))


def cells():
    data = anndata.read_h5ad(file := data_folder() / "pbmc_ifn" / "expression.h5ad")
    settings = recipe("pbmc_ifn", compare="stim", inputs={"expression": str(file)})
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "r.yaml").write_text(json.dumps(settings))
        result = grnflow.run(Path(folder, "r.yaml"), output=Path(folder, "out"), quiet=True)
        activities = pd.read_table(Path(folder, "out", "activities.tsv"), index_col=0)
    data.obsm["activities"] = activities
    marks = {"SPI1": data.obs["cell_type"] == "Mono", "IRF7": data.obs["stim"] == "stim"}
    rows = [{"regulator": r, "auroc": roc_auc_score(m, activities[r])} for r, m in marks.items()]
    show("Monocytes by SPI1, and stimulated cells by IRF7", rows)
    show("The comparison by stim", result.comparison.head(5))
    rng = np.random.default_rng(0)
    donors = (rng.integers(10, size=len(data)).astype(str) for _ in range(RUNS // 2))
    tables = [_regrouped(result, drawn, rng, donor=drawn) for drawn in donors]
    show("Cells dealt to ten donors, in two groups", [_reported("pbmc_ifn", tables)])


def deletions():
    """Held out, a deletion's sample plays no part in learning the regulons."""
    import decoupler

    frame, edges, settings = expression("yeast_tfko"), prior("yeast_tfko"), recipe("yeast_tfko")
    result = grnflow.infer(frame, settings, prior=edges)
    ours = result.activities
    net = edges[edges["source"].isin(ours.index)].drop_duplicates(["source", "target"])
    theirs = decoupler.mt.ulm(frame.T, net)[0].T
    samples = [sample for sample in frame if sample.removeprefix("deletion_") in ours.index]

    def hits(activities, among):
        places = activities.abs().rank(ascending=False) / len(activities)
        return sum(places[s].get(s.removeprefix("deletion_"), 1) <= 0.1 for s in among)

    held_out = 0
    for fold in (samples[first::5] for first in range(5)):
        regulons = grnflow.infer(frame.drop(columns=fold), settings, prior=edges).regulons
        weights = regulons.pivot(index="source", columns="target", values="weight")
        weights = weights.reindex(columns=frame.index).fillna(0)
        values = standard_activities(csr_array(weights.to_numpy()), frame.to_numpy())
        held_out += hits(pd.DataFrame(values, weights.index, frame.columns), fold)
    row = {"deletions": len(samples), "grnflow": hits(ours, samples), "held out": held_out}
    show("In the most changed tenth", [row | {"ulm": hits(theirs, samples)}])


def sets():
    result = yeast()
    table, study, genes = result.enrichment, result.study, result.network.genes
    known = {"YEL009C": "GO:0006520", "YDL020C": "GO:0051603"}
    table = table.assign(place=table.groupby("source").cumcount() + 1)
    show(
        "GCN4 and RPN4",
        table[table["source"].map(known) == table["gene_set"]].drop(columns="genes"),
    )
    counts = table["overlap"] - 1, table["background"], table["set_size"], table["targets"]
    regulons, rng = (
        find_regulons(result.network, study.expression, None, False),
        np.random.default_rng(0),
    )

    def at_random():
        drawn = regulons.pairs.groupby("source")["target"].transform(
            lambda own: rng.choice(study.roles.targets, len(own), replace=False)
        )
        pairs = regulons.pairs.assign(target=drawn).query("source != target")
        return len(enrich(replace(regulons, pairs=pairs), study.gene_sets, genes, 0.05)) > 0

    row = {
        "rows": len(table),
        "most relative error": np.abs(table["p_value"] / hypergeom.sf(*counts) - 1).max(),
        "random runs with a term": np.mean([at_random() for _ in range(RUNS)]),
    }
    show("Gene sets in yeast", [row])


def shuffled():
    """The share of runs that report anything, where the groups are drawn at random."""
    studies = {
        "8 conditions x 3": ({}, None),
        "20 conditions x 4": ({"units": 20, "size": 4}, None),
        "2 conditions x 3, alike": ({"units": 2, "spread": 0}, None),
        "80 samples": ({"units": 80, "size": 1}, None),
        "8 donors x 60": ({"size": 60, "spread": 0.3}, "donor"),
    }
    rows = []
    for name, (shape, heading) in studies.items():
        tables = []
        for seed in range(2 * RUNS):
            study = Grouped.drawn(seed, **shape)
            study.sheet = study.sheet.rename(columns={"unit": heading or "unit"})
            tables.append(study.infer(compare="arm").comparison)
        rows.append(_reported(name, tables))
    rng, result = np.random.default_rng(0), yeast()
    series = result.study.sample_sheet["series"].replace("", np.nan)
    units = series.fillna(result.study.sample_sheet["condition"]).to_numpy()
    rows.append(
        _reported("yeast, by series", [_regrouped(result, units, rng) for _ in range(RUNS // 2)])
    )
    show("Groups at random", rows)


def _regrouped(result, units, rng, **columns):
    codes, names = pd.factorize(units)
    arms = np.array(["a", "b"])[rng.permutation(len(names)) % 2][codes]
    study = replace(
        result.study, sample_sheet=result.study.sample_sheet.assign(arm=arms, **columns)
    )
    settings = result.recipe.model_copy(update={"compare": "arm"})
    return Interpreter(settings, study, result.network, result.audit).comparison


def _reported(name, tables):
    kinds = {kind: [bool(found(t, kind)) for t in tables] for kind in ("activity", "edge")}
    shares = pd.DataFrame(kinds).assign(anything=lambda runs: runs.any(axis=1)).mean()
    return {"study": name, "runs": len(tables), **shares}


def planted():
    rows = []
    for engine, regulators, others, pairs in (
        ("direct", 10, 100, 10),
        ("direct", 20, 800, 20),
        ("direct", 50, 2000, 10),
        ("pairwise", 50, 2000, 10),
    ):
        right = wrong = 0
        for seed in range(runs := 10):
            study = Grouped.drawn(seed, 80, 1, regulators, others)
            true = study.rewire(np.random.default_rng([seed, 1]), pairs)
            edges = found(study.infer(engine, compare="arm").comparison, "edge")
            right, wrong = right + len(edges & true), wrong + len(edges - true)
        sizes = {"genes": len(study.frame), "regulators": regulators, "planted": pairs}
        rows.append(
            {"engine": engine, **sizes, "found": right / runs / pairs, "others a run": wrong / runs}
        )
    show("Edges in one group only: r = 0.8 against 0, 40 samples each", rows)


def samples():
    """In 8 conditions x 3 replicates, two samples change places, and another is noise."""
    named = {"clean": [], "swapped": [], "outlier": []}
    for seed in range(RUNS // 2):
        study = Grouped.drawn(seed, spread=2, others=300)
        named["clean"].append((study.infer().components["doubt"] != "").any())
        study.frame[["s0", "s3"]] = study.frame[["s3", "s0"]].to_numpy()
        study.frame["s9"] += 2 * np.random.default_rng([seed, 1]).normal(size=len(study.frame))
        doubts = study.infer().components.set_index("sample")["doubt"]
        named["swapped"].append(set(doubts.index[doubts == "swapped"]) == {"s0", "s3"})
        named["outlier"].append(set(doubts.index[doubts == "outlier"]) == {"s9"})
    show(
        "Runs that name any clean sample, just the swapped, just the outlier",
        [pd.DataFrame(named).mean()],
    )


def pyscenic():
    """pySCENIC 0.12 needs pandas 2."""
    from pyscenic.utils import modules_from_adjacencies

    result, rows = grnflow.infer(expression("ath_nitrate"), recipe("ath_nitrate")), []
    values = expression("ath_nitrate").T
    names = {"source": "TF", "score": "importance"}
    with tempfile.TemporaryDirectory() as folder:
        Pyscenic().write(result, Path(folder))
        tables = {"export": pd.read_csv(Path(folder, Pyscenic.file))}
    tables |= {"ranking": result.ranking, "edges": result.network.arcs()}
    for name, table in tables.items():
        table = table.rename(columns=names)[["TF", "target", "importance"]]
        modules = modules_from_adjacencies(table, values) if len(table) else []
        rows.append({"from": name, "regulators": len({m.transcription_factor for m in modules})})
    show("Regulators with a module in pySCENIC, on ath_nitrate", rows)


def speed(count=100_000, genes=10_000, detected=1000, regulators=1000):
    import decoupler

    rng = np.random.default_rng(0)
    step = genes // detected
    places = np.arange(0, genes, step, dtype=np.int32) + rng.integers(
        step, size=(count, detected), dtype=np.int32
    )
    starts = np.arange(count + 1, dtype=np.int32) * detected
    values = csr_array(
        (rng.random(places.size, np.float32), places.ravel(), starts), (count, genes)
    )
    targets = np.concatenate([rng.choice(genes, 50, replace=False) for _ in range(regulators)])
    net = pd.DataFrame({"source": np.arange(len(targets)) // 50, "target": targets})
    net["weight"] = rng.normal(size=len(net))
    weights = csr_array((net["weight"], (net["source"], net["target"])), (regulators, genes))
    matrix = SparseRows.of(values.T.tocsr())  # as a run holds it
    ours = cpu_seconds(lambda: standard_activities(weights, matrix), 1)
    tracemalloc.start()
    standard_activities(weights, matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    data, net = anndata.AnnData(values), net.astype({"source": str, "target": str})
    decoupler.mt.ulm(data[:100].copy(), net)  # it compiles
    started = time.process_time()
    decoupler.mt.ulm(data, net, bsize=10_000)
    theirs = time.process_time() - started
    row = {"grnflow": ours, "ulm": theirs, "ratio": ours / theirs, "peak GB": peak / 1e9}
    show(f"CPU seconds for {count:,} cells", [row | {"dense GB": 8 * count * genes / 1e9}])


if __name__ == "__main__":
    for part in sys.argv[1:] or ("cells", "sets", "shuffled", "planted", "samples"):
        globals()[part]()
