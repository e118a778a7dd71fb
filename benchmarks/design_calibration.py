"""How often unrelated genes give a network when the samples are not independent, in % of runs.

    python benchmarks/design_calibration.py PART [RUNS]

Parts: sheet-20, sheet-2000 (with a sample sheet, on so many genes), values (200 genes and no
sheet), harder and harder-values (other designs, with a sheet and without), power, time.
The variables ENGINES (names) and CASES (a pattern) choose among those.
"""

from harness import cpu_seconds, expression, show  # isort: skip

import os
import re
import sys
from dataclasses import replace
from functools import cache

import numpy as np
from designs import DEPTHS, DESIGNS, HARDER, UNRECORDED, frames, infer, planted

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.inputs import from_memory
from grnflow.inputs.samples import join_frame
from grnflow.jobs.session import session
from grnflow.recipe.load import validate
from grnflow.recipe.model import Recipe
from grnflow.simulate.syntren import Syntren

ENGINES = os.environ.get("ENGINES", "ggm cid direct pairwise aracne clr").split()
CASES = os.environ.get("CASES", ".*")


@cache
def heat_counts():
    counts = expression("ath_heat")
    return counts[(counts > 0).sum(axis=1) >= 3].to_numpy().reshape(-1, 8, 3)


def shuffled_heat(rng, genes):
    """Real counts of 8 conditions x 3, with each gene's conditions in an order of its own."""
    counts = heat_counts()[rng.choice(len(heat_counts()), genes, replace=False)]
    orders = rng.random((genes, 8)).argsort(axis=1)
    return counts[np.arange(genes)[:, None], orders].reshape(genes, -1), {}


def finds_a_network(study, engine):
    """The engines share one preparation, which is half of a small run's time."""
    roles = {"targets": ["g0"]}  # not read: the study has its roles
    recipe = validate(Recipe, {"engine": engine, "roles": roles, "compute": {"workers": 1}})
    if engine == "ggm":
        study = replace(study, roles=replace(study.roles, targets=study.roles.targets[-20:]))
    with session(recipe, Audit()) as context:
        return len(pipeline.analyse(recipe, study, context).edges) > 0


def false_networks(cases, genes, with_sheet, runs):
    for number, (name, draw) in enumerate(cases.items()):
        if not re.fullmatch(CASES, name):
            continue
        found = []
        for run in range(runs):
            matrix, sheet = frames(*draw(np.random.default_rng([genes, number, run]), genes))
            sheet, sources = sheet if with_sheet else None, min(100, genes // 4)
            roles = {
                "sources": list(matrix.index[:sources]),
                "targets": list(matrix.index[sources:]),
            }
            recipe, audit = validate(Recipe, {"engine": "pairwise", "roles": roles}), Audit()
            dataset = from_memory(matrix, recipe, audit)
            dataset = dataset if sheet is None else join_frame(dataset, sheet, audit)
            study = pipeline.prepare(recipe, dataset, audit)
            found.append([finds_a_network(study, engine) for engine in ENGINES])
        row = {"design": name} | dict(zip(ENGINES, 100 * np.mean(found, axis=0), strict=True))
        print(row, file=sys.stderr, flush=True)
        yield row


def power(runs):
    for conditions in 8, 12, 20:
        row = {"design": f"{conditions} x 3"}
        for name, in_replicates in ("in both strata", True), ("between conditions only", False):
            found = []
            for run in range(runs):
                data = planted(np.random.default_rng(run), conditions, in_replicates)
                edges = infer(*data, {"name": "pairwise", "measure": "pearson"}, 100).edges
                ends = edges[["source", "target"]].map(lambda gene: int(gene[1:]))
                found.append((ends["target"] - ends["source"] == 100).sum())
            row[name] = np.mean(found)
        yield row


def time_ratios(_):
    for genes, samples in (300, 24), (5000, 60), (2000, 300):
        model = Syntren(genes=genes, samples=samples, replicates=3)
        data = model.simulate(np.random.default_rng(0))
        matrix, sheet = frames(data.values, data.sample_sheet.to_dict("list"))
        row = {"genes": genes, "samples": samples}
        for engine in ENGINES:
            job = matrix, sheet, engine, genes // 10
            designed, plain = (
                cpu_seconds(lambda job=job, design=design: infer(*job, design=design))
                for design in ("auto", "independent")
            )
            row[engine] = designed / plain
        yield row


def without_sheet(runs):
    real = {"ath_heat, shuffled": shuffled_heat} if os.environ.get("GRNFLOW_DATA") else {}
    return false_networks(DESIGNS | DEPTHS | real, 200, False, runs)


PARTS = {
    "sheet-20": lambda runs: false_networks(DESIGNS, 20, True, runs),
    "sheet-2000": lambda runs: false_networks(DESIGNS, 2000, True, runs),
    "values": without_sheet,
    "harder": lambda runs: false_networks(UNRECORDED | HARDER, 200, True, runs),
    "harder-values": lambda runs: false_networks(UNRECORDED | HARDER, 200, False, runs),
    "power": power,
    "time": time_ratios,
}

if __name__ == "__main__":
    for part in sys.argv[1:2] or PARTS:
        show(part, PARTS[part](int(sys.argv[2]) if len(sys.argv) > 2 else 200))
