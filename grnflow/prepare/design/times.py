"""Times, as people write them in a sample sheet."""

import re

import numpy as np

from grnflow.core.numbers import MISSING
from grnflow.stats.arrays import Floats, Labels

TIME_HEADING = re.compile(
    r"(^|[\W_])(t|zt|ct|[hd]p[ift]|das|age|(pseudo)?time(point)?s?|sec(ond)?s?|min(ute)?s?|h(ou)?rs?"
    r"|h|days?|weeks?)($|[\W_])",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?:([^\W\d_]+)-?)?[\s_]*(-?\d*[.,]?\d+(?:e[+-]?\d+)?)[\s_]*([^\W\d_]*)\.?")
_SECONDS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours hpi hpf hpt",
        86_400: "d day days dpi dpf das",
        604_800: "w wk wks week weeks",
        2_629_800: "mo month months",
        31_557_600: "y yr yrs year years",
    }.items()
    for name in names.split()
}


def read_times(cells: Labels) -> Floats | None:
    """Numbers in the order of the times, NaN for an empty cell. None if a cell is no time, or if
    the units cannot be compared, as in `E9.5` and `P2`."""
    times, units = {}, set()
    for cell in dict.fromkeys(cells):
        if found := _TIME.fullmatch(cell.strip().lower()):
            amount, unit = float(found[2].replace(",", ".")), found[3] or found[1] or ""
            times[cell] = amount * _SECONDS.get(unit, 1)
            if amount or unit:
                units.add(unit)
        elif cell.strip() in MISSING:
            times[cell] = np.nan
        else:
            return None
    if len(units) > 1 and not units <= _SECONDS.keys():
        return None
    return np.array([times[cell] for cell in cells])
