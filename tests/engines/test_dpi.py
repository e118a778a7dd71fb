import numpy as np
import pytest

from grnflow.engines.aracne.dpi import indirect


@pytest.mark.parametrize("thirds", [1, 30, 3000])
def test_matches_every_triangle(thirds):
    rng = np.random.default_rng(0)
    left, right = rng.random((2, 40, thirds), dtype=np.float32).round(3)
    bars = (1 - 2 * rng.random((40, 40), dtype=np.float32) / thirds**0.5).round(3)
    expected = np.minimum(left[:, None], right).max(axis=2) > bars
    assert 0.1 < expected.mean() < 0.9
    np.testing.assert_array_equal(indirect(bars, left, right), expected)
