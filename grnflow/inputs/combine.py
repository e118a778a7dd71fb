"""Several matrices as one: more samples of the same genes, or more genes of the same samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.core.joining import stacked
from grnflow.core.view import View, detected, present
from grnflow.errors import UserError, counted, some
from grnflow.inputs.budget import spool_folder
from grnflow.inputs.ids import IdMatcher
from grnflow.stats.arrays import Indices

_HIGHEST_LOG = 25


def combine(parts: list[Dataset], files: list[str], how: str, audit: Audit) -> Dataset:
    """Line the matrices up by gene id or by sample name."""
    if len(set(files)) < len(files):
        files = [f"{name} ({number})" for number, name in enumerate(files, start=1)]
    if how == "auto":
        how = _what_is_added(parts, files)
    if how == "samples":
        parts = _with_common_ids(parts, files, audit)
    _check_scales(parts, files)
    join = _add_samples if how == "samples" else _add_genes
    values, genes, samples, sheet = join(parts, files, audit)
    audit.note("input", f"Combined the {how} of {some(files)}.")
    return Dataset(
        values,
        np.array(genes, dtype=object),
        np.array(samples, dtype=object),
        symbols={gene: name for part in parts for gene, name in part.symbols.items()},
        aliases={gene: name for part in parts for gene, name in part.aliases.items()},
        sample_sheet=sheet,
    )


def _what_is_added(parts: list[Dataset], files: list[str]) -> str:
    def overlap(labels: list[set[str]]) -> float:
        return len(set.intersection(*labels)) / max(map(len, labels))

    same_genes = overlap([set(part.genes) for part in parts]) > 0.5
    same_samples = overlap([set(part.samples) for part in parts]) > 0.5
    if same_genes and same_samples:
        raise UserError(
            f"{some(files)} have the same genes and the same sample names. If the samples differ "
            "all the same, set inputs.combine: samples."
        )
    return "genes" if same_samples else "samples"


def _with_common_ids(parts: list[Dataset], files: list[str], audit: Audit) -> list[Dataset]:
    """Each matrix under the plainest ids that any has: `AT1G01010` for `AT1G01010.1`."""
    plainest = min(parts, key=lambda part: round(np.mean([len(gene) for gene in part.genes])))
    matcher, renamed = IdMatcher(plainest.genes, plainest.symbols, plainest.aliases), []
    for part, name in zip(parts, files, strict=True):
        own = set(part.genes)
        matches = zip(part.genes, matcher.match(part.genes), strict=True)
        ids = {gene: match for gene, match in matches if match and match not in own}
        if ids:
            shown = some((f"{gene} as {match}" for gene, match in ids.items()), 3)
            audit.note("ids_matched", f"{name}: matched to the other matrices: {shown}.")
            genes = np.array([ids.get(gene, gene) for gene in part.genes], dtype=object)
            symbols = {ids.get(gene, gene): symbol for gene, symbol in part.symbols.items()}
            part = replace(part, genes=genes, symbols=symbols)
        renamed.append(part)
    return renamed


def _check_scales(parts: list[Dataset], files: list[str]) -> None:
    logged, linear = [], []
    for part, name in zip(parts, files, strict=True):
        view = View.whole(part.values)
        high = view.count(lambda values: values > _HIGHEST_LOG)
        if high > max(1, view.count(lambda values: values > 0) / 100):  # more than a few strays
            linear += [name] * view.any(lambda values: values > 40 * _HIGHEST_LOG)
        else:
            logged += [name] * (
                2 * view.count(lambda values: values % 1 > 0) > view.count(detected)
            )
    if logged and linear:
        raise UserError(
            f"{logged[0]} seems to hold logarithms and {linear[0]} does not, so they cannot be "
            "combined. Put them on one scale first."
        )


def _add_samples(parts: list[Dataset], files: list[str], audit: Audit) -> tuple[Any, ...]:
    rows, keys = _shared([_ranked_ids(part) for part in parts], "gene", files, audit)
    samples = [name for part in parts for name in part.samples]
    origins = [name for part, name in zip(parts, files, strict=True) for _ in part.samples]
    if len(set(samples)) < len(samples):
        samples = [f"{origin}:{name}" for origin, name in zip(origins, samples, strict=True)]
    sheet = pd.concat([_sheet(part) for part in parts], ignore_index=True).assign(file=origins)
    values = _stack([part.values[at].T for part, at in zip(parts, rows, strict=True)]).T
    return values, [gene for gene, _ in keys], samples, sheet.fillna("")


def _add_genes(parts: list[Dataset], files: list[str], audit: Audit) -> tuple[Any, ...]:
    labels = [[(name, 0) for name in part.samples] for part in parts]
    columns, keys = _shared(labels, "sample", files, audit)
    values = _stack([part.values[:, at] for part, at in zip(parts, columns, strict=True)])
    sheet = None if parts[0].sample_sheet is None else parts[0].sample_sheet.iloc[columns[0]]
    return values, [gene for part in parts for gene in part.genes], [key for key, _ in keys], sheet


def _ranked_ids(part: Dataset) -> list[tuple[str, int]]:
    """Each id with its rank by brightness among its repeats, so that like lines up with like."""
    seen: Counter[str] = Counter()
    ranks = np.zeros(len(part.genes), dtype=int)
    for row in np.argsort(-View.whole(part.values).gene_sums(present)):
        ranks[row] = seen[part.genes[row]]
        seen[part.genes[row]] += 1
    return list(zip(part.genes, ranks.tolist(), strict=True))


def _shared(
    labels: list[list[tuple[str, int]]], noun: str, files: list[str], audit: Audit
) -> tuple[list[Indices], list[tuple[str, int]]]:
    """Where each matrix has the labels that all have, and those labels."""
    places = [{key: at for at, key in enumerate(keys)} for keys in labels]
    shared = [key for key in labels[0] if all(key in place for place in places)]
    if not shared:
        examples = "; ".join(
            f"{name} has {some((label for label, _ in keys), 2)}"
            for name, keys in zip(files[:4], labels, strict=False)
        )
        raise UserError(f"The matrices share no {noun}, so they cannot be combined: {examples}.")
    lost = sorted({name for keys in labels for name, _ in keys} - {name for name, _ in shared})
    if lost:
        message = f"Dropped {counted(len(lost), noun)} that some matrices lack: {some(lost)}."
        audit.warn(f"{noun}s_dropped", message, **{f"{noun}s": lost})
    return [np.array([place[key] for key in shared]) for place in places], shared


def _sheet(part: Dataset) -> pd.DataFrame:
    return pd.DataFrame(index=part.samples) if part.sample_sheet is None else part.sample_sheet


def _stack(blocks: Sequence[Any]) -> Any:
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.vstack(blocks)
    return stacked(blocks, spool_folder())
