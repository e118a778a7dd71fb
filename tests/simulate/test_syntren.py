import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from grnflow.errors import UserError
from grnflow.simulate.syntren import Syntren
from grnflow.simulate.syntren.kinetics import Kinetics

QUIET = {"biological_noise": 0, "measurement_noise": 0}


def simulate(seed=0, **keys):
    return Syntren(**keys).simulate(np.random.default_rng(seed))


def graph_of(data):
    return nx.from_pandas_edgelist(data.true_edges, edge_attr="sign", create_using=nx.DiGraph)


def frame_of(data):
    return pd.DataFrame(data.values, data.genes)


def test_it_is_about_as_hard_as_syntren_at_the_same_size_and_noise():
    areas = []
    for seed in range(5):
        data = simulate(seed, genes=200, samples=100, background=0.5)
        true = nx.to_numpy_array(graph_of(data), data.genes)
        pairs = ~np.eye(200, dtype=bool)
        areas.append(roc_auc_score(true[pairs], np.abs(spearmanr(data.values.T)[0])[pairs]))
    assert 0.70 < np.mean(areas) < 0.85


def test_the_network_is_layered_and_has_hubs_loops_and_both_signs():
    data = simulate(genes=2000, samples=4)
    graph, facts = graph_of(data), data.gene_facts.set_index("gene")
    assert set(graph) == set(data.genes)
    assert sorted(data.true_edges["source"].unique()) == data.gene_sets["regulators"]
    assert set(facts["layer"]) == {0, 1, 2, 3}
    drops = [facts["layer"][source] - facts["layer"][target] for source, target in graph.edges]
    assert np.mean(np.equal(drops, 1)) > 0.8
    degrees = data.true_edges["source"].value_counts()
    assert degrees.max() > 20 * degrees.median()
    assert any(set(graph[a]) & set(graph[b]) for a, b in graph.edges)
    assert not nx.is_directed_acyclic_graph(graph)
    assert (data.true_edges["sign"] == -1).mean() == pytest.approx(0.3, abs=0.03)
    above = {gene for target in data.gene_sets["pathway"] for gene in graph.predecessors(target)}
    assert sorted(above) == data.gene_sets["pathway_regulators"]


def test_a_gene_follows_its_only_regulator_by_the_sign_of_their_edge():
    data = simulate(feedback=0, **QUIET)
    values, lone = frame_of(data), data.true_edges.drop_duplicates("target", keep=False)
    found = [spearmanr(values.loc[a], values.loc[b])[0] for a, b, _ in lone.to_numpy()]
    assert found == pytest.approx(lone["sign"].tolist(), abs=0.01)


def test_steady_states_solve_the_rate_equations_written_out():
    rng = np.random.default_rng(3)
    network = Syntren(genes=60, feedback=0.8)._network(rng)
    kinetics, gain = Kinetics.draw(network, 0.8, rng), rng.random((60, 3))
    levels = kinetics.steady_states(gain)

    def occupancy(edge):
        x, n = levels[network.sources[edge]], kinetics.hill[edge]
        return x**n / (x**n + kinetics.half_saturation[edge] ** n)

    assert (kinetics.partner != np.arange(len(network.sources))).any()
    for gene in range(60):
        made, spared = kinetics.basal[gene], 1
        for edge in np.flatnonzero(network.targets == gene):
            other = kinetics.partner[edge]
            assert (network.targets[other], network.signs[other]) == (gene, network.signs[edge])
            effect = occupancy(edge) * (1 if other == edge else 0.2 + 0.8 * occupancy(other))
            made = made + kinetics.activation[gene, edge] * effect
            spared = spared * (1 - effect if network.signs[edge] < 0 else 1)
        assert levels[gene] == pytest.approx(gain[gene] * made * spared, abs=1e-5)


def test_a_knockout_moves_its_gene_and_only_genes_below_it():
    data = simulate(genes=40, samples=40, perturbation="knockouts", feedback=0, **QUIET)
    values, graph = frame_of(data), graph_of(data)
    moved = values.sub(values.median(axis=1), axis=0).abs() > 1e-4
    knocked = []
    for sample in moved:
        genes = set(moved.index[moved[sample]])
        (top,) = [gene for gene in genes if genes <= {gene} | nx.descendants(graph, gene)]
        assert values.loc[top].idxmin() == sample
        knocked.append(top)
    assert sorted(knocked) == list(data.genes)
    assert sorted(knocked[: len(data.gene_sets["regulators"])]) == data.gene_sets["regulators"]


def test_programmes_correlate_unrelated_genes():
    def typical(**keys):
        return np.median(np.abs(np.corrcoef(simulate(**keys).values)))

    assert typical(programmes=3, programme_strength=0.6) > 2 * typical()


