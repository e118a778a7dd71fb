"""The prior's edges become rows of the prepared matrix."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grnflow.core.audit import Audit
from grnflow.core.knowledge import NamedEdges
from grnflow.core.prior import Prior, PriorPart
from grnflow.errors import UserError, counted, some
from grnflow.stats.arrays import Floats, Indices

FULL_STRENGTH = 4
"""An edge's strength grows with -log of its rank's share, up to this: the best 2%."""
WIDEST_SHARE = 1 / 3
"""Of the genes, for one source. Where every pair has a weight, the weak ones are no edges."""


def prepare_prior(
    tables: Sequence[NamedEdges], rows: Mapping[str, int], sources: Indices, audit: Audit
) -> Prior | None:
    """The edges from the sources to any gene: a target without a role still shows an activity."""
    parts = tuple(_part(named, rows, sources, audit) for named in tables)
    return Prior(parts) if parts else None


def _part(named: NamedEdges, rows: Mapping[str, int], allowed: Indices, audit: Audit) -> PriorPart:
    table, shape = named.table, (len(rows), len(rows))
    lines, sources, targets = _edge_rows(named, rows)
    joined = len(lines)
    usable = np.isin(sources, allowed) & (sources != targets)
    if not usable.any():
        _refuse(named, joined, bool(np.isin(targets, allowed).any()), rows)
    lines, sources, targets = lines[usable], sources[usable], targets[usable]
    weights = table["weight"].to_numpy()[lines] if "weight" in table else np.ones(len(lines))
    # Two names may stand for one gene. Its edge keeps the larger weight.
    order = np.argsort(-weights, kind="stable")
    pairs = sources[order].astype(np.int64) * len(rows) + targets[order]
    kept = order[np.unique(pairs, return_index=True)[1]]
    signs = table["sign"].to_numpy()[lines] if "sign" in table else np.zeros(len(lines))
    signs = csr_array((signs.astype(np.int8), (sources, targets)), shape).sign()
    strengths = csr_array((weights[kept], (sources[kept], targets[kept])), shape)
    _drop_weakest(strengths, int(WIDEST_SHARE * len(rows)))
    strengths.data = _strengths(strengths.data)
    part = PriorPart(named.place, strengths, signs * (strengths > 0))
    _report(named, part, joined, int(usable.sum()), len(kept), len(allowed), audit)
    return part


def _edge_rows(named: NamedEdges, rows: Mapping[str, int]) -> tuple[Indices, Indices, Indices]:
    """Each line of the table with its source and target, once for every pair of their probes."""
    lines, ends = np.arange(len(named.table), dtype=np.int32), list[Indices]()
    for end in "source", "target":
        codes, names = pd.factorize(named.table[end])
        found = [[rows[gene] for gene in named.ids[name] if gene in rows] for name in names]
        starts = np.cumsum([0, *map(len, found)])
        flat = np.array([row for genes in found for row in genes], dtype=np.int32)
        probes = csr_array((np.ones(len(flat), bool), flat, starts), (len(found), len(rows)))
        places, genes = probes[codes[lines]].nonzero()
        lines, ends = lines[places], [*(earlier[places] for earlier in ends), genes]
    return lines, ends[0], ends[1]


def _drop_weakest(weights: csr_array, most: int) -> None:
    """Cut each source to its strongest edges. Those that tie with the last one stay."""
    for source in np.flatnonzero(np.diff(weights.indptr) > most):
        own = weights.data[weights.indptr[source] : weights.indptr[source + 1]]
        own[own < np.sort(own)[-max(most, 1)]] = 0
    weights.eliminate_zeros()


def _strengths(weights: Floats) -> Floats:
    """Only the order of the weights counts, since no two kinds of evidence share a scale."""
    _, level, counts = np.unique(weights, return_inverse=True, return_counts=True)
    above = 1 - (np.cumsum(counts) - counts / 2) / len(weights)
    strengths = np.minimum(-np.log(above), FULL_STRENGTH)
    return np.asarray(strengths / strengths[-1], dtype=np.float32)[level]


def _refuse(named: NamedEdges, joined: int, is_reversed: bool, rows: Mapping[str, int]) -> None:
    if not joined:
        lacking = f"It has {some(named.absent, 3)}; the" if named.absent else "The"
        raise UserError(
            f"{named.place}: no edge joins two usable genes of the matrix. {lacking} matrix has "
            f"{some(rows, 3)}. Use one kind of id for regulators and targets, or give "
            "inputs.symbols to translate."
        )
    remedy = (
        "Its sources and targets may be swapped. For a file, name their columns: "
        "{path: ..., source: ..., target: ...}"
        if is_reversed
        else "Add its regulators to the sources"
    )
    raise UserError(
        f"{named.place}: no edge leads from one of roles.sources to another gene. {remedy}."
    )


def _report(
    named: NamedEdges,
    part: PriorPart,
    joined: int,
    usable: int,
    distinct: int,
    sources: int,
    audit: Audit,
) -> None:
    edges, known = part.strengths.nnz, np.count_nonzero(np.diff(part.strengths.indptr))
    absent = f" ({some(named.absent)})" if named.absent else ""
    reasons = {
        f"with a gene that is dropped or absent{absent}": len(named.table) - joined,
        "from a gene that is no source, or to itself": joined - usable,
        "beyond a source's strongest third of the genes": distinct - edges,
    }
    lost = "; ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count > 0)
    message = (
        f"{named.place}: {counted(edges, 'edge')} from {known:,} of {counted(sources, 'source')}"
    )
    audit.note("input", f"{message}. Left out: {lost}." if lost else f"{message}.")
