"""Each regulator's targets, with signed weights.

An honest network is too sparse to read an activity from, so a regulon is its regulator's edges,
filled up from the ranking. Above a pathway it is the edges into the layer below, and no more.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grnflow.core.expression import Expression
from grnflow.core.network import Network
from grnflow.core.prior import PriorPart, entries
from grnflow.stats.activity import activities, left_out_correlations
from grnflow.stats.arrays import Floats, Indices, Labels, Mask, evenly
from grnflow.stats.rows import row_blocks
from grnflow.stats.sparse import Held, thinned
from grnflow.stats.transforms import unit_rows

SIZE, LEAST_SIZE = 50, 5
"""A regulon is filled up to a tenth of the possible targets, within these bounds."""
MOST_REGULATORS = 2500
"""More than any genome's transcription factors. Among more sources, most regulate nothing."""
LEAST_WEIGHT = 0.1
"""Scores that are odds span many powers of ten, and one target would be the whole regulon."""
OPPOSED = -0.3
"""A regulator whose prior targets correlate with it below this is taken for their repressor."""
_SIGN_SAMPLES = 5000


@dataclass(frozen=True)
class Regulons:
    """Genes are rows of the matrix."""

    pairs: pd.DataFrame
    """`source target weight confirmed`, each regulator's together, and the best first."""
    possible: dict[int, Indices]
    """For each regulator, the genes that could have been its targets. It may be among them."""
    known: csr_array | None = None
    """Genes x genes: a trusted prior's strengths, negative where it says that an edge represses."""

    def table(self, genes: Labels) -> pd.DataFrame:
        return self.pairs.assign(**{end: genes[self.pairs[end]] for end in ("source", "target")})

    def weights(self, genes: int) -> csr_array:
        """Genes x genes: source, then target."""
        source, target, weight = (self.pairs[key] for key in ("source", "target", "weight"))
        return csr_array((weight, (source, target)), (genes, genes))


def find_regulons(
    network: Network, expression: Expression, prior: PriorPart | None, layered: bool
) -> Regulons:
    """A weight's size is the root of the pair's share of its regulator's best score."""
    layers = _layers(network) if layered else None
    pairs = _edges(network, layers)
    if network.ranking is not None and not layered:
        pairs = _filled(pairs, network)
    pairs["score"] -= pairs["score"].to_numpy().min(initial=0)
    pairs["best"] = pairs.groupby("source")["score"].transform("max")
    pairs = pairs.sort_values(
        ["best", "source", "score", "target"], ascending=[False, True, False, True]
    ).reset_index(drop=True)
    sizes = np.sqrt((pairs["score"] / pairs["best"]).fillna(1)).clip(lower=LEAST_WEIGHT)
    signs, known = pairs["sign"].to_numpy(), None
    if prior:
        known = prior.strengths - 2 * prior.strengths * (prior.signs < 0)
        signs = np.where(signs, signs, entries(prior.signs, pairs["source"], pairs["target"]))
    # Where the engine signs its edges, one without a sign is not monotone, and weighs nothing.
    is_open = (signs == 0) & ~(pairs["confirmed"].to_numpy() & signs.any() & (prior is None))
    if is_open.any():
        signs = np.where(is_open, _signs(pairs, is_open, expression.matrix, known), signs)
    pairs = pairs.assign(weight=signs * sizes)[["source", "target", "weight", "confirmed"]]
    sources = pairs["source"].unique().tolist()
    if layers is None:
        return Regulons(pairs, dict.fromkeys(sources, network.roles.targets), known)
    below = {layer: np.flatnonzero(layers == layer - 1) for layer in set(layers[sources])}
    return Regulons(pairs, {source: below[layers[source]] for source in sources}, known)


def _layers(network: Network) -> Indices:
    """Each gene's layer, or -1."""
    layers, placed = np.full(len(network.genes), -1), network.layers or {}
    layers[network.roles.targets] = 0
    layers[network.rows(network.edges["source"])] = network.edges["layer"]
    layers[network.rows(list(placed))] = list(placed.values())
    return layers


def _edges(network: Network, layers: Indices | None) -> pd.DataFrame:
    """An edge of unknown direction counts each way that the roles or the layers allow."""
    arcs = network.arcs()
    source, target = network.rows(arcs["source"]), network.rows(arcs["target"])
    if layers is None:
        kept = arcs["directed"].to_numpy() | network.roles.allow(source, target)
    else:
        kept = layers[source] > layers[target]
    pairs = arcs[["score", "sign"]].assign(source=source, target=target, confirmed=True)[kept]
    best_first = pairs.sort_values("score", ascending=False, kind="stable")
    return best_first.drop_duplicates(["source", "target"], ignore_index=True)


def _filled(edges: pd.DataFrame, network: Network) -> pd.DataFrame:
    """With each regulator's best other pairs, where it has few edges."""
    ranking, roles = network.ranked_pairs(), network.roles
    if len(roles.sources) > MOST_REGULATORS or not ranking.scores.size:
        return edges
    size = min(np.clip(len(roles.targets) // 10, LEAST_SIZE, SIZE), len(ranking.targets))
    parts = [edges]
    for sources, scores in ranking.row_blocks():
        scores[np.isnan(scores) | (scores == 0)] = -np.inf
        last = np.partition(scores, -size, axis=1)[:, -size, None]
        rows, columns = np.nonzero(scores >= np.maximum(last, np.finfo(scores.dtype).min))
        best = {"source": sources[rows], "target": ranking.targets[columns]}
        found = pd.DataFrame(best).assign(score=scores[rows, columns].astype(float))
        found = found[roles.allow(*best.values())].assign(sign=0, confirmed=False)
        parts.append(found.sort_values("score", ascending=False, kind="stable"))
    pairs = pd.concat(parts, ignore_index=True).drop_duplicates(["source", "target"])
    return pairs[pairs["confirmed"] | (pairs.groupby("source").cumcount() < size)].copy()


def _signs(pairs: pd.DataFrame, wanted: Mask, values: Held, known: csr_array | None) -> Floats:
    """Whether each target rises or falls with its regulator's transcript and prior targets."""
    sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    regulators = np.unique(sources[wanted])
    rows = np.arange(values.shape[0]) if known is not None else np.union1d(sources, targets)
    samples = evenly(values.shape[1], _SIGN_SAMPLES)
    profiles = np.empty((len(rows), len(samples)), np.float32)
    for part in row_blocks(profiles):
        profiles[part] = unit_rows(thinned(values, rows[part], samples))
    sums = None if known is None else activities(known[regulators], profiles)
    own = None if known is None else entries(known, sources, targets)
    signs, members = np.ones(len(pairs)), pairs.groupby("source").indices
    for place, regulator in enumerate(regulators):
        at = members[regulator]
        genes = profiles[rows.searchsorted(targets[at])]
        anchor = profiles[rows.searchsorted(regulator)]
        if sums is not None and own is not None and sums[place].any():
            anchor = _blend(anchor, sums[place], genes, own[at])
        signs[at] = np.copysign(1, genes @ anchor)
    return signs


def _blend(transcript: Floats, summed: Floats, targets: Floats, own_weights: Floats) -> Floats:
    """A regulator's transcript and the sum of its prior targets, each as far as the regulon
    follows it."""
    by_transcript = np.mean(np.square(targets @ transcript))
    by_prior = np.mean(left_out_correlations(summed[None], own_weights[None], targets) ** 2)
    activity = unit_rows(summed)
    sense = -1 if activity @ transcript < OPPOSED else 1
    return np.asarray(by_transcript * transcript + sense * by_prior * activity)
