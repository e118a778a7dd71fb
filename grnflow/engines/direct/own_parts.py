"""What each of a target's best sources adds to all the others."""

import numpy as np

from grnflow.engines.common.job import Job
from grnflow.engines.direct.profiles import Profiles
from grnflow.engines.direct.ranking import Ranked, target_strips
from grnflow.stats.arrays import Floats, Indices, blocks
from grnflow.stats.rows import Matrix, products, taken

_TASK_VALUES = 250_000


def own_parts(job: Job, ranked: Ranked, profiles: Profiles, best: Indices) -> Floats:
    """Targets x their `best` rows of the ranking, in standard errors."""
    targets, sources, responses = job.roles.targets, ranked.ridge.sources, profiles.damped_responses
    if isinstance(sources, np.ndarray):
        table, cuts = None, blocks(len(best), _TASK_VALUES // sources.shape[1])
    else:
        table, cuts = products(sources, sources), target_strips(targets, len(sources), profiles)
    tasks = [(targets[cut], best[cut]) for cut in cuts]
    parts = job.context.map("Weighing rivals", _correlations, tasks, sources, responses, table)
    is_other = np.insert(job.roles.sources[best] != targets[:, None], 0, True, axis=1)
    grams = np.concatenate(list(parts)) * is_other[:, None] * is_other[..., None]
    precision = np.linalg.inv(grams + 1e-4 * np.eye(grams.shape[1]))
    sizes = np.sqrt(np.einsum("tii->ti", precision))
    partials = np.abs(precision[:, 0, 1:]) / sizes[:, :1] / sizes[:, 1:]
    freedom = max(0, ranked.fit.samples - grams.shape[1] - 1)
    return np.asarray(np.arctanh(partials.clip(max=0.999)) * np.sqrt(freedom))


def _correlations(
    task: tuple[Indices, Indices], sources: Matrix, responses: Matrix, table: Floats | None
) -> Floats:
    """For each target: among it and its sources. Sparse rows are quicker multiplied than read."""
    targets, best = task
    if table is None:
        rows = np.concatenate([responses[targets][:, None], sources[best]], axis=1)
        return np.asarray(rows @ rows.mT)
    grams = np.ones((len(best), best.shape[1] + 1, best.shape[1] + 1), np.float32)
    links = products(taken(responses, targets), sources)
    grams[:, 0, 1:] = grams[:, 1:, 0] = np.take_along_axis(links, best, axis=1)
    grams[:, 1:, 1:] = table[best[:, None], best[..., None]]
    return grams
