import numpy as np
import pytest

from grnflow.stats.damping import LEAST_RIDGE, damp
from grnflow.stats.transforms import unit_rows


@pytest.mark.parametrize(
    ("genes", "samples", "tolerance"), [(300, 40, 1e-9), (20, 90, 1e-9), (600, 400, 0.05)]
)
def test_matches_the_formula(genes, samples, tolerance):
    rng = np.random.default_rng(0)
    trends = rng.normal(size=(genes, 3)) @ rng.normal(size=(3, samples))
    vectors = unit_rows(rng.normal(size=(genes, samples)) + trends)
    strengths, axes = np.linalg.eigh(vectors.T @ vectors)
    expected = unit_rows(
        vectors @ axes / np.sqrt(strengths + max(strengths.mean(), LEAST_RIDGE)) @ axes.T
    )
    damped = damp(vectors)
    np.testing.assert_allclose(damped @ damped.T, expected @ expected.T, atol=tolerance)


def test_a_programme_of_all_genes_is_damped_and_a_module_is_not():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 80)) + 1.5 * rng.normal(size=80)
    values[:4] += 1.5 * rng.normal(size=80)
    damped = damp(unit_rows(values))
    assert np.median(damped[4:] @ damped[4:].T) < 0.1
    assert (damped[:4] @ damped[:4].T).min() > 0.5
