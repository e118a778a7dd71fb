"""The accuracy of `direct`. Name some of: public, real, held-out, network, rivals, null."""

from harness import data_folder, expression, gene_list, show  # isort: skip

import sys
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import average_precision_score

import grnflow
from grnflow.simulate.syntren import Syntren

PEERS = ["genie3", "grnboost2", "portia", "aracne", "clr", "mrnet", "pearson", "spearman"]
TREES = 100
SEED = 1000  # development used lower ones
SIMULATIONS = {
    "100 samples": {},
    "30 samples": {"samples": 30},
    "noisy": {"biological_noise": 0.3, "measurement_noise": 0.3},
    "half background": {"background": 0.5},
    "knock-outs": {"perturbation": "knockouts"},
    "knock-outs and inputs": {"perturbation": "both"},
    "5 programmes": {"programmes": 5},
    "500 cells": {"samples": 500, "output": "counts", "depth": 2},
}


def infer(matrix, sources="all", seed=0):
    recipe = {"engine": "direct", "roles": {"sources": sources}, "seed": seed}
    return grnflow.infer(matrix, recipe | {"compute": {"workers": 1}})


def gold_standard(name, stem="gold"):
    return pd.read_table(next((data_folder() / name).glob(f"{stem}.tsv*")))


def among(pairs, gold):
    known = pd.MultiIndex.from_frame(gold.iloc[:, :2])
    return pd.MultiIndex.from_frame(pairs.iloc[:, :2]).isin(known)


def aupr(ranking, gold, rule="all"):
    if rule == "dream5":
        known = ranking["source"].isin(gold.iloc[:, 0])
        ranking = ranking[known & ranking["target"].isin(gold.iloc[:, :2].to_numpy().ravel())]
    return average_precision_score(among(ranking, gold), ranking["score"])


def is_true(edges, gold):
    """An undirected edge is true if either direction is."""
    return among(edges, gold) | (among(edges[["target", "source"]], gold) & ~edges["directed"])


def trust(result):
    return next(event["trust"] for event in result.audit if event["event"] == "trust")


def genie3(study):
    """Random forests on the same prepared matrix, with each target at unit variance."""
    values, genes, parts = study.expression.values, study.expression.genes, []
    for target in study.roles.targets:
        sources = np.setdiff1d(study.roles.sources, target)
        forest = RandomForestRegressor(TREES, max_features="sqrt", random_state=0)
        forest.fit(values[sources].T, values[target] / values[target].std())
        scores = np.mean([t.tree_.compute_feature_importances(False) for t in forest], axis=0)
        parts.append(
            pd.DataFrame({"source": genes[sources], "target": genes[target], "score": scores})
        )
    return pd.concat(parts)


def public():
    rows = []
    for _, peer in pd.read_table(data_folder() / "peers.tsv").iterrows():
        name, gold = peer["dataset"], gold_standard(peer["dataset"])
        results = [infer(expression(name), gene_list(name, "regulators"), s) for s in range(3)]
        scores = [aupr(result.ranking, gold, peer["rule"]) for result in results]
        rivals, edges = peer[PEERS].astype(float), results[0].edges
        rows.append(
            {
                "data": name,
                "direct": scores[0],
                "genie3": peer["genie3"],
                "ratio": scores[0] / peer["genie3"],
                "seed 1": scores[1] / peer["genie3"],
                "seed 2": scores[2] / peer["genie3"],
                "best peer": f"{rivals.idxmax()} {rivals.max()}",
                "trust": round(trust(results[0]), 2),
                "edges": len(edges),
                "known": is_true(edges, gold).mean(),
            }
        )
    show("Average precision on the public sets", rows)
    summarise(pd.DataFrame(rows)["ratio"])


def real():
    """The bacteria, and the bulk sets of `anchors.tsv`, where GENIE3 had fewer targets."""
    peers, anchors = (pd.read_table(data_folder() / f"{name}.tsv") for name in ("peers", "anchors"))
    rows = []
    for peer in pd.concat([peers.tail(2), anchors.head(5)]).itertuples():
        result = infer(expression(peer.dataset), gene_list(peer.dataset, "regulators"))
        gold, edges = gold_standard(peer.dataset), result.edges
        whole = result.best_pairs(result.study.roles.pairs)
        score = aupr(whole, gold, "dream5")
        rows.append({"data": peer.dataset, "direct": score, "ratio": score / peer.genie3})
        rows[-1] |= {"edges": len(edges), "known": is_true(edges, gold).sum()}
    show("Average precision on real bulk data, and its ratio to GENIE3's", rows)
    summarise(pd.DataFrame(rows)["ratio"])


def rivals():
    """Of the regulated genes: those whose best source, or one of its rivals, is a true parent."""
    rows = []
    for conditions, seed in product((8, 12, 20, 40), range(SEED, SEED + 5)):
        model = Syntren(genes=100, samples=3 * conditions, replicates=3)
        data = model.simulate(np.random.default_rng(seed))
        matrix, gold = pd.DataFrame(data.values, data.genes, data.samples), data.true_edges
        recipe = {"engine": "direct", "roles": {"sources": with_decoys(matrix, gold)}}
        result = grnflow.infer(matrix, recipe, samples=data.sample_sheet.set_axis(data.samples))
        parents = gold.groupby("target")["source"].agg(set)
        for kind, table in ("edge", result.edges), ("rejected", result.tables["rejected"]):
            for pair in table[
                table["target"].isin(parents.index) & table["rival_count"].notna()
            ].itertuples():
                own, named = parents[pair.target], {pair.source, *pair.rivals.split(", ")}
                rows.append(
                    {"conditions": conditions, "kind": kind, "source is true": pair.source in own}
                    | {"or a rival": bool(own & named), "rivals": pair.rival_count}
                )
    groups = pd.DataFrame(rows).groupby(["kind", "conditions"])
    show("Rivals", groups.mean().assign(pairs=groups.size()).reset_index())


