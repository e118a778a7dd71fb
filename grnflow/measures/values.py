"""`grnflow.cid` and `grnflow.pcid`: single values, from a caller's own arrays."""

import numpy as np
from numpy.typing import ArrayLike

from grnflow.errors import UserError
from grnflow.stats.arrays import Floats
from grnflow.stats.cid import robustly_scaled, scaled_cid


def cid(y: ArrayLike, x: ArrayLike) -> float:
    """CID(y | x): how much of y's distribution x explains, from 0 to 1. It is not symmetric.

    Both hold one number for each sample, paired by position. Time grows as the square of their
    length; memory does not.
    """
    response, predictor = _checked({"y": y, "x": x})
    return scaled_cid(response, predictor[None])


def pcid(y: ArrayLike, x: ArrayLike, given: ArrayLike) -> float:
    """pCID(y | x; given): the share that x explains of what `given` leaves unexplained in y.

    `given` is one array, a list of arrays, or genes x samples. The value can be slightly negative.
    """
    others = _numbers("given", given)
    if others.ndim < 2 and others.size:
        others = others[None]
    if others.ndim == 2 and len(others) == len(_numbers("y", y).ravel()) != others.shape[1]:
        raise UserError("given has its samples in rows, but needs a row for each gene: use given.T")
    genes = _checked({"y": y, "x": x} | {f"given[{i}]": z for i, z in enumerate(others)})
    base = scaled_cid(genes[0], genes[2:])
    return (scaled_cid(genes[0], genes[1:]) - base) / (1 - base)


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must hold one number for each sample: {error}") from None


def _checked(named: dict[str, ArrayLike]) -> Floats:
    """A caller's arrays as robustly scaled rows."""
    rows = {name: _numbers(name, values) for name, values in named.items()}
    for name, row in rows.items():
        if row.ndim != 1:
            raise UserError(f"{name} must be one-dimensional, but its shape is {row.shape}.")
        if len(row) != len(rows["y"]):
            raise UserError(
                f"y and {name} have unequal lengths, {len(rows['y'])} and {len(row)}. "
                "Give one value for each sample in both."
            )
        if not np.isfinite(row).all():
            raise UserError(f"{name} has NaN or infinite values. Drop those samples first.")
        if len(np.unique(row)) < 2:
            raise UserError(f"{name} is constant. The CID needs at least two different values.")
    return robustly_scaled(np.array(list(rows.values())))
