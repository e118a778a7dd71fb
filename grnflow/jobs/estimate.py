"""The time and memory that a run is expected to take, once its inputs are read."""

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.study import Study
from grnflow.errors import counted, duration
from grnflow.interpret.regulons import MOST_REGULATORS
from grnflow.recipe.model import Recipe

# What any run takes beside inference: Python with its libraries, and the report with its figures.
_LIBRARY_BYTES = 250e6
_START_SECONDS = 1.5
_REPORT_SECONDS = 1.5
_ACTIVITY_SECONDS = 2e-7


def estimate(recipe: Recipe, study: Study, audit: Audit) -> str:
    cost = recipe.engine.cost(study.expression, study.roles, recipe.significance)
    if cost is None:
        return "This engine gives no estimate of its time and memory."
    workers = recipe.compute.worker_count
    reading = sum(event.get("seconds", 0) for event in audit.events)
    seconds = _START_SECONDS + reading + cost.seconds / workers
    seconds += _REPORT_SECONDS * bool(recipe.report or recipe.figures)
    regulators = min(len(study.roles.sources), MOST_REGULATORS)
    seconds += _ACTIVITY_SECONDS * regulators * len(study.expression.samples)
    held = cost.memory(recipe.compute.memory_bytes)
    memory = _LIBRARY_BYTES + cost.with_matrix(study.expression, recipe.compute.memory_bytes)
    if isinstance(matrix := study.expression.matrix, np.ndarray):
        memory += 2 * matrix.nbytes  # as it was read, and on its way through preparation
    on_disk = cost.bytes + cost.scores - held
    return (
        f"Estimated time: {duration(seconds)} on {counted(workers, 'worker')}. "
        f"Memory: {memory / 1e9:.1f} GB."
        + f" The ranking takes {on_disk / 1e9:.1f} GB of disk, in the cache."
        * bool(on_disk >= 1e8)
    )
