"""Samples paired with their controls, for a heatmap of fold changes."""

import numpy as np
import pandas as pd

from grnflow.core.sheet import sheet_column
from grnflow.errors import UserError, some
from grnflow.recipe.figures import Figures
from grnflow.stats.arrays import Indices, Labels, Mask


def contrasts(
    settings: Figures, samples: Labels, sheet: pd.DataFrame | None
) -> list[tuple[Indices, Indices]]:
    """Groups of samples, each with its controls, as columns of the matrix."""
    is_control = _is_control(settings, samples, sheet)
    if is_control.all():
        raise UserError("figures.controls: every sample is a control, so none is left to draw.")
    keys = [sheet_column(sheet, name, "figures.matched_by") for name in settings.matched_by or ()]
    pairs = []
    for group in pd.Series(samples).groupby(keys or np.zeros(len(samples))).indices.values():
        treated, controls = group[~is_control[group]], group[is_control[group]]
        if not len(controls):
            raise UserError(
                f"figures.matched_by: no control goes with {some(sorted(samples[treated]))}. "
                "Add their controls, or match by fewer columns."
            )
        pairs.append((treated, controls))
    return pairs


def _is_control(settings: Figures, samples: Labels, sheet: pd.DataFrame | None) -> Mask:
    controls = settings.controls
    if isinstance(controls, list):
        tests = [(samples, controls)]
    else:
        tests = [
            (sheet_column(sheet, name, "figures.controls"), values)
            for name, values in controls.items()
        ]
    is_control = np.ones(len(samples), dtype=bool)
    for found, wanted in tests:
        if absent := sorted(set(wanted) - set(found)):
            raise UserError(
                f"figures.controls: no prepared sample is {some(absent)}. "
                f"Choose from: {some(sorted(set(found)), 12)}."
            )
        is_control &= np.isin(found, wanted)
    if not is_control.any():
        raise UserError("figures.controls: no sample has all of these values. Give fewer.")
    return is_control
