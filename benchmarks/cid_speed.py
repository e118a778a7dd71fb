"""CPU time and memory of the cid engine on one core.

Name the parts to run: kernel, procedures, samples, genome. Default: all, in 3 minutes.
"""

import sys
import tracemalloc

import harness
import numpy as np
import pandas as pd
from scipy.special import ndtr

import grnflow
from grnflow.engines.cid.permutations import PartialTest, candidate_kernels
from grnflow.simulate.six_node import SixNode
from grnflow.stats.cid import bandwidth, marginal_bandwidth, robustly_scaled
from grnflow.stats.resampling import shuffles


def plain_counts(y, given, candidates, orders):
    """The matrix formula in a loop, with all that a permutation leaves unchanged kept outside."""
    h = bandwidth(len(y), 2)
    marginal = ndtr(np.subtract.outer(y, y) / marginal_bandwidth(len(y))).mean(axis=1)
    centred = ndtr(np.subtract.outer(y, y) / h) - marginal[:, None]
    given_kernel = np.exp(-0.5 * (np.subtract.outer(given, given) / h) ** 2)

    def numerator(kernel):
        weights = kernel * given_kernel
        return ((centred @ (weights / weights.sum(axis=1, keepdims=True)).T) ** 2).sum()

    counts = []
    for x in candidates:
        kernel = np.exp(-0.5 * (np.subtract.outer(x, x) / h) ** 2)
        observed = numerator(kernel)
        counts.append(sum(numerator(kernel[order][:, order]) >= observed for order in orders))
    return counts


def tuned_counts(y, given, candidates, orders):
    """Every permutation of every candidate, sixteen at a time as in the engine; none is dropped."""
    test, counts = PartialTest(y, given[None]), []
    for first in range(0, len(candidates), 16):
        kernels = candidate_kernels(candidates[first : first + 16], 2)
        limits = np.full(len(kernels), len(orders))
        counts += list(test.exceedances(kernels, test.values(kernels), orders, limits))
    return counts


def kernel():
    rng = np.random.default_rng(0)
    y, given, *candidates = robustly_scaled(rng.normal(size=(102, 100)))
    job = y, given, np.array(candidates), shuffles(rng, 1000, 100)
    tuned = harness.cpu_seconds(lambda: tuned_counts(*job))
    plain = harness.cpu_seconds(lambda: plain_counts(*job), repeats=1)
    return [{"plain us": plain * 10, "tuned us": tuned * 10, "ratio": plain / tuned}]


def regulated(sources, genes, samples):
    """Sources that share eight programmes, and other genes that each follow two of them."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(genes, samples))
    values[:sources] += 0.3 * rng.normal(size=(sources, 8)) @ rng.normal(size=(8, samples))
    for _ in range(2):
        values[sources:] += values[rng.integers(sources, size=genes - sources)]
    return pd.DataFrame(values, index=[f"g{row}" for row in range(genes)])


def measure(frame, roles, repeats=2, **keys):
    recipe = {"engine": {"name": "cid", **keys}, "roles": roles, "compute": {"workers": 1}}
    seconds = harness.cpu_seconds(lambda: grnflow.infer(frame, recipe), repeats)
    tracemalloc.start()
    result = grnflow.infer(frame, recipe)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    study, settings = result.study, result.recipe
    cost = settings.engine.cost(study.expression, study.roles, settings.significance)
    return {
        "edges": len(result.edges),
        "seconds": seconds,
        "estimated s": cost.seconds,
        "peak MB": peak / 1e6,
        "estimated MB": cost.bytes / 1e6,
    }


def procedures():
    six = SixNode(samples=100).simulate(np.random.default_rng(0))
    rice, many = regulated(72, 122, 18), regulated(30, 100, 100)
    binders = {"sources": rice.index[:72], "targets": rice.index[18:]}
    jobs = {
        "six-node, N = 100": (pd.DataFrame(six.values, six.genes), {}, {"start": ["A11"]}, {}),
        "72 x 104, N = 18": (rice, binders, {}, {"stop_at_target_only": True}),
        "3 x 100, N = 100": (many, {}, {"start": list(many.index[:3])}, {}),
    }
    return [
        {"job": job, "procedure": procedure} | measure(frame, roles, procedure=procedure, **keys)
        for job, (frame, roles, shared, own) in jobs.items()
        for procedure, keys in (("published", shared | own), ("calibrated", shared))
    ]


def scaled(sources, genes, samples):
    frame = regulated(sources, genes, samples)
    shape = {"sources": sources, "targets": genes, "samples": samples}
    return shape | measure(frame, {"sources": frame.index[:sources]}, repeats=1)


PARTS = {
    "kernel": kernel,
    "procedures": procedures,
    "samples": lambda: [scaled(100, 500, samples) for samples in (200, 2000, 20_000)],
    "genome": lambda: [scaled(1500, 20_000, 128)],
}

if __name__ == "__main__":
    grnflow.infer(regulated(5, 10, 100), {"engine": "cid"})  # compile
    for part in sys.argv[1:] or PARTS:
        harness.show(part, PARTS[part]())
