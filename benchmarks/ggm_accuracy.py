"""Does ggm find known regulators? Real regulons, and the three public pathways."""

from ggm_runs import PROCEDURES, infer, selected
from harness import data_folder, expression, gene_list, show

# isort: split
import numpy as np
import pandas as pd


def listed_regulons():
    table = pd.read_csv(data_folder() / "bsubtilis" / "regulons.tsv", sep="\t")
    return {regulator: targets.split(",") for regulator, targets in table.to_numpy()}


def drawn_regulons(name):
    """Up to 20 known targets of each regulator that has at least 5."""
    gold = pd.read_csv(data_folder() / name / "gold.tsv", sep="\t")
    rng, groups = np.random.default_rng(0), gold.groupby(gold.columns[0])[gold.columns[1]]
    return {gene: rng.permutation(known)[:20].tolist() for gene, known in groups if len(known) >= 5}


def regulons(name, tasks, procedure):
    frame, sources = expression(name), gene_list(name, "regulators")
    ranks, sizes, found = [], [], []
    for regulator, targets in tasks.items():
        result = infer(
            frame, sorted({*sources} - {*targets}), targets, procedure=procedure, layers=1
        )
        ranks.append(result.regulators.set_index("gene")["rank"].get(regulator, np.inf))
        sizes.append(len(selected(result)))
        found.append(regulator in selected(result))
    return {
        "data": name,
        "procedure": procedure,
        "regulons": len(tasks),
        "first_%": 100 * np.mean(np.equal(ranks, 1)),
        "top_10_%": 100 * np.mean(np.less_equal(ranks, 10)),
        "selected_%": 100 * np.mean(found),
        "layer_size": np.mean(sizes),
    }


def pathway(name, procedure, copies="drop"):
    roles = gene_list(name, "regulators"), gene_list(name, "pathway")
    prepare = {"copied_samples": "keep"} if copies == "keep" else None
    frame, positives = expression(name), gene_list(name, "positives")
    results = [infer(frame, *roles, seed, prepare, procedure=procedure) for seed in range(10)]
    first = results[0].regulators.query("layer == 1")
    ranks = first.loc[first["gene"].isin(positives), "rank"].tolist()
    sizes = [len(selected(result)) for result in results]
    return {
        "data": name,
        "procedure": procedure,
        "copies": copies,
        "top_14": sum(rank <= 14 for rank in ranks),
        "top_22": sum(rank <= 22 for rank in ranks),
        "first_ranks": ranks[:3],
        "layers": [len(selected(results[0], layer)) for layer in (1, 2, 3)],
        "positives_in_layer_1": len(set(selected(results[0])) & set(positives)),
        "layer_1_over_10_seeds": f"{min(sizes)} to {max(sizes)}",
    }


if __name__ == "__main__":
    names = "ath_wood", "mouse_pluripotency", "ath_cold"
    rows = [pathway("ath_wood", procedure, "keep") for procedure in PROCEDURES]
    show("Pathways", rows + [pathway(name, each) for name in names for each in PROCEDURES])
    ecoli = "dream5_ecoli_subset"
    tasks = {"bsubtilis": listed_regulons(), ecoli: drawn_regulons(ecoli)}
    show("Regulons", [regulons(name, tasks[name], each) for name in tasks for each in PROCEDURES])
