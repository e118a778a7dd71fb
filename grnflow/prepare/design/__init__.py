"""Which samples are independent: from the recipe, the sample sheet and the values."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.design import Design
from grnflow.core.sheet import sheet_groups
from grnflow.errors import UserError, counted
from grnflow.prepare.design import nuisance
from grnflow.prepare.design.contrasts import LEAST_GENES, codes
from grnflow.prepare.design.finding import find_design
from grnflow.recipe.design import DesignColumns
from grnflow.recipe.model import Recipe
from grnflow.stats.arrays import Floats, Indices, Labels, evenly
from grnflow.stats.damping import robust_profiles
from grnflow.stats.sparse import Held, detected_shares

_GENES, _VALUES = 500, 5_000_000
"""An even sample of the genes shows the design."""
_LEAST_DETECTED = 0.1


def batch_columns(recipe: Recipe, sheet: pd.DataFrame | None) -> dict[str, Labels]:
    """The columns of `prepare.batch` or, by default, the files that were pooled."""
    names = recipe.prepare.batch
    if names is None:
        names = ["file"] * _pools_batches(recipe, sheet)
    columns = {name: sheet_groups(sheet, name, "prepare.batch") for name in names if name != "none"}
    for name, cells in columns.items():
        if 2 * len(set(cells)) > len(cells):
            raise UserError(
                f"prepare.batch: {name} has {len(set(cells)):,} values in {len(cells):,} samples, "
                "so removing it would leave little. Name a column of a few batches."
            )
    return columns


def _pools_batches(recipe: Recipe, sheet: pd.DataFrame | None) -> bool:
    design, files = recipe.design, recipe.inputs and recipe.inputs.expression
    if sheet is None or len(files or ()) < 2 or not _is_open(recipe) or "file" not in sheet:
        return False
    is_a_condition = isinstance(design, DesignColumns) and "file" in (design.condition or ())
    return 1 < sheet["file"].nunique() <= len(sheet) / 2 and not is_a_condition


def _is_open(recipe: Recipe) -> bool:
    """Whether values may be changed for what the recipe does not name."""
    return recipe.design != "independent" and not recipe.engine.follows_paper()


def remove_batches(values: Held, batches: Mapping[str, Labels]) -> Held:
    groups = [codes(cells) for cells in batches.values()]
    return nuisance.remove_batches(values, nuisance.span(groups, values[:0]))


def _telling_genes(values: Held) -> Indices:
    """Samples that share a rarely detected gene are no replicates, so such genes come last."""
    samples, seen = values.shape[1], detected_shares(values)
    enough = np.sort(seen)[-min(len(seen), LEAST_GENES)]
    rows = np.flatnonzero(seen >= min(_LEAST_DETECTED, enough))
    return rows[evenly(len(rows), min(_GENES, max(LEAST_GENES, _VALUES // samples)))]


def settle_design(
    values: Held,
    sheet: pd.DataFrame | None,
    batches: Mapping[str, Labels],
    recipe: Recipe,
    audit: Audit,
) -> tuple[Held, Design, Floats]:
    """The values, which are spent, less any trend of depth; the design; and that trend."""
    genes, samples = values.shape
    rows = _telling_genes(values)
    trends = values[:0]
    if _is_open(recipe) and genes >= LEAST_GENES:
        trends = nuisance.depth_trends(values[rows])
    if len(trends) and nuisance.is_a_hub(fits := nuisance.fits(values, trends[0])):
        trends = trends[:0]
    removed = nuisance.span([codes(cells) for cells in batches.values()], trends)
    if samples - len(removed) < 4 and len(removed):
        raise UserError(
            f"prepare.batch: the batches cost {len(removed)} of {counted(samples, 'sample')}, and "
            "inference needs 4 more. Name fewer columns."
        )
    is_depth = len(trends) and len(nuisance.depth_trends(values[rows], nuisance.NEARLY_ALL))
    if is_depth:
        values = nuisance.remove_depth(values, removed, fits < nuisance.DOMINANT)
    if len(trends):
        audit.note(
            "depth",
            "Nearly all genes rise and fall together, as with depth or composition. That trend is "
            f"left out of the {'values and the ' * bool(is_depth)}tests. To keep it, set "
            "design: independent.",
        )
    profiles = robust_profiles(values[rows])
    profiles -= profiles @ removed.T @ removed
    named = {"auto": DesignColumns(), "independent": None}.get(str(recipe.design), recipe.design)
    assert not isinstance(named, str)
    design = find_design(
        profiles, sheet, named, batches, removed, trends[0] if len(trends) else None
    )
    if design.strata and recipe.engine.follows_paper():
        audit.warn(
            "design",
            f"The design is {design.summary}, but the published procedure counts every sample as "
            "independent. Its p-values are too small.",
        )
        design = Design(table=design.table, summary=design.summary)
    else:
        say = audit.note if design.strata else audit.record
        say("design", f"The design is {design.summary}.")
    return values, design, removed if is_depth else removed[:0]