def summarise(ratios):
    print(f"Ratio: geometric mean {np.exp(np.log(ratios).mean()):.2f}, ", end="")
    print(f"median {ratios.median():.2f}, least {ratios.min():.2f}")


def simulate(seed, **keys):
    data = Syntren(**{"genes": 100} | keys).simulate(np.random.default_rng(seed))
    return pd.DataFrame(data.values, data.genes, data.samples), data.true_edges


def with_decoys(matrix, gold):
    """The true regulators, and every tenth gene."""
    return sorted({*gold.iloc[:, 0], *matrix.index[::10]} & {*matrix.index})


def held_out_cases():
    for number, (label, keys) in enumerate(SIMULATIONS.items()):
        matrix, gold = simulate(SEED + number, **keys)
        yield f"simulated: {label}", matrix, gold, "all", "all"
        yield f"simulated: {label}, list", matrix, gold, with_decoys(matrix, gold), "all"
    rng = np.random.default_rng(SEED)
    for name in ("dream4_mf2", "syntren_ecoli200_n100", "sergio_ds8"):
        matrix, gold = expression(name).sample(50, axis=1, random_state=rng), gold_standard(name)
        matrix += 0.3 * matrix.std(axis=1).to_numpy()[:, None] * rng.normal(size=matrix.shape)
        yield f"{name}: 50 noisy samples", matrix, gold, "all", "all"
    for name in ("dream5_ecoli_subset", "bsubtilis"):
        matrix, sources = expression(name), gene_list(name, "regulators")
        kept = matrix.index.isin(sources) | (rng.random(len(matrix)) < 400 / len(matrix))
        matrix = matrix[kept].sample(60, axis=1, random_state=rng)
        yield f"{name}: 60 samples, fewer genes", matrix, gold_standard(name), sources, "dream5"


def held_out():
    rows = []
    for label, matrix, gold, sources, rule in held_out_cases():
        result = infer(matrix, sources)
        ours, theirs = aupr(result.ranking, gold, rule), aupr(genie3(result.study), gold, rule)
        rows.append({"data": label, "direct": ours, "genie3": theirs, "ratio": ours / theirs})
        rows[-1]["trust"] = round(trust(result), 2)
    show(f"Average precision on held-out data, beside forests of {TREES} trees", rows)
    summarise(pd.DataFrame(rows)["ratio"])


def linear_network(rng, samples):
    """Thirty correlated sources, and 200 targets with one to three of them each. No noise is
    added in measuring, so every pair without an edge is independent given the target's sources."""
    sources = rng.normal(size=(30, samples)) + 0.7 * rng.normal(size=samples)
    chosen = rng.random((200, 30)).argsort(axis=1) < rng.integers(1, 4, size=(200, 1))
    weights = chosen * rng.uniform(0.3, 1, chosen.shape) * rng.choice([-1, 1], chosen.shape)
    values = np.vstack([sources, weights @ sources + rng.normal(size=(200, samples))])
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    targets, parents = np.nonzero(chosen)
    return matrix, pd.DataFrame(
        {"source": matrix.index[parents], "target": matrix.index[30 + targets]}
    )


def network():
    rows = []
    for seed in range(SEED, SEED + 5):
        for samples in (50, 200, 1000):
            matrix, gold = linear_network(np.random.default_rng(seed), samples)
            roles = {"sources": list(matrix.index[:30]), "targets": list(matrix.index[30:])}
            edges = grnflow.infer(matrix, {"engine": "direct", "roles": roles}).edges
            rows.append((f"linear: {samples} samples", edges, gold))
        for label, keys in SIMULATIONS.items():
            matrix, gold = simulate(seed, **keys)
            rows.append((f"{label}, list", infer(matrix, with_decoys(matrix, gold)).edges, gold))
            rows.append((label, infer(matrix).edges, gold))
    counts = pd.DataFrame(
        {"data": label, "edges": len(edges), "true": is_true(edges, gold).sum(), "known": len(gold)}
        for label, edges, gold in rows
    )
    counts = counts.groupby("data", sort=False, as_index=False).mean()
    rates = {
        "false": 1 - counts["true"] / counts["edges"],
        "recall": counts["true"] / counts["known"],
    }
    show("The default network, over five seeds", counts.assign(**rates))


def null(runs=100):
    rng, rows = np.random.default_rng(SEED), []
    kinds = {
        "normal": lambda shape: rng.normal(size=shape),
        "log-normal": lambda shape: rng.lognormal(size=shape),
        "90% zeros": lambda shape: rng.lognormal(size=shape) * (rng.random(shape) < 0.1),
        "Cauchy": lambda shape: rng.standard_cauchy(shape),
    }
    for kind, draw in kinds.items():
        rows.append({"values": kind})
        for samples in (20, 60, 300):
            sets = (pd.DataFrame(draw((50, samples))).add_prefix("g", axis=0) for _ in range(runs))
            rows[-1][samples] = np.mean([infer(m.add_prefix("s")).edges.empty for m in sets])
    show(f"Empty networks among {runs} runs on 50 independent genes, by samples", rows)


if __name__ == "__main__":
    parts = {"public": public, "real": real, "held-out": held_out, "network": network}
    parts |= {"rivals": rivals, "null": null}
    for part in sys.argv[1:] or parts:
        parts[part]()
