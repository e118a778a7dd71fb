"""A Matrix Market file. A large one is read in pieces and spooled."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from grnflow.core import joining
from grnflow.inputs.budget import afford, spool_folder

_ENTRY_BYTES = 24
_TYPES = {"row": np.int32, "column": np.int32, "value": np.float32}


def read_market(path: Path, label: str) -> Any:
    """Raises a ValueError if the file is damaged."""
    from scipy.io import mminfo, mmread

    rows, columns, entries, layout, field, symmetry = mminfo(path)
    is_plain = (layout, symmetry) == ("coordinate", "general") and field in ("integer", "real")
    is_streamed = is_plain and entries > joining.SLAB_VALUES
    afford(_ENTRY_BYTES * (rows + columns + (0 if is_streamed else entries)), label)
    if not is_streamed:
        return csc_array(mmread(path, spmatrix=False), dtype=np.float32)
    return joining.summed(_slabs(path, (rows, columns), entries), rows, spool_folder(16 * entries))


def _slabs(path: Path, shape: tuple[int, int], entries: int) -> Iterator[csr_array]:
    layout: dict[str, Any] = {"sep": r"\s+", "comment": "%", "header": 0, "names": list(_TYPES)}
    layout |= {"dtype": _TYPES, "keep_default_na": False, "na_values": ["nan", "NaN"]}
    with pd.read_csv(path, chunksize=joining.SLAB_VALUES, **layout) as parts:
        for part in parts:
            if (entries := entries - len(part)) < 0:
                break
            rows, columns, values = (part[name].to_numpy() for name in _TYPES)
            yield csr_array((values, (rows - 1, columns - 1)), shape=shape)
    if entries:
        raise ValueError("its matrix does not have the number of entries that it declares")
