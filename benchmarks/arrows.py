"""What times and perturbations add. Name some of: series, real-series, knockouts, arrows, null."""

from harness import cpu_seconds, data_folder, expression, gene_list, show  # isort: skip

import sys

import numpy as np
import pandas as pd
from designs import DESIGNS, frames, groups
from direct_accuracy import among, aupr
from sklearn.ensemble import RandomForestRegressor

import grnflow
from grnflow.simulate.syntren import Syntren

TIMES = {"time": "time", "series": "series"}
PERTURBED = {"perturbed": "perturbed"}
REAL_SERIES = "bsubtilis", "ecoli_stress_ts", "yeast_gasch", "yeast_rapamycin100", "ath_nitrate"
DYNGENIE3 = {"dream4_ts1": 0.157, "dream4_ts2": 0.090, "dream4_ts3": 0.151}
"""With 300 trees; they come with the data."""


def public(name, gold="gold"):
    folder = data_folder() / name
    sheet = pd.read_table(folder / "samples.tsv", index_col=0, dtype=str, keep_default_na=False)
    return expression(name), sheet, pd.read_table(next(folder.glob(f"{gold}.tsv*")))


def simulated(seed, **keys):
    data = Syntren(**keys).simulate(np.random.default_rng(seed))
    matrix = pd.DataFrame(data.values, data.genes, data.samples)
    return matrix, data.sample_sheet.set_axis(data.samples), data.true_edges


def infer(matrix, sheet, design, engine="direct", **roles):
    recipe = {"engine": engine, "design": design, "roles": roles, "compute": {"workers": 1}}
    return grnflow.infer(matrix, recipe, samples=sheet)


def dyngenie3_seconds(matrix, sheet, targets=5, trees=100):
    """Its regressions, for all targets and 1,000 trees: each change on the levels before it."""
    follows = (sheet["series"] == sheet["series"].shift()).to_numpy()
    before, changes = matrix.shift(axis=1).T[follows], matrix.diff(axis=1).T[follows]
    forest = RandomForestRegressor(trees, max_features="sqrt")
    seconds = cpu_seconds(
        lambda: [forest.fit(before, changes[g]) for g in matrix.index[:targets]], 1
    )
    return seconds * len(matrix) / targets * 1000 / trees


def series():
    for name, peer in DYNGENIE3.items():
        matrix, sheet, gold = public(name)
        ours = cpu_seconds(lambda data=(matrix, sheet): infer(*data, TIMES))
        yield {
            "data": name,
            "with times": aupr(infer(matrix, sheet, TIMES).ranking, gold),
            "without": aupr(infer(matrix, None, "auto").ranking, gold),
            "dynGENIE3": peer,
            "cpu": ours,
            "times less": dyngenie3_seconds(matrix, sheet) / ours,
        }
    for step in 0.5, 1, 5:
        sets = [simulated(seed, genes=100, time_points=10, time_step=step) for seed in range(5)]
        yield {
            "data": f"simulator, step {step}",
            "with times": np.mean([aupr(infer(m, s, TIMES).ranking, g) for m, s, g in sets]),
            "without": np.mean([aupr(infer(m, None, "auto").ranking, g) for m, _, g in sets]),
        }


def real_series():
    for name in REAL_SERIES:
        (matrix, sheet, gold), sources = public(name), gene_list(name, "regulators")
        timed, plain = (
            infer(matrix, *way, sources=sources) for way in [(sheet, TIMES), (None, "auto")]
        )
        yield {
            "data": name,
            "with times": aupr(timed.ranking, gold, "dream5"),
            "without": aupr(plain.ranking, gold, "dream5"),
            "window": next(event["window"] for event in timed.audit if event["event"] == "lag"),
        }


def baseline(scores, gold, rule, sources):
    pairs = scores.loc[scores.index.intersection(sources)].abs().stack()
    pairs = pairs.rename_axis(["source", "target"]).reset_index(name="score")
    return aupr(pairs[pairs["source"] != pairs["target"]], gold, rule)


def knockouts():
    sets = {f"dream4_ko{n}": (*public(f"dream4_ko{n}"), "all") for n in (1, 2, 3)}
    sets["yeast_tfko"] = (*public("yeast_tfko", "gold_curated"), "dream5")
    large = {"genes": 1000, "samples": 1000, "perturbation": "knockouts"}
    sets["simulator, 1,000 genes"] = (*simulated(1000, **large), "all")
    for name, (matrix, sheet, gold, rule) in sets.items():
        sources = gene_list(name, "regulators") if rule == "dream5" else list(matrix.index)
        z = matrix.T.apply(lambda values: (values - values.mean()) / values.std())
        yield {
            "data": name,
            "direct": aupr(infer(matrix, sheet, PERTURBED, sources=sources).ranking, gold, rule),
            "no sheet": aupr(infer(matrix, None, "auto", sources=sources).ranking, gold, rule),
            "z-score": baseline(z.groupby(sheet["perturbed"]).first(), gold, rule, sources),
            "pearson": baseline(z.corr(), gold, rule, sources),
        }


