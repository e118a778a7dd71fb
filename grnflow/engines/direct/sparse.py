"""The sparse model: the probability of each shortlisted edge."""

import numpy as np

from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats
from grnflow.stats.sparse_networks import Shortlists, edge_odds, edge_probabilities

CHAINS = 16
SWEEPS = 60
_TYPICAL_EVIDENCE = 18
_LEAST_SAMPLES = 40
_MOST_SHARE = 0.8


def sample_networks(lists: Shortlists, samples: int, context: Context) -> Floats:
    """Targets x candidates: the share of sampled networks that hold each edge."""
    chains = [context.rng("chain", chain) for chain in range(CHAINS)]
    model = lists, lists.reverse_places(), edge_odds(len(lists.targets))
    run = context.map(
        "Sampling networks", edge_probabilities, chains, *model, _worth(lists, samples), SWEEPS
    )
    return np.minimum(sum(run, np.float32(0)) / CHAINS, 1)


def _worth(lists: Shortlists, samples: int) -> float:
    """How many samples the likelihood counts.

    With strong links and many samples, the model's slightest error would outweigh the prior. So
    it counts only as many as give the typical target's best link a fixed weight of evidence.
    """
    best = np.max(lists.links**2 * (lists.sources != lists.targets[:, None]), axis=1)
    per_sample = max(-np.log1p(-float(np.median(best))), 1e-9)
    return min(_MOST_SHARE * samples, max(_LEAST_SAMPLES, _TYPICAL_EVIDENCE / per_sample))
