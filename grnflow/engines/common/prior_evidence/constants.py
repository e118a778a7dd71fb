"""Every number that shapes how a prior is weighed, with its reason."""

NO_TRUST, FULL_TRUST = 3.5, 6.0
"""The agreement, in standard deviations of a shuffled prior's, at which trust begins and is whole.
Shuffles seldom reach the first; real priors are far past the second."""
POINTING_SHARE, POINTING_EDGES = 0.1, 100
"""Only a source's strongest edges show a direction: to this share of the genes, or so many. A motif
in a third of all promoters points the wrong way about as often as the right one."""
JUDGED_GENES, JUDGED_SAMPLES = 3000, 1000
"""Enough to show an agreement, in a time that does not grow with the matrix."""
SHARE_WITHOUT_EDGES = 0.25
"""Of a sample of genes, if there are plenty of both kinds. The genes with edges tell more."""

NEIGHBOURS, NEIGHBOUR_RIDGE = 100, 2.0
"""A gene is predicted from its most correlated genes. The ridge makes an operon count about as
much as a few separate genes."""
TELLING_EXCESS = 0.03
"""Past this share of a gene's neighbourhood, a regulon's evidence grows only by its logarithm."""