def arrows():
    """No roles, but on the real series, where only edges between two regulators are open."""
    sets = {
        ("perturbation", "DREAM4"): [public(f"dream4_ko{n}") for n in (1, 2, 3)],
        ("perturbation", "simulator"): [
            simulated(seed, genes=100, perturbation=kind)
            for seed in range(3)
            for kind in ("knockouts", "both")
        ],
        ("perturbation", "yeast"): [public("yeast_tfko")],
        ("time", "DREAM4"): [public(name) for name in DYNGENIE3],
        ("time", "simulator"): [simulated(seed, genes=100, time_points=10) for seed in range(5)],
        ("time", "real"): [among_known(*public(name)) for name in REAL_SERIES],
    }
    for (rule, name), cases in sets.items():
        for engine in "direct", "cid":
            design = TIMES if rule == "time" else PERTURBED
            settings = {"name": engine, "orient": "time" if rule == "time" else "roles"}
            counts = np.zeros(4, int)
            for matrix, sheet, gold in cases:
                edges = infer(matrix, sheet, design, settings).edges
                own = edges[edges["oriented_by"] == rule]
                right, wrong = among(own, gold), among(own[["target", "source"]], gold)
                counts += len(edges), len(own), (right & ~wrong).sum(), (wrong & ~right).sum()
            named = dict(zip(("edges", "oriented", "right", "wrong"), counts, strict=True))
            yield {"rule": rule, "data": name, "engine": engine, **named}


def among_known(matrix, sheet, gold):
    return matrix[matrix.index.isin(gold.iloc[:, :2].to_numpy().ravel())], sheet, gold


def lines(rng, genes, sizes, noise=None):
    """Each group but the first lacks a gene that regulates nothing."""
    values, _ = groups(rng, genes, sizes)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = values if noise is None else noise(rng, values.shape)
    values[labels[labels > 0], labels > 0] -= 8
    return values, {"perturbed": [f"g{label}" if label else "" for label in labels]}


def series_of(rng, genes, case, count):
    parts = [DESIGNS[case](rng, genes) for _ in range(count)]
    times = np.concatenate([sheet["hours"] for _, sheet in parts])
    return np.hstack([v for v, _ in parts]), {
        "time": times,
        "series": np.sort(np.arange(len(times)) % count),
    }


NULLS = {
    "white noise in time": lambda rng, genes: (
        rng.normal(size=(genes, 100)),
        {"time": np.arange(100) % 20, "series": np.arange(100) // 20},
    ),
    "autocorrelated": lambda rng, genes: series_of(rng, genes, "autocorrelated", 1),
    "smooth": lambda rng, genes: series_of(rng, genes, "smooth", 1),
    "3 smooth series": lambda rng, genes: series_of(rng, genes, "smooth", 3),
    "2 autocorrelated x 3": lambda rng, genes: series_of(rng, genes, "autocorrelated x 3", 2),
    "40 knock-outs": lambda rng, genes: lines(rng, genes, [1] * 41),
    "the same, heavy tails": lambda rng, genes: lines(
        rng, genes, [1] * 41, lambda rng, shape: rng.standard_t(3, shape)
    ),
    "7 lines x 3": lambda rng, genes: lines(rng, genes, [3] * 8),
    "20 lines x 3": lambda rng, genes: lines(rng, genes, [3] * 21),
    "one line among 40": lambda rng, genes: lines(rng, genes, [37, 3]),
}


def null(runs=60, genes=120):
    """In % of runs, with 45 sources."""
    for number, (name, draw) in enumerate(NULLS.items()):
        found = []
        for run in range(runs):
            matrix, sheet = frames(*draw(np.random.default_rng([number, run]), genes))
            design, ids = TIMES if "time" in sheet else PERTURBED, list(matrix.index)
            roles = {"direct": ids, "cid": ids, "ggm": ids[-20:]}
            found.append(
                {
                    engine: len(
                        infer(matrix, sheet, design, engine, sources=ids[:45], targets=own).edges
                    )
                    > 0
                    for engine, own in roles.items()
                }
            )
        yield {"case": name, **(100 * pd.DataFrame(found).mean())}


if __name__ == "__main__":
    parts = {"series": series, "real-series": real_series, "knockouts": knockouts}
    parts |= {"arrows": arrows, "null": null}
    for part in sys.argv[1:] or parts:
        show(part, parts[part]())
