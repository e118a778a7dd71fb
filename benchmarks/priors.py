"""What a prior adds. Name some of: direct, ggm, cid, shuffled, unrelated, speed, scan."""

from harness import cpu_seconds, data_folder, expression, gene_list, show  # isort: skip

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import grnflow
from grnflow.inputs.motifs.scan import best_scores

BACTERIA = "bsubtilis", "dream5_ecoli_subset"
PUBLIC = {
    "yeast_gasch": ("prior", "prior_chip", "promoters"),
    "ath_nitrate": ("prior", "dapseq"),
    "human_lcl": ("prior", "prior_chip"),
    "ath_diurnal": ("prior",),
}
SEEDS = 3
matrix = cache(expression)


@cache
def edges(name, stem):
    table = pd.read_table(next((data_folder() / name).glob(f"{stem}.tsv*")))
    return table.rename(columns={"regulator": "source"})


def infer(name, prior=None, engine="direct", targets="all", sources=None, **keys):
    """`prior` is a DataFrame, a file's stem, or `promoters`."""
    folder = data_folder() / name
    if isinstance(prior, str) and prior == "promoters":
        files = {"promoters": "promoters.fa.gz", "motifs": "motifs.jaspar"}
        scan = {key: folder / file for key, file in files.items()}
        prior, keys["prior"] = None, scan | {"motif_genes": folder / "symbols.tsv"}
    elif isinstance(prior, str):
        prior = edges(name, prior)
    roles = {"sources": sources or gene_list(name, "regulators"), "targets": targets}
    recipe = {"engine": engine, "roles": roles, "compute": {"workers": 1}, **keys}
    return grnflow.infer(matrix(name), recipe, prior=prior)


def scored(name, prior=None, **keys):
    known = {"edges": data_folder() / name / "gold.tsv", "rule": "dream5"}
    started = time.process_time()
    result = infer(name, prior, evaluate=known, **keys)
    scores = result.evaluation["edges"]
    return {
        "aupr": scores["average_precision"],
        "prior alone": scores.get("prior", {}).get("average_precision"),
        "outside": scores.get("outside_prior", {}).get("average_precision"),
        "agreement": agreement(result),
        "edges": len(result.edges),
        "in prior": result.edges.get("in_prior", pd.Series()).sum(),
        "precision": scores["precision"],
        "recall": scores["recall"],
        "cpu": time.process_time() - started,
    }


def agreement(result):
    return next((event["agreement"] for event in result.audit if "agreement" in event), None)


def extend(name, rng):
    """The prior is the gold's edges into 80% of the genes, and the other 20% are scored."""
    gold, genes = edges(name, "gold"), matrix(name).index
    held_out = genes[rng.random(len(genes)) < 0.2]
    ranking = infer(name, gold[~gold["target"].isin(held_out)]).ranking
    scored_genes = held_out.intersection([*gold["source"], *gold["target"]])
    pairs = ranking[ranking["source"].isin(gold["source"]) & ranking["target"].isin(scored_genes)]
    true = pairs.set_index(["source", "target"]).index.isin(
        pd.MultiIndex.from_frame(gold[["source", "target"]])
    )
    return {"aupr": average_precision_score(true, pairs["score"])}


def noisy_prior(name, rng):
    """Half of the gold, and for each edge five false ones of the same regulator."""
    gold, genes = edges(name, "gold")[["source", "target"]], matrix(name).index
    parts = [kept := gold.sample(frac=0.5, random_state=rng)]
    for source, count in kept["source"].value_counts().items():
        false = rng.permutation(genes.difference(gold["target"][gold["source"] == source]))
        parts.append(pd.DataFrame({"source": source, "target": false[: 5 * count]}))
    return pd.concat(parts)


def direct():
    rows = []
    for name in BACTERIA:
        rngs = [np.random.default_rng(seed) for seed in range(SEEDS)]
        tasks = {
            "none": [scored(name)],
            "extend": [extend(name, rng) for rng in rngs],
            "noisy": [scored(name, noisy_prior(name, rng)) for rng in rngs],
        }
        for task, runs in tasks.items():
            least = {"least": min(run["aupr"] for run in runs)}
            rows.append({"data": name, "prior": task, **pd.DataFrame(runs).mean(), **least})
    for name, priors in PUBLIC.items():
        rows += [{"data": name, "prior": one, **scored(name, one)} for one in (None, *priors)]
    show(f"direct. Extend and noisy are means of {SEEDS} draws", rows)


def ggm():
    yeast = pd.read_table(data_folder() / "yeast_gasch" / "regulons.tsv").to_numpy()
    known = edges("ath_diurnal", "gold").groupby("source")["target"].agg(list)
    tasks = {
        "yeast_gasch": {gene: targets.split(",") for gene, targets in yeast},
        "ath_diurnal": {gene: own[:20] for gene, own in known.items() if len(own) >= 8},
    }
    rows = []
    for name, regulons in tasks.items():
        for prior in (None, "prior", "promoters")[: 3 if name == "yeast_gasch" else 2]:
            ranks, started = [], time.process_time()
            for regulator, targets in regulons.items():
                engine, few = {"name": "ggm", "layers": 1}, {"permutations": 19}
                table = infer(name, prior, engine, targets, significance=few).regulators
                ranks.append(table.set_index("gene")["rank"].get(regulator, np.inf))
            rows.append(
                {"data": name, "prior": prior, "regulons": len(ranks)}
                | {f"top {top} %": 100 * np.mean(np.less_equal(ranks, top)) for top in (1, 10)}
                | {"median": np.median(ranks), "cpu": (time.process_time() - started) / len(ranks)}
            )
    show("ggm: the rank of a regulon's regulator", rows)


