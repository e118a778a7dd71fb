"""The shipped contract suite, over every registered engine and procedure."""

import pandas as pd
import pytest

from grnflow import registry
from grnflow.contracts.engine import Engine
from grnflow.contracts.measure import Measure
from grnflow.testing import EngineContract, MeasureContract

ENGINES = [{"name": name} for name in registry.names(Engine)] + [
    {"name": "cid", "procedure": "published"},
    {"name": "ggm", "procedure": "published"},
]
EVERY_ENGINE = pytest.mark.parametrize("engine", ENGINES, ids=lambda e: "-".join(e.values()))


@EVERY_ENGINE
class TestBuiltIn(EngineContract):
    @pytest.fixture(autouse=True)
    def _choose(self, engine):
        self.engine = engine


@pytest.mark.usefixtures("outside_plugin")
class TestOutside(EngineContract):
    engine = {"name": "strongest"}  # noqa: RUF012


@pytest.mark.parametrize("measure", registry.names(Measure))
class TestMeasures(MeasureContract):
    @pytest.fixture(autouse=True)
    def _choose(self, measure):
        self.measure = measure


@pytest.fixture(scope="module")
def scheduler():
    """A real scheduler and two worker processes, on loopback."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        yield cluster.scheduler_address


@EVERY_ENGINE
@pytest.mark.xdist_group("dask")
def test_dask_gives_the_same_edges(engine, scheduler, command, tmp_path):
    (tmp_path / "recipe.yaml").write_text(
        "inputs: {simulate: {model: syntren, genes: 40, samples: 30}}\n"
        "roles: {sources: {simulated: regulators}, targets: {simulated: pathway}}\n"
        f"engine: {engine}\nreport: false\nfigures: false\n"
    )
    assert command("run", "recipe.yaml", "-o", "local").returncode == 0
    assert command("run", "recipe.yaml", "-o", "dask", "--scheduler", scheduler).returncode == 0
    local, dask = (pd.read_table(tmp_path / name / "edges.tsv") for name in ("local", "dask"))
    assert len(local)
    pd.testing.assert_frame_equal(local, dask, check_exact=True)
