import numpy as np
import pytest

from grnflow.engines.direct.knockouts import Knockouts


def test_each_sample_is_credited_to_the_gene_that_falls_furthest():
    values = np.random.default_rng(0).normal(size=(40, 60))
    values[np.arange(30), np.arange(30) + 10] -= 15
    values[35, 10] -= 9  # a target of gene 0
    found = Knockouts.among(values)
    assert found.rows.tolist() == list(range(30))
    assert found.samples.tolist() == list(range(10, 40))
    evidence = found.evidence(values[30:])
    assert np.argwhere(evidence > 30).tolist() == [[5, 0]]


@pytest.mark.parametrize("shape", [(2000, 14), (100, 100), (10, 1000), (5, 4)])
def test_heavy_tails_are_no_compendium(shape):
    assert not len(Knockouts.among(np.random.default_rng(0).standard_t(4, shape)).rows)
