"""The whole evaluation beside scikit-learn's AUROC and average precision alone."""

import harness  # isort: skip

import tracemalloc

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from grnflow.core.network import Network, edge_table
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.core.study import Truth
from grnflow.evaluate import evaluate_network
from grnflow.recipe.evaluate import Evaluate


def compare(genes):
    rng, rows = np.random.default_rng(0), np.arange(genes)
    names = rows.astype(str).astype(object)
    edges = np.unique(rng.integers(genes, size=(2 * genes, 2)), axis=0)
    edges = edges[edges[:, 0] != edges[:, 1]]
    scores = rng.random((genes, genes), dtype=np.float32)
    scores[tuple(edges.T)] **= 0.2
    job = (
        Network(edge_table(), Ranking(rows, rows, scores), genes=names, roles=Roles(rows, rows)),
        Truth(edges),
        Evaluate(),
    )
    seconds = harness.cpu_seconds(lambda: evaluate_network(*job), repeats=2)
    tracemalloc.start()
    ours = evaluate_network(*job)["edges"]
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    row = {"pairs": ours["candidates"], "cpu_seconds": seconds, "peak_mb": megabytes}
    if genes > 3000:
        return row
    true, pairs = np.zeros(scores.shape, dtype=bool), ~np.eye(genes, dtype=bool)
    true[tuple(edges.T)] = True
    theirs = {}

    def peer():
        theirs["auroc"] = roc_auc_score(true[pairs], scores[pairs])
        theirs["average_precision"] = average_precision_score(true[pairs], scores[pairs])

    ratio = harness.cpu_seconds(peer, repeats=1) / seconds
    gap = max(abs(ours[name] - value) for name, value in theirs.items())
    return row | {"times_faster": ratio, "largest_difference": gap}


harness.show("Scoring a full ranking", [compare(genes) for genes in (6, 2000, 10_000)])
