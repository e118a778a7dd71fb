"""A prior from sequence: each regulator's motif, sought in every promoter."""

from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from grnflow.core.audit import Audit
from grnflow.core.knowledge import NamedEdges
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.motifs.matrices import read_motifs
from grnflow.inputs.motifs.regulators import regulators_of
from grnflow.inputs.motifs.scan import NO_MATCH, best_scores
from grnflow.inputs.promoters import read_promoters
from grnflow.recipe.prior import MotifScan
from grnflow.stats.arrays import Floats, Indices

BOUND_SHARE = 0.2
"""The share of the genes that a motif is taken to mark. The weights fall to 0 across it."""


def motif_edges(
    scan: MotifScan, matcher: IdMatcher, sources: set[str], workers: int, audit: Audit
) -> NamedEdges:
    """Edges from each source with a motif to the genes whose promoters match it best.

    A gene with several promoters, or a source with several motifs, counts its best match.
    """
    motifs = read_motifs(scan.motifs)
    owners = regulators_of(motifs, scan, matcher, audit)
    useful = [at for at, genes in enumerate(owners) if not sources.isdisjoint(genes)]
    if not useful:
        raise UserError(
            f"prior: the motifs in {scan.motifs.label} belong to "
            f"{some(gene for genes in owners for gene in genes)}, and none of these is among "
            "roles.sources. Add them there."
        )
    promoters = read_promoters("prior", scan.promoters, matcher)
    targets = sorted(promoters)
    sequences = [sequence for gene in targets for sequence in promoters[gene]]
    firsts = np.cumsum([0, *(len(promoters[gene]) for gene in targets[:-1])])
    scores = best_scores([motifs[at].log_odds for at in useful], sequences, workers)
    rows_of = defaultdict(list)
    for row, at in enumerate(useful):
        for gene in sources.intersection(owners[at]):
            rows_of[gene].append(row)
    regulators = sorted(rows_of)
    bound = [
        _bound(np.maximum.reduceat(scores[rows_of[gene]], firsts, axis=1)) for gene in regulators
    ]
    places, weights = zip(*bound, strict=True)
    if not any(map(len, places)):
        raise UserError(
            f"prior: no motif in {scan.motifs.label} singles out any gene: most promoters in "
            f"{scan.promoters.label} match it equally well. Use shorter promoters or longer motifs."
        )
    regulator_of = np.repeat(np.arange(len(regulators)), list(map(len, places)))
    table = {
        "source": pd.Categorical.from_codes(regulator_of, regulators),
        "target": pd.Categorical.from_codes(np.concatenate(places), targets),
        "weight": np.concatenate(weights),
    }
    audit.note(
        "input",
        f"prior: sought {counted(len(useful), 'motif')} of {counted(len(regulators), 'source')} in "
        f"the promoters of {len(targets):,} of the matrix's {counted(len(matcher.genes), 'gene')}.",
    )
    ids = {gene: [gene] for gene in (*regulators, *targets)}
    return NamedEdges(f"prior ({scan.motifs.label})", pd.DataFrame(table), ids)


def _bound(scores: Indices) -> tuple[Indices, Floats]:
    """The best genes for some motifs (motifs x genes), weighted by the log of their rank.

    Short motifs tie at their best score, and ties share a rank.
    """
    shares = (rankdata(-scores, axis=1) - 0.5) / scores.shape[1]
    best = np.where(scores > NO_MATCH, shares, 1).min(axis=0)
    genes = np.flatnonzero(best < BOUND_SHARE).astype(np.int32)
    return genes, np.log(BOUND_SHARE / best[genes]).astype(np.float32)
