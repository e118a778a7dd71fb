"""Samples that were entered twice."""

from collections import defaultdict

import numpy as np

from grnflow.core.view import View, detected
from grnflow.stats.arrays import Labels

_BY_CHANCE = 0.01
_FINGERPRINT_GENES = 100


def find_copies(view: View, names: Labels) -> dict[int, int]:
    """For each sample that equals another in every gene, the first of its equals by name.

    There are none in sparse or coarse data, where samples agree by chance.
    """
    genes, samples = view.shape
    if 2 * view.count(detected) < genes * samples:
        return {}
    copies: dict[int, int] = {}
    for alike in _equal_columns(view.genes(slice(None, None, genes // _FINGERPRINT_GENES + 1))):
        for equal in _equal_columns(view.samples(np.array(alike))):
            first, *rest = sorted((alike[at] for at in equal), key=names.__getitem__)
            copies |= dict.fromkeys(rest, first)
    if copies and _may_coincide(view.samples(np.delete(np.arange(samples), list(copies)))):
        return {}
    return copies


def _equal_columns(view: View) -> list[list[int]]:
    groups = defaultdict(list)
    for at, column in enumerate(view.dense().T + 0.0):  # -0.0 becomes 0.0
        groups[column.tobytes()].append(at)
    return [group for group in groups.values() if len(group) > 1]


def _may_coincide(view: View) -> bool:
    """Whether samples could agree by chance, as in a few genes with a few values each."""
    genes, samples = view.shape
    if genes > _FINGERPRINT_GENES or samples < 2:
        return False
    ties = [np.unique(row, return_counts=True)[1] for row in view.dense()]
    agreement = [np.sum(sizes * (sizes - 1)) / (samples * (samples - 1)) for sizes in ties]
    return bool(np.prod(agreement) * samples**2 / 2 > _BY_CHANCE)
