"""The tests that every engine must pass, for plugin authors to inherit under pytest.

class TestMine(EngineContract):
    engine = {"name": "mine"}
"""

from collections.abc import Mapping
from typing import Any, ClassVar
from unittest.mock import patch

import numpy as np
import pandas as pd

from grnflow.api import infer
from grnflow.core.network import EDGE_COLUMNS
from grnflow.result import Result

_SOURCES = [f"regulator{number}" for number in range(12)]
_TARGETS = [f"target{number}" for number in range(12)]
_PLANTED = {(_SOURCES[number % 3], target) for number, target in enumerate(_TARGETS)}


def planted_data() -> pd.DataFrame:
    """Twelve candidates, of which three regulate four targets each."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(len(_SOURCES) + len(_TARGETS), 60))
    frame = pd.DataFrame(values, index=_SOURCES + _TARGETS).add_prefix("sample")
    for source, target in _PLANTED:
        frame.loc[target] += 2.5 * frame.loc[source]
    return frame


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

    def test_tables_have_their_columns_and_follow_the_roles(self) -> None:
        result = self.run(planted_data())
        edges = result.edges
        assert tuple(edges.columns[: len(EDGE_COLUMNS)]) == EDGE_COLUMNS
        assert list(result.regulators.columns[:5]) == ["gene", "layer", "rank", "score", "selected"]
        assert edges["directed"].dtype == result.regulators["selected"].dtype == bool
        assert edges["sign"].isin([-1, 0, 1]).all()
        assert not edges.duplicated(["source", "target"]).any()
        assert (edges["source"] != edges["target"]).all()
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
