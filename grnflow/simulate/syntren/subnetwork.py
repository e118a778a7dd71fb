"""Connected pieces of a user's network."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from grnflow.core.sif import parse_sif
from grnflow.core.text import decode
from grnflow.errors import UserError, counted
from grnflow.recipe.files import File
from grnflow.simulate.syntren.topology import Topology
from grnflow.stats.arrays import Indices, Labels

Growth = Literal["neighbour", "cluster"]

_ACTIVATES = r"ac|activat.*|induc.*|stimulat.*|positive.*|up.*|\+1?|1|->"
_REPRESSES = r"re|repress.*|inhibit.*|suppress.*|negative.*|down.*|-1?|-\|"


def subnetworks(
    file: File, sizes: Sequence[int], selection: Growth, rng: Generator
) -> list[Topology]:
    """Pieces of these sizes that share no gene, each with all the edges among its genes."""
    edges = _read(file)
    ends, names = pd.factorize(pd.concat([edges["source"], edges["target"]]), sort=True)
    if sum(sizes) > len(names):
        raise UserError(
            f"{file.label} links {counted(len(names), 'gene')}, fewer than the {sum(sizes):,} "
            f"to simulate. Set genes to {len(names)} or less."
        )
    shape = (len(names), len(names))
    signed = csr_array((edges["sign"].to_numpy() + 2, tuple(ends.reshape(2, -1))), shape=shape)
    links = (signed + signed.T).tolil().rows
    taken: set[int] = set()
    pieces = [list(islice(_grow(links, taken, selection, rng), size)) for size in sizes]
    return [_topology(signed[genes][:, genes], names.to_numpy(object)[genes]) for genes in pieces]


def _read(file: File) -> pd.DataFrame:
    """Distinct edges. An interaction that names no sign, or an edge given both, has sign 0."""
    text = decode(file.local.read_bytes(), file.label)
    try:
        edges = parse_sif(text)
    except UserError as error:
        raise UserError(f"{file.label}: {error}") from None
    if edges.empty:
        raise UserError(f"{file.label} holds no edges. Each line should be like `A activates B`.")
    words = edges["interaction"].str.lower().str
    activates, represses = words.fullmatch(_ACTIVATES), words.fullmatch(_REPRESSES)
    edges["sign"] = activates.astype(int) - represses.astype(int)
    edges = edges[edges["source"] != edges["target"]].drop_duplicates(["source", "target", "sign"])
    return edges.groupby(["source", "target"], as_index=False)[["sign"]].sum()


def _grow(
    links: Sequence[list[int]], taken: set[int], selection: Growth, rng: Generator
) -> Iterator[int]:
    """Take genes one by one: a random neighbour of those so far and, for `cluster`, all of its
    own neighbours. When a component is used up, start again from a random gene."""
    for seed in rng.permutation(len(links)).tolist():
        frontier, seen = [seed], {seed}
        while frontier:
            gene = frontier.pop(rng.integers(len(frontier)))
            if gene in taken:
                continue
            cluster = rng.permutation(links[gene]).tolist() if selection == "cluster" else []
            for member in (gene, *cluster):
                if member not in taken:
                    taken.add(member)
                    yield member
                    frontier += [other for other in links[member] if other not in seen]
                    seen.update(links[member])


def _topology(signed: csr_array, names: Labels) -> Topology:
    """`signed` holds each edge's sign plus two, so that none is zero."""
    edges = signed.tocoo()
    sources, targets = edges.row.astype(int), edges.col.astype(int)
    _, component = connected_components(signed, connection="strong")
    regulated = component[targets][component[sources] != component[targets]]
    _, leaders = np.unique(component, return_index=True)
    is_input = np.zeros(len(names), dtype=bool)
    is_input[np.delete(leaders, regulated)] = True  # one gene of each cycle that nothing drives
    return Topology(sources, targets, edges.data - 2, _layers(signed, sources), is_input, names)


def _layers(graph: csr_array, sources: Indices) -> Indices:
    """Each gene's distance to the nearest gene that regulates nothing; 1 if it reaches none."""
    bottom = np.setdiff1d(np.arange(graph.shape[0]), sources)
    steps = dijkstra(graph.T, indices=bottom, unweighted=True, min_only=True)
    return np.where(np.isfinite(steps), steps, 1).astype(int)
