"""A layer's triplets: tested, corrected as one family, counted and, on request, listed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from grnflow.engines.ggm.constants import MOST_LISTED_TRIPLETS
from grnflow.engines.ggm.layers import Step
from grnflow.engines.ggm.triplets import Tally, Triplets
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.corrections import BinnedTests, chi_square_p_values

_TASK_TRIPLETS = 25_000_000


class Evidence:
    """Every triplet of a step, tested in two or three passes that hold none."""

    def __init__(self, step: Step, below: Floats, across: Floats, alphas: Sequence[float]) -> None:
        """From the unit vectors below, and the candidates' correlations with them."""
        self.step, limits = step, step.job.significance
        samples = max(4.0, step.job.expression.design.effective_samples(below, below))
        self.triplets = triplets = Triplets(below @ below.T, across, samples, alphas)
        tasks = blocks(len(across), _TASK_TRIPLETS // max(1, triplets.pairs))

        def fetch(low: float, high: float) -> tuple[Floats, Indices]:
            parts = step.map("finding the threshold", _call, tasks, triplets, "between", low, high)
            values, repeats = zip(*parts, strict=True)
            return np.concatenate(values), np.concatenate(repeats)

        histograms = step.map("testing triplets", _call, tasks, triplets, "histogram")
        self.family = BinnedTests(sum(histograms, start=np.zeros(1, int)), limits.correction)
        self.cutoff = cutoff = self.family.cutoff(limits.alpha, fetch)
        self.tally = Tally.joined(step.map("counting", _call, tasks, triplets, "tally", cutoff))
        self.counts = self.tally.counts.sum(axis=1) // 2
        """For each candidate: the pairs below that it interferes with."""
        step.record(
            "triplets",
            tested=self.family.size,
            kept=int(self.counts.sum()),
            correction=limits.correction,
            p_threshold=float(chi_square_p_values(np.array(cutoff))),
        )

    def table(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """The kept triplets with their statistics, selected regulators first."""
        step, most = self.step, MOST_LISTED_TRIPLETS
        order = candidates.index[np.argsort(candidates["outcome"] != "selected", kind="stable")]
        totals = np.cumsum(self.counts[order])
        if totals[-1] > most:
            step.job.context.audit.warn(
                "triplets_cut",
                f"Layer {step.number} has {totals[-1]:,} kept triplets. triplets.tsv lists the "
                f"first {most:,}, those of the best regulators; the counts use all.",
            )
        z = np.repeat(order.to_numpy(), np.diff(np.minimum(totals, most), prepend=0))
        x, y = (genes[:most] for genes in self.triplets.kept(pd.unique(z), self.cutoff))
        tests = self.triplets.statistics(z, x, y)
        enhancing = np.abs(tests["r"]) > np.abs(tests["partial"])
        columns = {"z": step.pool_ids[z], "x": step.below_ids[x], "y": step.below_ids[y]}
        columns["effect"] = np.array(["impairing", "enhancing"], object)[enhancing.astype(int)]
        q_values = self.family.q_values((tests["difference"] / tests["se"]) ** 2)
        return pd.DataFrame({"layer": step.number, **columns, **tests, "q_difference": q_values})


def _call(candidates: slice, triplets: Triplets, method: str, *limits: float) -> Any:
    return getattr(triplets, method)(candidates, *limits)
