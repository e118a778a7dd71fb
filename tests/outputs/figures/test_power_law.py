import numpy as np
import pytest
from scipy.stats import zipf

from grnflow.outputs.figures.power_law import PowerLaw, at_least, fit_power_law


@pytest.mark.parametrize("exponent", [1.8, 2.5, 3.2])
def test_the_exponent_is_recovered(exponent):
    values = np.random.default_rng(0).zipf(exponent, 20_000)
    assert fit_power_law(values).exponent == pytest.approx(exponent, abs=0.08)


def test_a_head_that_breaks_the_law_is_left_out():
    values = np.random.default_rng(0).zipf(2.2, 50_000)
    fit = fit_power_law(np.append(values[values >= 5], np.tile([1, 2, 3, 4], 500)))
    assert fit.start >= 5
    assert fit.exponent == pytest.approx(2.2, abs=0.1)


def test_shares():
    np.testing.assert_allclose(PowerLaw(2.5, 1).at_least(np.arange(1, 9)), zipf.sf(range(8), 2.5))
    assert list(at_least(np.array([1, 5, 1, 2]))[1]) == [1, 0.5, 0.25]


@pytest.mark.parametrize("values", [[1] * 50, [1, 2] * 50, [1, 2, 3, 9], [30, 31, 32] * 20])
def test_without_a_tail_there_is_no_fit(values):
    assert fit_power_law(np.array(values)) is None
