"""Adding up the rows of a matrix that belong to one gene."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from grnflow.core.pieces import mapped
from grnflow.core.spool import PIECE_VALUES, Spooled, line_blocks, spooled


def pool(adder: csr_array, values: Any, skips_gaps: bool) -> Any:
    """`adder @ values`. If it skips gaps, a missing value's weight goes to those beside it."""
    if isinstance(values, Spooled):
        return _in_pieces(adder, values, skips_gaps)
    if not skips_gaps:
        return adder @ values
    sums = adder @ mapped(values, lambda part: np.where(np.isnan(part), 0, part))
    gaps = adder @ mapped(values, np.isnan)
    if len((at := gaps.nonzero())[0]):
        shares = 1 - np.ravel(gaps[at])
        sums[at] = np.ravel(sums[at]) / np.where(shares > 1e-9, shares, np.nan)
    return sums


def _in_pieces(adder: csr_array, values: Spooled, skips_gaps: bool) -> Any:
    if values.format == "csc":
        cells = (pool(adder, piece.T, skips_gaps).T.tocsr() for piece in values.pieces())
        return spooled(cells, values.folder).T
    sizes = np.append(0, ((adder != 0) @ np.diff(values.indptr)).cumsum())
    parts = (adder[block] for block in line_blocks(sizes, PIECE_VALUES))
    genes = (pool(part[:, part.indices], values.lines(part.indices), skips_gaps) for part in parts)
    return spooled(genes, values.folder)
