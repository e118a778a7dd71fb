"""A layer as Kumari et al. 2016 build it: rank by the count of kept triplets, size by WSCCA."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnflow.core.network import Tuning
from grnflow.engines.ggm.evidence import Evidence, TripletTest
from grnflow.engines.ggm.layers import Layer, Step
from grnflow.engines.ggm.vectors import Vectors
from grnflow.errors import counted
from grnflow.stats import wscca
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.streamed import p_values
from grnflow.stats.transforms import unit_rows

_REPEATS = 10


@dataclass(frozen=True)
class Published:
    """Called with a step, it gives the layer."""

    values: Floats
    measured: Vectors
    triplet_test: TripletTest
    penalty_scale: float

    def __call__(self, step: Step) -> Layer:
        below = self.measured[step.below]
        evidence = self.triplet_test(step, below, self.measured[step.pool] @ below.T)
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
        return Layer(
            candidates,
            scores=tally.counts / max(1, len(below) - 1),
            linked=tally.counts > 0,
            describe=lambda z, x: _edge_columns(evidence, z, x),
            loss=_loss(evidence),
            tables=tables | evidence.tables(candidates),
        )

    def _sparse_layer(
        self, step: Step, interfering: Indices, counts: Indices
    ) -> tuple[Indices, pd.DataFrame]:
        """The candidates that cross-validated WSCCA keeps, and the curve that chose its penalty."""
        below = unit_rows(self.values[step.below]).astype(np.float32)
        candidates = unit_rows(self.values[step.pool[interfering]]).astype(np.float32)
        cross, weights = below @ candidates.T, (counts.max() - counts).astype(float)
        grid = wscca.penalty_grid(cross, weights)
        rng = step.context.rng("folds", step.number)
        shuffles = [rng.permutation(below.shape[1]) for _ in range(_REPEATS)]
        shared = below, candidates, cross, weights, grid
        held_out = np.array([*step.map("sizing", wscca.held_out_correlations, shuffles, *shared)])
        sizes = np.count_nonzero(wscca.canonical_vectors(cross, weights, grid)[1], axis=1)
        best = wscca.choose_penalty(sizes, held_out.mean(axis=0))
        penalty = grid[[best]] * self.penalty_scale
        kept = interfering[wscca.canonical_vectors(cross, weights, penalty)[1][0] != 0]
        step.context.audit.record(
            "wscca", layer=step.number, penalty=float(penalty[0]), size=len(kept)
        )
        curve = {
            "layer": step.number,
            "penalty": grid,
            "size": sizes,
            "correlation": held_out.mean(axis=0),
            "correlation_se": held_out.std(axis=0, ddof=1) / np.sqrt(_REPEATS),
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
        "p_value": p_values(strongest),
        "q_value": evidence.family.q_values(strongest),
        "correlation": correlation,
        "triplets": evidence.tally.counts[z, x],
    }
