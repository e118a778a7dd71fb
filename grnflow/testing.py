"""The tests that every engine and measure must pass, for plugin authors to inherit under pytest.

class TestMine(EngineContract):
    engine = {"name": "mine"}
"""

from collections.abc import Mapping
from typing import Any, ClassVar
from unittest.mock import patch

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from grnflow.api import infer
from grnflow.contracts.acceptance import checked
from grnflow.contracts.measure import Measure
from grnflow.core.audit import Audit
from grnflow.core.network import EDGE_COLUMNS, REGULATOR_COLUMNS
from grnflow.engines.common.pair_engine import AnyMeasure
from grnflow.result import Result
from grnflow.stats.arrays import Floats

_SOURCES = [f"regulator{number}" for number in range(12)]
_TARGETS = [f"target{number}" for number in range(12)]
_PLANTED = {(_SOURCES[number % 3], target) for number, target in enumerate(_TARGETS)}


def _sign(source: str) -> int:
    return -1 if source == _SOURCES[1] else 1


def planted_data() -> pd.DataFrame:
    """Twelve candidates, of which three regulate four targets each: up, down and up."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(len(_SOURCES) + len(_TARGETS), 60))
    frame = pd.DataFrame(values, index=_SOURCES + _TARGETS).add_prefix("sample")
    for source, target in _PLANTED:
        frame.loc[target] += 2.5 * _sign(source) * frame.loc[source]
    return frame


def _shuffled(data: pd.DataFrame, seed: int) -> pd.DataFrame:
    values = np.random.default_rng(seed).permuted(data.to_numpy(), axis=1)
    return pd.DataFrame(values, data.index, data.columns)


class EngineContract:
    """Subclass it under a name that starts with `Test`, and set `engine` to a recipe's section."""

    engine: ClassVar[Mapping[str, Any]]

    def run(self, data: pd.DataFrame, names: Mapping[str, str] = {}, **compute: Any) -> Result:
        roles = {
            "sources": [names.get(gene, gene) for gene in _SOURCES],
            "targets": [names.get(gene, gene) for gene in _TARGETS],
        }
        recipe = {"engine": self.engine, "roles": roles, "compute": {"workers": 1} | compute}
        return infer(data.rename(index=names), recipe)

    def test_finds_planted_edges(self) -> None:
        edges = self.run(planted_data()).edges
        assert set(zip(edges["source"], edges["target"], strict=True)) & _PLANTED

    def test_signs_are_never_the_wrong_way(self) -> None:
        for edge in self.run(planted_data()).edges.itertuples():
            if (edge.source, edge.target) in _PLANTED:
                assert edge.sign in (0, _sign(edge.source))

    def test_an_undirected_edge_is_listed_once(self) -> None:
        """Two genes that may regulate each other are linked, and one follows a third."""
        data = planted_data()
        data.loc[_TARGETS[3]] = 0.9 * data.loc[_TARGETS[0]] + 1.5 * data.loc[_SOURCES[-1]]
        roles = {"sources": [_SOURCES[0], _TARGETS[0], _TARGETS[3]], "targets": _TARGETS[::3]}
        result = infer(data.drop(_SOURCES[-1]), {"engine": self.engine, "roles": roles})
        assert "listed_twice" not in [event["event"] for event in result.audit]
        assert not result.network.arcs().duplicated(["source", "target"]).any()

    def test_unrelated_genes_seldom_have_small_q_values(self) -> None:
        """For an engine that gives q-values under a correction."""
        runs = [self.run(_shuffled(planted_data(), seed)) for seed in range(10)]
        if runs[0].recipe.significance.correction != "none":
            assert sum((run.edges["q_value"] <= 0.05).any() for run in runs) <= 3

    def test_tables_have_their_columns_and_follow_the_roles(self) -> None:
        result = self.run(planted_data())
        edges, network = result.edges, result.network
        checked(network, result.recipe.engine.name, network.genes, network.roles, Audit())
        assert tuple(result.regulators.columns[:5]) == REGULATOR_COLUMNS
        assert edges["directed"].dtype == result.regulators["selected"].dtype == bool
        assert edges["source"].isin(_SOURCES).all()
        assert result.ranking["score"].is_monotonic_decreasing

    def test_order_and_names_do_not_matter(self) -> None:
        data = planted_data()
        names = {gene: gene[::-1] for gene in data.index}
        shuffled = data.sample(frac=1, random_state=1).sample(frac=1, random_state=2, axis=1)
        edges = self.run(shuffled, names).edges[list(EDGE_COLUMNS)]
        expected = self.run(data).edges[list(EDGE_COLUMNS)]
        expected = expected.assign(**{end: expected[end].map(names) for end in EDGE_COLUMNS[:2]})
        pd.testing.assert_frame_equal(edges, expected)

    def test_workers_do_not_matter(self) -> None:
        with patch("grnflow.runtime.tasks.SERIAL_SECONDS", 0):
            one, two = (self.run(planted_data(), workers=workers) for workers in (1, 2))
        pd.testing.assert_frame_equal(one.edges, two.edges, check_exact=True)
        pd.testing.assert_frame_equal(one.ranking, two.ranking, check_exact=True)

    def test_twins_and_ties_give_finite_scores(self) -> None:
        data = planted_data().round(1)
        data.loc[_SOURCES[-1]] = data.loc[_SOURCES[0]]
        data.loc[_TARGETS[-1]] = data.loc[_SOURCES[1]]
        data.loc[_SOURCES[-2]] = data.loc[_SOURCES[-2]].clip(lower=1)
        result = self.run(data)
        for table in (result.edges, result.regulators, result.ranking):
            assert np.isfinite(table["score"]).all()


