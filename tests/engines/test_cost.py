"""What `cost` expects, beside the memory that a run allocates and the way that its work grows."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from grnflow import registry
from grnflow.contracts.engine import Engine
from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.sparse import SparseRows

ENGINES = pytest.mark.parametrize("name", ["aracne", "cid", "clr", "direct", "ggm", "pairwise"])


def job(genes, samples, sources, targets, is_sparse=False):
    rng, rows = np.random.default_rng(0), np.arange(genes)
    values = rng.normal(size=(genes, samples))
    values[sources:] += values[rows[sources:] % 5]
    if is_sparse:
        values = SparseRows.of(csr_array((values - 1.6).clip(0), dtype=np.float32))
    expression = Expression(values, rows.astype(str).astype(object), np.arange(samples))
    return expression, Roles(rows[:sources], rows[-targets:]), Significance(permutations=19)


@ENGINES
@pytest.mark.parametrize("is_sparse", [False, True])
def test_memory_is_within_a_factor_of_two(name, is_sparse):
    engine, shape = registry.load(Engine, name)(), (2000, 5000) if is_sparse else (5000, 400)
    given = job(*shape, 60, 100 if name == "ggm" else 1000, is_sparse)
    engine.infer(*job(40, 70, 10, 20, is_sparse), Context())  # compiling allocates too
    tracemalloc.start()
    engine.infer(*given, Context())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    cost = engine.cost(*given)
    assert 1 / 2 < (cost.bytes + cost.scores) / peak < 2


@ENGINES
def test_time_grows_with_the_pairs_and_the_samples(name):
    def seconds(samples, sources):
        rows = np.arange(20_000)
        expression = Expression(np.broadcast_to(0.0, (20_000, samples)), rows, np.arange(samples))
        roles = Roles(rows[:sources], rows[-5000:])
        return registry.load(Engine, name)().cost(expression, roles, Significance()).seconds

    assert 1 < seconds(1000, 1000) < 1000
    assert 1.1 < seconds(1000, 10_000) / seconds(1000, 1000) < 11
    assert 1.1 < seconds(10_000, 1000) / seconds(1000, 1000) < 11


@pytest.mark.parametrize(
    ("name", "sources", "targets", "samples", "stored", "measured"),
    [
        ("direct", 1250, 15_000, 10_000, 18e6, 30),
        ("direct", 1250, 15_000, 100_000, 180e6, 326),
        ("cid", 1250, 15_000, 10_000, 18e6, 78),
        ("direct", 1500, 20_000, 128, None, 19),
        ("cid", 1500, 20_000, 128, None, 15),
        ("pairwise", 1500, 20_000, 128, None, 4.9),
    ],
)
def test_time_is_within_a_factor_of_two_of_what_was_measured(
    name, sources, targets, samples, stored, measured
):
    """CPU seconds of inference on a 2.8 GHz Xeon, for the jobs of `cells.py` and `timing.py`."""
    rows, matrix = np.arange(targets), np.broadcast_to(0.0, (targets, samples))
    if stored:
        matrix = SparseRows(None, None, np.broadcast_to(0.0, int(stored)), rows, samples)
    given = Expression(matrix, rows, np.arange(samples)), Roles(rows[:sources], rows)
    assert 1 / 2 < registry.load(Engine, name)().cost(*given, Significance()).seconds / measured < 2