def cid():
    rows = []
    for name in ("dream4_mf1", "dream5_ecoli_subset"):
        noisy = noisy_prior(name, np.random.default_rng(0))
        for label, prior in ("none", None), ("noisy", noisy):
            rows.append({"data": name, "prior": label, **scored(name, prior, engine="cid")})
    show("cid", rows)


def shuffled():
    rows, rng = [], np.random.default_rng(0)
    real = {name: edges(name, "gold") for name in BACTERIA}
    for name, prior in (real | {"yeast_gasch": edges("yeast_gasch", "prior")}).items():
        genes = matrix(name).index
        renamed = dict(zip(genes, rng.permutation(genes), strict=True))
        ways = {
            "no prior": None,
            "lines shuffled": prior.assign(target=rng.permutation(prior["target"])),
            "genes shuffled": prior.assign(target=prior["target"].map(renamed)).dropna(),
        }
        rows += [{"data": name, "prior": way, **scored(name, one)} for way, one in ways.items()]
    show("Priors with their targets shuffled", rows)


def unrelated(runs=100):
    """The `snooped` prior is made from the same values, so that it is trusted: the worst case."""
    rows, genes = [], pd.Index([f"g{number}" for number in range(200)])
    for seed, (design, conditions) in product(range(runs), [("independent", 24), ("8 x 3", 8)]):
        rng, condition = np.random.default_rng(seed), np.arange(24) % conditions
        values = 2 * rng.normal(size=(200, conditions))[:, condition] + rng.normal(size=(200, 24))
        frame = pd.DataFrame(values, genes).add_prefix("s")
        sheet = pd.DataFrame({"condition": condition}, frame.columns) if conditions < 24 else None
        choices = {"random": rng.random((20, 200)), "snooped": np.corrcoef(values)[:20]}
        for kind, likeness in choices.items():
            targets = genes[np.argsort(-likeness)[:, :15].ravel()]
            prior = pd.DataFrame({"source": genes[:20].repeat(15), "target": targets})
            for engine in "direct", "cid", "ggm":
                roles = {
                    "sources": genes[:20],
                    "targets": genes[-15:] if engine == "ggm" else "all",
                }
                recipe = {"engine": engine, "roles": roles, "compute": {"workers": 1}}
                result = grnflow.infer(frame, recipe, samples=sheet, prior=prior)
                rows.append(
                    {"design": design, "prior": kind, "engine": engine}
                    | {"networks": len(result.edges) > 0, "trusted": agreement(result) > 3.5}
                )
    counts = pd.DataFrame(rows).groupby(["design", "prior", "engine"]).sum().reset_index()
    show(f"Of {runs} runs on unrelated genes", counts)


def measure(with_prior, sources=1500, genes=25_000, samples=200, pairs=2_000_000):
    """One run from files, on genes that follow two hidden activities each."""
    rng = np.random.default_rng(0)
    parents = rng.integers(sources // 5, size=(genes, 2))
    values = rng.normal(size=(sources, samples))[parents].sum(axis=1)
    values += rng.normal(size=values.shape)
    frame = pd.DataFrame(values, copy=False).add_prefix("g", axis=0).add_prefix("s")
    recipe = {"engine": "direct", "roles": {"sources": list(frame.index[:sources])}}
    with tempfile.TemporaryDirectory() as folder:
        if with_prior:
            true = parents[:, 0] * genes + np.arange(genes)
            ends = np.divmod(np.union1d(true, rng.integers(sources * genes, size=pairs)), genes)
            table = pd.DataFrame({"source": frame.index[ends[0]], "target": frame.index[ends[1]]})
            recipe["prior"] = Path(folder, "prior.tsv")
            table.to_csv(recipe["prior"], sep="\t", index=False)
            del table
        wall, cpu = time.perf_counter(), time.process_time()
        result = grnflow.infer(frame, recipe)
    return {
        "prior": with_prior,
        "wall": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "agreement": agreement(result),
        **{event["stage"]: event["seconds"] for event in result.audit if "stage" in event},
    }


def speed():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        show("1,500 x 25,000 x 200", list(pool.map(measure, (False, True))))


def scan(motifs=1000, promoters=30_000, length=1000):
    rng = np.random.default_rng(0)
    matrices = [rng.normal(size=(4, width)) for width in rng.integers(6, 19, motifs)]
    bases = np.frombuffer(b"ACGT", "S1")[rng.integers(4, size=(promoters, length), dtype=np.int8)]
    sequences = [row.tobytes().decode() for row in bases]
    rows = []
    with tempfile.TemporaryDirectory() as os.environ["GRNFLOW_CACHE"]:
        for run in "first", "cached":
            wall = time.perf_counter()
            cpu = cpu_seconds(partial(best_scores, matrices, sequences, 2), repeats=1)
            rows.append({"run": run, "wall": time.perf_counter() - wall, "cpu": cpu})
    show(f"{motifs:,} motifs in {promoters:,} promoters of {length:,} bases, on two workers", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (direct, ggm, cid, shuffled, unrelated, speed, scan)}
    for part in sys.argv[1:] or parts:
        parts[part]()