class MeasureContract:
    """Likewise: set `measure` to what a recipe gives as `engine.measure`."""

    measure: ClassVar[Any]

    def run(self, values: Floats) -> tuple[Measure, Floats, Floats]:
        """The measure, and its scores and p-values of the first half of the genes x the second."""
        measure: Measure = TypeAdapter(AnyMeasure).validate_python(self.measure)
        genes, (sources, targets) = measure.prepare(values), np.split(np.arange(len(values)), 2)
        scores = measure.scores(genes, sources, targets)
        assert scores.shape == (len(sources), len(targets))
        assert np.isfinite(scores).all()
        x, y = np.repeat(sources, len(targets)), np.tile(targets, len(sources))
        p_values = measure.p_values(genes, scores.ravel(), x, y).reshape(scores.shape)
        assert ((p_values >= 0) & (p_values <= 1)).all()
        screened_out = measure.strengths(scores) < measure.least_strength(genes, 0.05)
        assert (p_values[screened_out] > 0.05).all()
        return measure, scores, p_values

    def test_planted_links_are_strongest_and_significant(self) -> None:
        measure, scores, p_values = self.run(planted_data().to_numpy())
        planted = np.arange(12)[:, None] == np.arange(12) % 3
        assert measure.strengths(scores)[planted].min() > measure.strengths(scores)[~planted].max()
        assert p_values[planted].max() < 0.01
        if measure.signed:
            assert np.sign(scores[range(3), range(3)]).tolist() == [1, -1, 1]

    def test_symmetry_is_as_declared(self) -> None:
        values = planted_data().to_numpy()
        (measure, forth, _), (_, back, _) = self.run(values), self.run(np.roll(values, 12, axis=0))
        assert not measure.symmetric or np.allclose(forth, back.T, atol=1e-5)

    def test_unrelated_genes_hold_the_error_rate(self) -> None:
        """For normal and skewed values, a few levels, and mostly zeros."""
        normal = np.random.default_rng(0).normal(size=(400, 60))
        for values in normal, np.exp(normal), normal.round(), np.maximum(normal - 1, 0):
            p_values = self.run(values)[2]
            assert (p_values <= 0.05).mean() < 0.075
            assert (p_values <= 0.001).mean() < 0.002
