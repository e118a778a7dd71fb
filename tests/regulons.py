"""A small invented study in which regulators act through activities that their transcripts hide."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import grnflow

REGULATORS = [f"tf{number}" for number in range(12)]
SIZE = 15


@dataclass
class Hidden:
    """tf0 to tf7 have 15 targets each. Only tf7's transcript is its activity."""

    frame: pd.DataFrame
    truth: pd.DataFrame

    @classmethod
    def drawn(cls, seed=0, samples=60):
        rng = np.random.default_rng(seed)
        activities, transcripts = rng.normal(size=(8, samples)), rng.normal(size=(12, samples))
        transcripts[7] = activities[7]
        owners = np.repeat(np.arange(8), SIZE)
        signs = np.where((owners == 0) & (np.arange(len(owners)) % 2 == 1), -1, 1)
        targets = signs[:, None] * activities[owners] + 0.6 * rng.normal(size=(120, samples))
        names = [f"t{owner}_{at % SIZE}" for at, owner in enumerate(owners)]
        frame = pd.DataFrame(
            np.vstack([transcripts, targets, rng.normal(size=(100, samples))]),
            [*REGULATORS, *names, *(f"other{number}" for number in range(100))],
        )
        sources = [f"tf{owner}" for owner in owners]
        truth = pd.DataFrame({"source": sources, "target": names, "sign": signs})
        return cls(frame.add_prefix("s").rename_axis("gene"), truth)

    @property
    def prior(self):
        """12 of the 15 targets of tf0 to tf6, and two false edges of each."""
        true = self.truth[self.truth["source"] != "tf7"].groupby("source").head(12)
        false = {"source": 2 * REGULATORS[:7], "target": [f"other{at}" for at in range(14)]}
        return pd.concat([true, pd.DataFrame(false).assign(sign=1)], ignore_index=True)

    def shuffled_prior(self, seed=0):
        targets = np.random.default_rng(seed).permutation(self.frame.index)
        return self.prior.assign(target=targets[: len(self.prior)])

    def infer(self, prior, engine="direct", targets="all", **keys):
        roles = {"sources": REGULATORS, "targets": targets}
        recipe = {"engine": engine, "roles": roles, "compute": {"workers": 1}, **keys}
        return grnflow.infer(self.frame, recipe, prior=prior)


def pairs(table):
    return set(zip(table["source"], table["target"], strict=True))


def said(result):
    return " ".join(event["message"] for event in result.audit if event["level"] != "detail")
