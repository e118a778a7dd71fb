import numpy as np
import pytest

from grnflow.engines.direct.constants import RIDGE
from grnflow.engines.direct.constants import UNRELATED_SOURCES as EXTRA
from grnflow.engines.direct.ridge import Ridge
from grnflow.stats.transforms import unit_rows


def naive_scores(sources, target, own):
    count, samples = sources.shape
    penalty = RIDGE * max(1, count / samples) * np.eye(count)
    inverse = np.linalg.inv(sources @ sources.T + penalty)
    others = np.arange(count) != own
    x, coefficients = sources[others], np.zeros(count)
    coefficients[others] = np.linalg.solve(x @ x.T + penalty[others][:, others], x @ target)
    partial = coefficients / np.sqrt(np.diag(inverse))
    unrelated = np.mean((inverse @ sources) ** 2 / np.diag(inverse)[:, None])
    return partial / np.sqrt((np.sum(partial**2) + EXTRA * unrelated) / (count + EXTRA))


@pytest.mark.parametrize(("count", "samples"), [(1, 10), (6, 30), (30, 6)])
def test_each_score_matches_one_regression_for_each_target(count, samples):
    rng = np.random.default_rng(0)
    genes = unit_rows(rng.normal(size=(count + 3, samples)) + rng.normal(size=samples))
    own = np.append(np.arange(count), [-1] * 3)
    expected = [naive_scores(genes[:count], *pair) for pair in zip(genes, own, strict=True)]
    np.testing.assert_allclose(
        Ridge.of(genes[:count]).relative_partials(genes, own), expected, atol=1e-10
    )