def test_counts_are_whole_numbers_at_the_depth_asked_for():
    values = simulate(output="counts", depth=2).values
    assert (values == values.round()).all()
    assert values.mean() == pytest.approx(2, rel=0.05)


def test_a_seed_fixes_the_data_and_a_sweep_keeps_the_network():
    assert np.array_equal(simulate().values, simulate().values)
    assert simulate(samples=9, biological_noise=0.5).true_edges.equals(simulate().true_edges)
    assert not simulate(1).true_edges.equals(simulate().true_edges)


@pytest.mark.parametrize("seed", range(25))
def test_any_settings_give_finite_values_and_a_clean_network(seed):
    rng = np.random.default_rng(seed)
    shares = ["input_share", "feed_forward", "feedback", "repressors", "synergy"]
    data = simulate(
        seed,
        genes=rng.integers(4, 30),
        samples=4,
        layers=rng.integers(1, 11),
        regulator_share=rng.choice([0.01, 0.3, 0.5]),
        parents=rng.choice([1, 20]),
        biological_noise=rng.choice([0, 3]),
        perturbation=str(rng.choice(["inputs", "knockouts", "both"])),
        **{key: rng.choice([0, 0.5, 1]) for key in shares},
    )
    graph = graph_of(data)
    assert np.isfinite(data.values).all()
    assert (graph.number_of_edges(), nx.number_of_selfloops(graph)) == (len(data.true_edges), 0)
    assert sorted(data.true_edges["source"].unique()) == data.gene_sets["regulators"]


@pytest.mark.parametrize("selection", ["neighbour", "cluster"])
def test_a_sub_network_is_connected_and_keeps_the_files_edges_and_signs(selection, tmp_path):
    whole = nx.relabel_nodes(nx.DiGraph(nx.scale_free_graph(150, seed=1)), str)
    words = {edge: ["ac", "Inhibits", "pd"][i % 3] for i, edge in enumerate(whole.edges)}
    file = tmp_path / "source.sif"
    file.write_text("".join(f"{a} {word} {b}\n" for (a, b), word in words.items()))
    data = simulate(network=file, selection=selection, genes=40)
    graph = graph_of(data)
    assert len(graph) == 40
    assert nx.is_weakly_connected(graph)
    assert set(graph.edges) == {(a, b) for a, b in whole.subgraph(graph).edges if a != b}
    for a, b, sign in data.true_edges.to_numpy():
        assert sign in {"ac": [1], "Inhibits": [-1], "pd": [1, -1]}[words[a, b]]
    inputs = data.gene_sets["inputs"]
    assert set(inputs).union(*(nx.descendants(graph, gene) for gene in inputs)) == set(graph)
    with pytest.raises(UserError, match=r"source\.sif links 150 genes"):
        simulate(network=file, genes=151)


def test_a_network_that_is_one_cycle_is_driven_too(tmp_path):
    file = tmp_path / "ring.sif"
    file.write_text("a\tac\tb\nb\tac\tc\nc\tac\td\nd\tac\ta\n")
    data = simulate(network=file, genes=4, **QUIET)
    assert len(data.gene_sets["inputs"]) == 1
    assert data.values.std(axis=1).min() > 0.01


@pytest.mark.parametrize(
    "keys",
    [
        {"genes": 3000, "samples": 1000, "output": "counts"},
        {"genes": 10_000, "samples": 4, "parents": 10},
        {"genes": 4, "samples": 10_000, "programmes": 100},
    ],
)
def test_the_stated_memory_is_what_it_takes(keys):
    tracemalloc.start()
    Syntren(**keys).simulate(np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.5 < Syntren(**keys).peak_bytes() / peak < 2


def test_a_course_ends_at_the_steady_state_of_its_condition():
    keys = {"genes": 30, "feedback": 0, "perturbation": "both", **QUIET}
    steady, courses = (
        simulate(samples=5, **keys),
        simulate(samples=40, time_points=8, time_step=9, **keys),
    )
    np.testing.assert_allclose(courses.values[:, 7::8], steady.values, atol=1e-3)
    np.testing.assert_allclose(np.ptp(courses.values[:, ::8], axis=1), 0, atol=1e-9)
    sheet = courses.sample_sheet
    assert sheet["time"].tolist()[:3] == ["0", "9", "18"]
    assert sheet["series"].nunique() == 5
    assert sheet["perturbed"][7::8].tolist() == steady.sample_sheet["perturbed"].tolist()
    assert not sheet["perturbed"][::8].any()


def test_the_sheet_names_the_gene_that_each_sample_lacks():
    data = simulate(genes=30, samples=20, perturbation="knockouts", **QUIET)
    lowest = pd.DataFrame(data.values.T, columns=data.genes)
    for sample, gene in enumerate(data.sample_sheet["perturbed"]):
        assert lowest[gene].iloc[sample] == lowest[gene].min()
