"""Every number that shapes `ggm`'s layers or limits its jobs, with its reason."""

RANDOM_SETS = 2000
"""Enough to place the score that a random set of genes gives to one candidate."""
ENOUGH_OTHERS, ENOUGH_PER_GENE = 1000, 10
"""Random sets stand for "any genes" only if drawn from many more than the set has."""
KEPT_SHARE = 0.5
"""Of a link, given the leader. Noise in the leader leaves a trace of any link, but no more."""
RESAMPLES, RESAMPLED_SHARE = 100, 0.8
"""Behind `stability`. Halves would leave a small study no power."""
LAG_WINDOWS = (8,)
"""The typical time steps over which a candidate's level may add up in a pathway's. A pulse of a
regulator leaves its stable targets high for the rest of most courses."""
TRANSCRIPT_WEIGHT, ACTIVITY_WEIGHT = 0.75, 0.5
"""Beside a prior's count of targets below. A transcript may follow a pathway that it does not
regulate, and the activity partly repeats the count."""
TYPICAL_GENES = 1000
"""Enough to show how closely any gene follows a prior regulon's activity."""

FOLDS, REPEATS = 5, 10
"""Of the published cross-validation. One repeat would give another layer for each seed."""
SMALLEST_LAYER, TOLERANCE = 10, 0.01
"""Its curve is nearly flat, so the smallest layer this near the best is taken."""

MOST_GENES_BELOW = 5000
MOST_LISTED_TRIPLETS = 1_000_000
