"""The tests that a candidate must pass in a calibrated layer, on all samples or on a resample."""

from dataclasses import dataclass, replace

import numpy as np

from grnflow.engines.ggm.constants import KEPT_SHARE
from grnflow.engines.ggm.views import Views
from grnflow.stats.arrays import Floats, Indices, Labels, Mask
from grnflow.stats.correlations import COPY, critical_correlation, partial_correlation


@dataclass(frozen=True)
class Thresholds:
    """What must be cleared."""

    significant: float
    """The score that shuffled samples seldom give to any candidate."""
    specific: float
    """The score that a random set of genes gives to one candidate."""
    link_p: float
    """The largest p-value that passes the correction over the significant candidates' links."""
    alpha: float
    size: int | None
    strict: bool
    """Whether a link must grow given the leader, as a second parent's does and a sibling's does
    not. Only the leader's copies then tie with it."""

    @property
    def score(self) -> float:
        """What a contender must exceed."""
        return max(self.significant, self.specific)

    def for_fewer(self, samples: float, of: int) -> "Thresholds":
        """They rise as samples are left out: by chance, a squared correlation has the mean
        1 / (N - 1), and exceeds s with a probability near (1 - s)^((N - 2) / 2)."""
        return replace(
            self,
            significant=1 - max(0, 1 - self.significant) ** ((of - 2) / (samples - 2)),
            specific=self.specific and self.specific + 1 / (samples - 1) - 1 / (of - 1),
        )


class Selection:
    """The candidates that pass, and their edges.

    Each gene below has a leader: the contender most correlated with it. Another contender's link
    is beaten, unless it lasts given the leader or the leader's genes cannot tell the two apart. To
    last, it must stay significant and keep half its size. All this is judged on damped values, as
    a shared programme would make any link last.
    """

    def __init__(self, views: Views, thresholds: Thresholds) -> None:
        self.views, self.thresholds = views, thresholds
        self.order = np.argsort(-views.scores, kind="stable")
        self.contenders = self.order[views.scores[self.order] > thresholds.score]
        self.linked: Mask = views.links >= critical_correlation(
            thresholds.link_p, views.samples - 2
        )
        self.linked[views.scores <= thresholds.significant] = False
        self.direct: Mask = np.zeros_like(self.linked)
        self.leaders: Indices = np.zeros(len(views.below), int)
        self.partials: Floats = np.zeros_like(views.damped)
        self.reversed: Mask = np.zeros_like(self.linked)
        """The links that are ruled out, as they are known to point the other way."""
        self.stays_below: Mask = np.ones(len(views.below), bool)
        if len(self.contenders):
            self._weigh_against_leaders()

    @property
    def selected(self) -> Indices:
        return self.order[self.direct[self.order].any(axis=1)][: self.thresholds.size]

    def rule_out(self, links: Mask) -> None:
        """Links that point the other way are no edges, and beat no other."""
        self.reversed = links
        if links[self.contenders].any():
            self._weigh_against_leaders()

    def lift_from_below(self) -> None:
        """A selected candidate that was itself a gene below leaves those, with the links into it.
        The next layer may give it regulators. Of two that follow only each other, the better
        leaves."""
        room = self.thresholds.size or len(self.order)
        for candidate in self.contenders:
            if room and (self.direct[candidate] & self.stays_below).any():
                self.stays_below &= self.views.is_other[candidate]
                room -= 1
        self.direct &= self.stays_below

    def outcomes(self) -> Labels:
        """For each candidate: `selected`, or the first test that it failed."""
        failed = {
            "not_significant": self.views.scores <= self.thresholds.significant,
            "not_specific": self.views.scores <= self.thresholds.specific,
            "no_link": ~self.linked.any(axis=1),
            "downstream": self.reversed.any(axis=1) & ~self.direct.any(axis=1),
            "beaten": ~self.direct.any(axis=1),
        }
        outcomes = np.select(list(failed.values()), list(failed), "outranked").astype(object)
        outcomes[self.selected] = "selected"
        return outcomes

    def _weigh_against_leaders(self) -> None:
        views, contenders = self.views, self.contenders
        is_open = ~self.reversed[contenders]
        own, linked = views.damped[contenders] * is_open, self.linked[contenders] & is_open
        self.leaders = contenders[np.argmax(np.abs(own), axis=0)]
        leading = own[np.argmax(np.abs(own), axis=0), np.arange(len(views.below))]
        distinct, leader = np.unique(self.leaders, return_inverse=True)
        shared = (views.damped_pool[contenders] @ views.damped_pool[distinct].T)[:, leader]
        partials = partial_correlation(own, leading, shared)
        freedom, alpha = max(1, views.worth * views.samples - 3), self.thresholds.alpha
        least = critical_correlation(alpha / max(1, int(linked.sum())), freedom)
        share = 1 if self.thresholds.strict else KEPT_SHARE
        lasts = partials * np.sign(own) > np.maximum(least, share * np.abs(own))
        if self.thresholds.strict:
            tied = np.abs(shared) > COPY
        else:
            lead = partial_correlation(leading, own, shared) * np.sign(leading)
            led = (leader == np.arange(len(distinct))[:, None]) & linked.any(axis=0)
            usual = lead @ led.T.astype(lead.dtype) / np.maximum(led.sum(axis=1), 1)
            tied = np.maximum(lead, usual[:, leader]) <= critical_correlation(alpha, freedom)
        self.partials[contenders] = partials
        self.direct[contenders] = linked & (lasts | tied)


def times_selected(subsamples: Mask, views: Views, thresholds: Thresholds) -> Indices:
    """For each candidate: in how many of these subsamples it is selected."""
    thresholds = thresholds.for_fewer(subsamples.sum(axis=1).mean(), views.samples)
    chosen = [
        Selection(views.of_samples(np.flatnonzero(kept)), thresholds).selected
        for kept in subsamples
    ]
    return np.bincount(np.concatenate(chosen), minlength=len(views.pool))
