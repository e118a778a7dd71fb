"""The sources, as the pass over all pairs needs them, and their correlations with each other."""

from typing import NamedTuple

import numpy as np

from grnflow.engines.direct import constants
from grnflow.engines.direct.noise import clarity
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ridge import Ridge
from grnflow.stats.arrays import Floats, Indices
from grnflow.stats.compiled import kernel
from grnflow.stats.rows import Matrix, products, taken

_MANY_SAMPLES = 1000
"""From here, looking a correlation up is quicker than working it out again."""


class Sources(NamedTuple):
    rows: Indices
    levels: Matrix
    u_shapes: Matrix
    ridge: Ridge
    tables: Floats | None
    """Sources x sources x 4: levels with levels, with U-shapes, the reverse, and U-shapes with
    U-shapes. Only where the targets' shortlists would ask for more correlations than these."""

    @classmethod
    def of(cls, profiles: Profiles, rows: Indices, targets: int) -> "Sources":
        views = profiles.levels, profiles.u_shapes, profiles.damped
        levels, u_shapes, damped = (taken(view, rows) for view in views)
        tables, are_few = None, len(rows) ** 2 <= targets * constants.SHORTLIST**2
        if are_few and levels.shape[1] >= _MANY_SAMPLES and not profiles.pasts:
            mixed = products(levels, u_shapes)
            parts = products(levels, levels), mixed, mixed.T, products(u_shapes, u_shapes)
            tables = np.stack(parts, axis=2)
        return cls(rows, levels, u_shapes, Ridge.of(damped, clarity(profiles.noise)), tables)


@kernel
def looked_up_overlaps(tables: Floats, places: Indices, weights: Floats) -> Floats:
    """Targets x candidates x candidates, for curves that weigh the two terms so."""
    count, width = places.shape
    overlaps = np.empty((count, width, width), np.float32)
    for t in range(count):
        for j in range(width):
            for k in range(j + 1):
                cell, total = tables[places[t, j], places[t, k]], np.float32(0)
                for terms in range(4):
                    total += weights[terms // 2, t, j] * weights[terms % 2, t, k] * cell[terms]
                overlaps[t, j, k] = overlaps[t, k, j] = total
    return overlaps
