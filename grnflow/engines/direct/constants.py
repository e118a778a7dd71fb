"""Every number that shapes `direct`'s ranking and network, with its reason."""

# The dense model: ridge partial correlations.
DAMPING = 0.4
"""Programmes are damped down to this share of the mean one. Regulons are weaker than that mean."""
RIDGE = 1.5
"""On unit rows, times sources per sample where that exceeds 1. Less follows noise."""
UNRELATED_SOURCES = 5
"""Imagined beside the real ones in a target's typical score, so that a lone source stands out."""
LEAST_PARTIAL = 0.5
"""Added to every relative partial correlation: a U-shaped link has none, and must still rise."""
ACTIVATION_LEAN = 0.2
"""Negative correlations come more often from composition than from repression."""
ENOUGH_CELLS = 10
"""In which two genes must meet for their correlation to count in full; of few, an eighth."""
NEIGHBOURS, OWN_WEIGHT = 10, 0.5
"""A target is pooled with its most correlated genes, which weigh their squared correlation."""
MANY_ZEROS = 0.1
"""From this share of zeros, weak correlations are put down to the noise of counting."""
TREND = 0.2
"""Among such genes, damping begins at this share of the strongest programme."""
FADE = 4
"""The power of that noise by which the dense model becomes a plain damped correlation."""

# The sparse model: sampled networks.
SHORTLIST = 48
"""The sources that a target may choose from. Time and memory grow as its square."""
SLOTS = 3
"""The most sources that a target takes."""
CHAINS, SWEEPS = 16, 60
"""Short chains, since each stays near the hubs that it finds first."""
FIRST_CHAINS, LEAST_TRUST = 4, 0.05
"""These show the model's fit. Below this trust, it barely moves a score."""
EDGE_ODDS, FIRST_EDGE, FULL_HUB = 0.1, 0.2, 20
"""A source's odds of another edge grow with its edges, from this share of one up to a full hub."""
BACKGROUND_GENES = 1000
"""Modelled beside the targets, since a few targets cannot show who is a hub."""
U_SHAPE_CHI_SQUARE, SATURATION = 10, 0.07
"""A U-shaped term must exceed chance, and this share of the straight one, as saturation gives."""
NOISE = 0.02
"""The share of every gene that is taken for noise, so that no fit is perfect."""
TYPICAL_EVIDENCE, LEAST_SAMPLES, MOST_SAMPLES = 18, 40, 0.8
"""The likelihood counts the samples that give a typical best link this evidence: at least enough
to find a second parent, and at most this share. With more, the model's slightest error would
outweigh the prior on hubs."""

# Joining the two.
TOLERATED_MISFIT = 0.014
"""Simulated networks leave far less co-expression unexplained, and real compendia far more."""
MISFIT_NOISE_POWER = 0.25
"""The noise of counting hides misfit too, so what still shows counts for more."""
LEAST_PROBABILITY, SPARSE_POWER = 0.02, 1.5
"""Rarer edges are sampling noise. The power lets a sure edge pass any partial correlation."""

# The tests.
STRAIGHT_PENALTY, U_SHAPE_PENALTY = 2, 10
"""A p-value pays for the choice of shape, and the rarer shape pays more."""
MOST_PARENTS = 20
"""That a recipe may have tested for each target."""
LEAD, LIKELY = 1.6, 0.35
"""An edge must outscore its target's best untested source so many times. Where the sparse model
is trusted, it must also score as one that the model holds with this probability."""
OWN_PART = 4
"""Or it must add this many standard errors to all the target's other best sources, as a weak
second regulator can."""
TESTED_VALUES = 30_000_000
"""Beyond so many targets x samples, a pair without that lead is spared its test. It could be no
edge, and counting it as a failure only makes the correction stricter."""
HALVES, CONTENDERS = 50, 8
"""Behind `stability`: the resamples, and the next best sources that may take an edge's place."""

# Perturbations.
PERTURBATION_POWER = 3
"""A clear effect then outweighs any correlation, and a doubtful one does not."""
PERTURBATION_PENALTY = 5
"""Its test is one more chance for a pair."""

# A prior.
FITTED_GENES, FITTED_PAIRS = 4000, 6_000_000
"""The model of the prior has six numbers, which a sample of the genes settles."""
DRAWN_PAIRS, DRAWN_PER_REGULATOR = 30_000, 100
"""Of their pairs, so many are drawn in the prior, and at least as many outside it."""
LEAST_OWN_WEIGHT = 0.55
"""Of the transcript's surprise. Binding assays understate it, since most sites do nothing."""
WEIGHT_PULL = 0.25
"""The precision of the weights before any data. It only keeps a tiny prior's fit finite."""
LEAST_FALSE_SHARE = 0.05
"""Of any regulon. Without it, no evidence could outweigh a curated edge."""
PRIOR_LEAD = 5
"""As `LEAD`, for odds, which spread further; odds of 1 are enough too. A source that the prior
lacks has twice the weight on its transcript, and so needs the square of this."""
LEAST_EXPRESSION_FACTOR = 2
"""By which the expression must raise a prior edge's odds. In real data most genes correlate, so
the test alone would confirm most of any prior."""
ACTIVITY_PENALTY = 5
"""Each gene of a pair may have an activity. With the two shapes, the shares of alpha sum to 1."""
