"""Every number that shapes `cid`'s network or limits its jobs, with its reason."""

MOST_REGULATORS = 6
"""Of one target. Each further one takes a fit of 4 to 12 terms."""
RIVALS = 2
"""The next best sources that a link is tested against."""
SAMPLES_FOR_FINE_FITS = 48
"""With fewer, a fit of eight terms, or to all the rivals at once, leaves a test no power."""
LOT_SAMPLES = 1000
"""The least samples of a lot that is fitted on its own. A fit of 71 terms costs it 7% of them."""
ENOUGH_FOR_DIRECT = 1e-4
"""The share of alpha at which a directness test skips its other lots. Even a hundred lots, each a
chance to stop, then add at most 1% to the errors."""
ENOUGH_FOR_ADDED = 1e-10
"""The same for a further regulator, which has still to be corrected for sources and targets."""
LEAST_GAIN = 0.002
"""About a partial correlation of 0.05. What many thousands of samples detect below it is misfit."""
TIMES_MEDIAN_GAIN = 12
"""Where a hidden programme such as tissue drives a target, most sources add something to its
regulators. One more must add this many times what the median source adds beyond chance."""
FIRST_CHOICES = 8
"""With ties, the largest statistic need not be the most significant, so this many are tested."""
HEAVY_TIES = 0.9
"""Shuffles pay once ties leave the median pair less of its scale than this: past 30% zeros."""
TELLING_SAMPLES = 200
"""With far fewer, the directness test has little power, so that of two links not shown direct the
target's own choice is a better guide than the smaller p-value."""
HUB_MARGIN = 2
"""By how many neighbours a gene must lead to count as the regulator."""

MOST_STEPS = 10_000_000
MOST_PUBLISHED_SAMPLES = 1000
MOST_SHUFFLED_VALUES = 100_000_000
MOST_PUBLISHED_DAYS = 7
