"""Speed of the ggm engine, on one core: triplets beside NumPy, a large job, and many samples."""

import sys
import tracemalloc

from ggm_runs import PROCEDURES, infer
from harness import cpu_seconds, expression, gene_list, show

from grnflow.core.expression import Expression

# isort: split
import numpy as np
import pandas as pd
from scipy import stats

from grnflow.engines.common.job import Job
from grnflow.engines.ggm.evidence import Evidence
from grnflow.engines.ggm.layers import Step
from grnflow.measures.correlation import Spearman
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context


def vectorised_counts(below, pool):
    """The baseline: all three p-values of every triplet in NumPy and SciPy, then BH and counts."""
    n, (x, y) = below.shape[1], np.triu_indices(len(below), 1)
    r, across = (below @ below.T)[x, y], pool @ below.T
    a, b = across[:, x], across[:, y]
    with np.errstate(all="ignore"):
        q = np.sqrt((1 - a**2) * (1 - b**2))
        partial = (r - a * b) / q
        dr, da, db = 1 - 1 / q, (b - a * r) / (q * (1 - a**2)), (a - b * r) / (q * (1 - b**2))
        half = (1 - r**2 - a**2 - b**2) / 2
        variance = (dr * (1 - r**2)) ** 2 + (da * (1 - a**2)) ** 2 + (db * (1 - b**2)) ** 2
        for d, u, v, w in (dr * da, r, a, b), (dr * db, r, b, a), (da * db, a, b, r):
            variance += 2 * d * ((2 * w - u * v) * half + w * w * w)
        p1 = 2 * stats.t.sf(abs(r) * np.sqrt((n - 2) / (1 - r**2)), n - 2)
        p2 = 2 * stats.t.sf(abs(partial) * np.sqrt((n - 3) / (1 - partial**2)), n - 3)
        p3 = np.nan_to_num(2 * stats.norm.sf(abs(r - partial) / np.sqrt(variance / n)), nan=1)
    interferes = ((p1 < 0.05) != (p2 < 0.05)) | ((p1 < 0.05) & (p2 < 0.05) & (p3 < 0.05))
    return (
        interferes & (stats.false_discovery_control(p3, axis=None) <= 0.05).reshape(p3.shape)
    ).sum(1)


def triplets():
    frame, pathway = expression("ath_wood"), gene_list("ath_wood", "pathway")
    below = Spearman().unit_vectors(frame.loc[pathway].to_numpy())
    pool = Spearman().unit_vectors(frame.drop(pathway).to_numpy())
    step = Step(
        1,
        np.arange(len(below)),
        np.arange(len(pool)),
        None,
        Job(Expression(None, None, None), None, Significance(), Context()),
    )
    jobs = {
        "numpy": lambda: vectorised_counts(below, pool),
        "grnflow": lambda: Evidence(step, below, pool @ below.T, [0.05] * 3).counts,
    }
    assert (jobs["numpy"]() == jobs["grnflow"]()).all()
    count = len(pool) * len(below) * (len(below) - 1) / 2
    times = {name: 1e9 * cpu_seconds(job, 5) / count for name, job in jobs.items()}
    show("ns a triplet on ath_wood", [times | {"ratio": times["numpy"] / times["grnflow"]}])


def planted(targets, regulators, samples, programme):
    """Ten regulators drive the targets; `programme` is the weight of a trend in all genes."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(regulators + targets, samples))
    values[regulators:] += values[rng.integers(10, size=targets)]
    values += programme * rng.normal(size=(len(values), 1)) * rng.normal(size=samples)
    genes = [f"G{row}" for row in range(len(values))]
    return pd.DataFrame(values, genes).rename(columns=str), genes[:regulators], genes[regulators:]


def measure(job, procedure):
    results = []
    seconds = cpu_seconds(lambda: results.append(infer(*job, procedure=procedure)), 1)
    tracemalloc.start()
    infer(*job, procedure=procedure)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    recipe, study = results[0].recipe, results[0].study
    cost = recipe.engine.cost(study.expression, study.roles, recipe.significance)
    first = next(event for event in results[0].audit if event["event"] == "triplets")
    return {
        "procedure": procedure,
        "seconds": seconds,
        "estimated_s": cost.seconds,
        "MB": peak / 1e6,
        "estimated_MB": cost.bytes / 1e6,
        "triplets_kept": first["kept"],
    }


def large():
    rows = [
        {"programme": programme} | measure(planted(500, 2000, 200, programme), procedure)
        for programme in (0, 2)
        for procedure in PROCEDURES
    ]
    show("500 targets x 2,000 regulators x 200 samples", rows)


def samples():
    rows = [
        {"samples": count} | measure(planted(25, 500, count, 1), procedure)
        for procedure in PROCEDURES
        for count in (200, 2000, 20_000)
    ]
    show("25 targets x 500 regulators", rows)


def public():
    rows = []
    for name in ("ath_wood", "mouse_pluripotency", "ath_cold"):
        job = expression(name), gene_list(name, "regulators"), gene_list(name, "pathway")
        rows += [{"data": name} | measure(job, procedure) for procedure in PROCEDURES]
    show("Public data sets, three layers", rows)


if __name__ == "__main__":
    for procedure in PROCEDURES:
        infer(*planted(5, 20, 30, 1), procedure=procedure)  # compile
    parts = {part.__name__: part for part in (large, samples, triplets, public)}
    for name in sys.argv[1:] or parts:
        parts[name]()
