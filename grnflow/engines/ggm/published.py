"""A layer as Kumari et al. 2016 build it: rank by the count of kept triplets, size by WSCCA."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.network import Tuning
from grnflow.engines.ggm import wscca
from grnflow.engines.ggm.constants import REPEATS
from grnflow.engines.ggm.evidence import Evidence
from grnflow.engines.ggm.layers import Layer, Step
from grnflow.errors import counted
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.corrections import chi_square_p_values
from grnflow.stats.resampling import shuffles
from grnflow.stats.transforms import unit_rows


@dataclass(frozen=True)
class Published:
    """Called with a step, it gives the layer."""

    measured: Floats
    alphas: list[float]
    lists_triplets: bool
    penalty_scale: float

    def __call__(self, step: Step) -> Layer:
        below = self.measured[step.below]
        evidence = Evidence(step, below, self.measured[step.pool] @ below.T, self.alphas)
        counts, tally = evidence.counts, evidence.tally
        candidates = pd.DataFrame(
            {
                "score": counts,
                "outcome": np.where(counts > 0, "outranked", "no_triplet"),
                "triplets": counts,
                "summed_z": tally.summed,
                "targets": (tally.counts > 0).sum(axis=1),
            }
        ).sort_values(["score", "summed_z"], ascending=False, kind="stable")
        interfering = candidates.index[candidates["score"] > 0].to_numpy()
        tables = {}
        if step.size is None and len(interfering):
            kept, tables["wscca"] = self._sparse_layer(step, interfering, counts[interfering])
        else:
            kept = interfering[: step.size]
        candidates.loc[kept, "outcome"] = "selected"
        if self.lists_triplets:
            tables["triplets"] = evidence.table(candidates)
        return Layer(
            candidates,
            scores=tally.counts / max(1, len(below) - 1),
            linked=tally.counts > 0,
            describe=lambda z, x: _edge_columns(evidence, z, x),
            loss=_loss(evidence),
            tables=tables,
        )

    def _sparse_layer(
        self, step: Step, interfering: Indices, counts: Indices
    ) -> tuple[Indices, pd.DataFrame]:
        """The candidates that cross-validated WSCCA keeps, and the curve that chose its penalty."""
        below = unit_rows(step.job.expression.matrix[step.below]).astype(np.float32)
        candidates = unit_rows(step.job.expression.matrix[step.pool[interfering]]).astype(
            np.float32
        )
        cross, weights = below @ candidates.T, (counts.max() - counts).astype(float)
        grid = wscca.penalty_grid(cross, weights)
        orders = list(shuffles(step.rng("folds"), REPEATS, below.shape[1]))
        shared = below, candidates, cross, weights, grid
        held_out = np.array([*step.map("sizing", wscca.held_out_correlations, orders, *shared)])
        sizes = np.count_nonzero(wscca.canonical_vectors(cross, weights, grid)[1], axis=1)
        best = wscca.choose_penalty(sizes, held_out.mean(axis=0))
        penalty = grid[[best]] * self.penalty_scale
        kept = interfering[wscca.canonical_vectors(cross, weights, penalty)[1][0] != 0]
        step.record("wscca", penalty=float(penalty[0]), size=len(kept))
        curve = {
            "layer": step.number,
            "penalty": grid,
            "size": sizes,
            "correlation": held_out.mean(axis=0),
            "correlation_se": held_out.std(axis=0, ddof=1) / np.sqrt(REPEATS),
            "chosen": np.arange(len(grid)) == best,
        }
        return kept, pd.DataFrame(curve)


def tunings(tables: Mapping[str, pd.DataFrame]) -> list[Tuning]:
    """The figure of the cross-validation, if there was one."""
    if "wscca" not in tables:
        return []
    caption = (
        "Cross-validation of each layer's size by weighted sparse canonical correlation "
        "analysis: the mean and its standard error, with the chosen size marked."
    )
    points = tables["wscca"].rename(columns={"correlation": "score", "correlation_se": "error"})
    return [Tuning("wscca", caption, ("Regulators kept", "Held-out correlation"), points)]


def _loss(evidence: Evidence) -> str:
    if not evidence.family.size:
        return "The layer below has one gene, and a triplet needs two."
    return (
        f"Of {counted(evidence.family.size, 'triplet')}, none both interferes and passes the "
        "correction. Triplet tests need many samples; procedure: calibrated needs fewer."
    )


def _edge_columns(evidence: Evidence, z: Indices, x: Indices) -> dict[str, object]:
    """An edge's p-value is that of its strongest triplet."""
    strongest, correlation = evidence.tally.strongest[z, x], evidence.triplets.across[z, x]
    return {
        "directed": True,
        "sign": np.sign(correlation),
        "p_value": chi_square_p_values(strongest),
        "q_value": evidence.family.q_values(strongest),
        "correlation": correlation,
        "triplets": evidence.tally.counts[z, x],
    }
