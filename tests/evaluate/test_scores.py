import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from grnflow.core import ranking
from grnflow.core.expression import Expression
from grnflow.core.network import Network, edge_table
from grnflow.core.ranking import Ranking
from grnflow.core.roles import Roles
from grnflow.core.study import Study, Truth
from grnflow.errors import UserError
from grnflow.evaluate import check_truth, evaluate_network
from grnflow.recipe.evaluate import Evaluate


def evaluated(network, study, settings):
    network = replace(network, genes=study.expression.genes, roles=study.roles)
    return evaluate_network(network, study.truth, settings)


def study_of(genes, edges=None, regulators=None, sources=None, targets=None):
    names = np.array([f"g{row}" for row in range(genes)], dtype=object)
    rows = [np.arange(genes) if role is None else np.array(role) for role in (sources, targets)]
    known = [None if truth is None else np.array(truth) for truth in (edges, regulators)]
    return Study(Expression(np.zeros((genes, 4)), names, names[:4]), Roles(*rows), Truth(*known))


def network_of(*edges):
    sources, targets, directed = zip(*edges, strict=True)
    scores = np.arange(len(edges), 0, -1)
    return Network(edge_table(source=sources, target=targets, directed=directed, score=scores))


def assert_as_sklearn(section, labels, scores):
    labels, scores = np.array(labels), np.nan_to_num(scores, nan=-1)
    assert (section["candidates"], section["known"]) == (len(labels), labels.sum())
    assert section["auroc"] == pytest.approx(roc_auc_score(labels, scores))
    assert section["average_precision"] == pytest.approx(average_precision_score(labels, scores))
    early = (scores >= np.sort(scores)[-labels.sum()]) & (scores >= 0)
    lacking = max(0, labels.sum() - early.sum())  # a short list is filled up at random
    hits = labels[early].sum() + lacking * labels[~early].mean() if lacking else labels[early].sum()
    assert section["early_precision"] == pytest.approx(hits / (early.sum() + lacking))


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("rule", ["all", "dream5"])
@pytest.mark.parametrize("seed", range(8))
def test_tied_and_partial_rankings_score_as_in_scikit_learn(seed, rule, listed, monkeypatch):
    monkeypatch.setattr(ranking, "_BLOCK_PAIRS", 70)
    rng = np.random.default_rng(seed)
    sources, targets, rows, columns = (np.sort(rng.permutation(30)[:24]) for _ in range(4))
    true = (rng.random((30, 30)) < 0.06) & ~np.eye(30, dtype=bool)
    scores = np.floor((rng.random((30, 30)) + true / 3) * rng.choice([2, 20, 5000]))
    scores[rng.random((30, 30)) < rng.choice([0, 0.5, 0.95])] = np.nan
    given = Ranking(rows, columns, scores[np.ix_(rows, columns)].astype(np.float32))
    study = study_of(30, np.argwhere(true), sources=sources, targets=targets)

    network = Network(edge_table(), given)
    if listed:
        a, b, best = given.best(900)
        genes = study.expression.genes
        network = Network(edge_table(source=genes[a], target=genes[b], directed=True, score=best))

    result = evaluated(network, study, Evaluate(rule=rule))["edges"]

    if rule == "dream5":
        sources = [gene for gene in sources if true[gene].any()]
        targets = [gene for gene in targets if true[gene].any() or true[:, gene].any()]
    pairs = {
        (s, t): scores[s, t] if s in rows and t in columns else np.nan
        for s in sources
        for t in targets
        if s != t
    }
    assert_as_sklearn(result, [true[pair] for pair in pairs], list(pairs.values()))
    links = {(min(pair), max(pair)) for pair in pairs}
    assert_as_sklearn(
        result["undirected"],
        [true[a, b] or true[b, a] for a, b in links],
        [np.fmax(pairs.get((a, b), np.nan), pairs.get((b, a), np.nan)) for a, b in links],
    )
    roc = result["curves"]["roc"]
    assert np.trapezoid(roc["tpr"], roc["fpr"]) == pytest.approx(result["auroc"], abs=1e-5)
    json.dumps(result, allow_nan=False)


def test_an_empty_prediction_scores_at_chance():
    study = study_of(10, [(0, 1), (0, 2), (3, 4)], regulators=[0, 3])
    evaluation = evaluated(Network(edge_table()), study, Evaluate(top=[5]))
    for section, density in (evaluation["edges"], 3 / 90), (evaluation["regulators"], 0.2):
        assert section["auroc"] == 0.5
        assert section["average_precision"] == section["chance"]["average_precision"] == density
        assert section["true_in_top_5"] == pytest.approx(5 * density)
        assert section["f1"] == 0
    assert evaluation["edges"]["early_precision_ratio"] == 1
    json.dumps(evaluation, allow_nan=False)


def test_an_undirected_edge_is_true_either_way_and_only_arrows_have_a_direction():
    study = study_of(6, [(0, 1), (0, 2), (1, 3), (1, 4), (4, 5)])
    network = network_of(
        ("g0", "g1", True), ("g2", "g0", False), ("g3", "g1", True), ("g2", "g5", True)
    )
    edges = evaluated(network, study, Evaluate())["edges"]
    assert (edges["precision"], edges["recall"]) == (2 / 4, 2 / 5)
    assert (edges["undirected"]["precision"], edges["undirected"]["recall"]) == (3 / 4, 3 / 5)
    assert (edges["arrows_judged"], edges["direction_accuracy"]) == (2, 0.5)


def test_regulators_are_scored_by_rank_and_by_cutoff():
    study = study_of(8, regulators=[0, 2, 7], sources=[0, 1, 2, 3], targets=[4, 5, 6])
    network = network_of(("g0", "g4", True), ("g0", "g5", True), ("g1", "g4", True))
    scores = evaluated(network, study, Evaluate(top=[3]))["regulators"]
    assert_as_sklearn(scores, [1, 0, 1, 0], [2, 1, 0, 0])
    assert scores["f1"] == f1_score([1, 0, 1, 0], [1, 1, 0, 0])
    assert (scores["known_unscored"], scores["true_in_top_3"]) == (1, 1.5)
    assert scores["curves"]["by_cutoff"]["sensitivity"] == [0.5, 0.5, 0.75, 1]
    assert scores["curves"]["by_cutoff"]["specificity"] == [1, 0.5, 0.25, 0]


def test_without_a_truth_there_is_no_evaluation():
    assert evaluated(Network(edge_table()), study_of(4), Evaluate()) == {}


def test_a_truth_outside_the_roles_is_refused():
    study = study_of(4, [(2, 0)], [3], sources=[0, 1], targets=[2, 3])
    with pytest.raises(UserError, match="regulator in the first column"):
        check_truth(study.roles, study.truth, Evaluate(edges=__file__))
    with pytest.raises(UserError, match="none of these genes"):
        check_truth(study.roles, study.truth, Evaluate(regulators=["g3"]))
