"""Small invented studies in two groups, with regulons that are easy to find."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import grnflow


@dataclass
class Grouped:
    """Each regulator `tfN` drives the genes `tN_*`, and represses the first two of them."""

    frame: pd.DataFrame
    sheet: pd.DataFrame

    @classmethod
    def drawn(cls, seed=0, units=8, size=3, regulators=6, others=60, spread=1.0, shift=0.0):
        """The units, each of `size` samples, alternate between the groups `control` and `b`. Every
        gene varies among them by `spread`. In `b`, tf0 is higher by `shift`."""
        rng = np.random.default_rng(seed)
        unit = np.repeat(np.arange(units), size)

        def noise(genes):
            between = spread * rng.normal(size=(genes, units))[:, unit]
            return (between + rng.normal(size=(genes, len(unit)))) / np.hypot(spread, 1)

        drivers = noise(regulators)
        drivers[0] += shift * (unit % 2)
        owners, places = np.divmod(np.arange(10 * regulators), 10)
        signs = np.where(places < 2, -1, 1)[:, None]
        targets = signs * drivers[owners] + 0.5 * noise(len(owners))
        genes = [f"tf{number}" for number in range(regulators)]
        genes += [f"t{owner}_{place}" for owner, place in zip(owners, places, strict=True)]
        genes += [f"other{number}" for number in range(others)]
        frame = pd.DataFrame(np.vstack([drivers, targets, noise(others)]), genes).add_prefix("s")
        columns = {"unit": [f"u{u}" for u in unit], "arm": np.where(unit % 2, "b", "control")}
        return cls(frame.rename_axis("gene"), pd.DataFrame(columns, frame.columns))

    @property
    def regulators(self):
        return [gene for gene in self.frame.index if gene.startswith("tf")]

    def rewire(self, rng, pairs, r=0.8):
        """Correlate `tfN` with `otherN` in the group `b` alone."""
        planted, in_b = [(f"tf{n}", f"other{n}") for n in range(pairs)], self.sheet["arm"] == "b"
        for source, target in planted:
            noise = np.sqrt(1 - r * r) * rng.normal(size=in_b.sum())
            self.frame.loc[target, in_b] = r * self.frame.loc[source, in_b] + noise
        return set(planted)

    def recipe(self, engine="pairwise", **keys):
        roles = {"sources": self.regulators}
        return {"engine": engine, "roles": roles, "compute": {"workers": 1}, **keys}

    def infer(self, engine="pairwise", **keys):
        return grnflow.infer(self.frame, self.recipe(engine, **keys), samples=self.sheet)


def found(comparison, kind):
    """The regulators, or the pairs, that differ."""
    rows = comparison[(comparison["kind"] == kind) & (comparison["q_value"] <= 0.05)]
    ends = rows["source"], rows["target"]
    return set(ends[0] if kind == "activity" else zip(*ends, strict=True))
