import numpy as np
import pytest

from grnflow.stats.largest import largest
from grnflow.stats.timeline import Timeline

SERIES = np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, 0])
TIMES = np.array([0, 10, 20, 60, 5, 15, 15, 25, 30, np.nan])
VALUES = np.random.default_rng(0).normal(size=(3, 10))


def slow_recent(values, sample, window):
    """The mean of a line drawn through the series, which ends at the sample's own value."""
    if np.isnan(now := TIMES[sample]):
        return values[sample]
    own = (SERIES[sample] == SERIES) & (now > TIMES)
    times = np.unique(TIMES[own])
    levels = [*(values[own & (time == TIMES)].mean() for time in times), values[sample]]
    return np.interp(now - 10 * window * np.linspace(0, 1, 2001), [*times, now], levels).mean()


@pytest.mark.parametrize("window", [0, 1, 2, 4])
def test_recent_levels_match_a_slow_twin_with_uneven_steps_and_replicates(window):
    expected = [[slow_recent(gene, sample, window) for sample in range(10)] for gene in VALUES]
    found = Timeline.of(SERIES, TIMES).recent(VALUES, window)
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_a_history_fades_with_the_step_and_never_crosses_series():
    last, _ = Timeline.of(SERIES, TIMES).histories(VALUES)
    assert not last[:, [0, 4, 9]].any()
    np.testing.assert_allclose(last[:, 3], VALUES[:, 2] * np.exp(-4))
    np.testing.assert_allclose(last[:, 7], VALUES[:, 5:7].mean(axis=1) * np.exp(-1))


def test_samples_that_follow_nothing_are_no_timeline():
    assert Timeline.of(np.arange(4), np.arange(4.0)) is None


@pytest.mark.parametrize("count", [1, 4, 50])
def test_the_largest_match_a_stable_sort(count):
    values = np.random.default_rng(0).integers(9, size=(20, 7)).astype(np.float32)
    rows, kept = largest(values, count)
    np.testing.assert_array_equal(rows, np.argsort(-values.T, kind="stable")[:, :count])
    np.testing.assert_array_equal(kept, np.take_along_axis(values.T, rows, 1))
