"""Samples, roles and a prior drawn at random for one replicate."""

from dataclasses import replace
from fnmatch import fnmatchcase
from math import ceil

import numpy as np
import pandas as pd
from numpy.random import Generator

from grnflow.core.dataset import Dataset
from grnflow.core.study import Study
from grnflow.errors import UserError, at_key
from grnflow.recipe.datasets import DataSet, Draw
from grnflow.recipe.inputs import RoleSettings
from grnflow.stats.arrays import Indices


def draw_samples(dataset: Dataset, count: int, rng: Generator) -> Dataset:
    kept = np.sort(_some(np.argsort(dataset.samples), count, "samples", rng))
    sheet = dataset.sample_sheet
    return replace(
        dataset,
        values=dataset.values[:, kept],
        samples=dataset.samples[kept],
        sample_sheet=None if sheet is None else sheet.iloc[kept],
    )


def draw_roles(study: Study, settings: DataSet, rng: Generator) -> dict[str, object]:
    """The `roles` and `evaluate` sections of a recipe, with the drawn genes listed by id."""
    draw, evaluate, genes = settings.draw, settings.evaluate, study.expression.genes
    sources, targets = study.roles.sources, study.roles.targets
    edges, known = study.truth.edges, study.truth.regulators
    if draw.targets:
        skipped = [any(fnmatchcase(gene, p) for p in draw.skip or ()) for gene in genes[targets]]
        targets = targets[np.logical_not(skipped)]
        if edges is not None:
            targets = np.intersect1d(targets, np.setdiff1d(edges[:, 1], edges[:, 0]))
        targets = _some(targets, draw.targets, "targets", rng)
        sources = np.setdiff1d(sources, targets)
        if edges is not None and not evaluate.regulators:
            known = np.unique(edges[np.isin(edges[:, 1], targets), 0])
            evaluate = evaluate.model_copy(update={"regulators": genes[known].tolist()})
    if draw.sources:
        kept = sources[:0] if known is None else np.intersect1d(known, sources)
        if len(kept) > draw.sources:
            raise UserError(
                f"draw.sources: {draw.sources} cannot hold the {len(kept)} known regulators. "
                "Draw more."
            )
        others = rng.permutation(np.setdiff1d(sources, kept))
        sources = _first(np.append(kept, others), draw.sources, "sources")
    roles = RoleSettings(sources=genes[sources].tolist(), targets=genes[targets].tolist())
    return {"roles": roles, "evaluate": evaluate}


def draw_prior(study: Study, draw: Draw, rng: Generator) -> pd.DataFrame:
    """A share of the known edges, and false ones from the same regulators, as far as there are."""
    edges, genes = study.truth.edges, study.expression.genes
    assert edges is not None
    assert draw.prior
    edges = edges[np.isin(edges[:, 0], study.roles.sources)]
    parts = [kept := rng.permutation(edges)[: ceil(draw.prior * len(edges))]]
    for source, count in zip(*np.unique(kept[:, 0], return_counts=True), strict=True):
        others = np.setdiff1d(np.arange(len(genes)), [source, *edges[edges[:, 0] == source, 1]])
        false = rng.permutation(others)[: int(draw.prior_noise * count + rng.random())]
        parts.append(np.column_stack([np.full(len(false), source), false]))
    return pd.DataFrame(genes[np.concatenate(parts)], columns=["source", "target"])


def _some(pool: Indices, count: int, key: str, rng: Generator) -> Indices:
    """A larger draw from the same stream holds every smaller one."""
    return _first(rng.permutation(pool), count, key)


def _first(pool: Indices, count: int, key: str) -> Indices:
    if count > len(pool):
        with at_key(f"draw.{key}"):
            raise UserError(f"draw.{key}: there are {len(pool):,} to draw from, not {count:,}.")
    return pool[:count]
