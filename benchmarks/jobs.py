"""Simulated jobs of any size, run through the command or through Python, for the timing scripts."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import harness  # noqa: F401
import numpy as np
import pandas as pd

import grnflow
from grnflow.simulate.syntren import Syntren

COMMAND = [sys.executable, "-m", "grnflow"]
SEED = 2027
FEATURES = {
    "none": {},
    "prior": {"prior": "prior.tsv"},
    "gene sets": {"gene_sets": "sets.gmt"},
    "compare": {"compare": "treatment"},
    "replicates": {"design": {"condition": "condition"}},
    "time courses": {"design": {"time": "hours", "series": "series"}},
}


@cache
def simulated(genes, samples, regulators):
    """A matrix with two global programmes, its regulators first, and its true edges."""
    share = min(regulators / genes, 0.5)
    model = Syntren(genes=genes, samples=samples, regulator_share=share, programmes=2)
    data = model.simulate(np.random.default_rng(SEED))
    frame = pd.DataFrame(data.values, data.genes, data.samples).round(4)
    is_target = ~frame.index.isin(data.gene_sets["regulators"])
    return frame.iloc[np.argsort(is_target, kind="stable")], data.true_edges


@dataclass(frozen=True)
class Job:
    """An engine on the first `sources` genes and the last `targets`, scored against the truth."""

    engine: str
    genes: int
    samples: int
    sources: int
    targets: int
    procedure: str | None = None
    keys: tuple = ()
    feature: str = ""
    """One of `FEATURES`."""

    def __str__(self):
        size = f"{self.sources:,} x {self.targets:,} x {self.samples:,}"
        return f"{self.engine} {self.procedure or ''}".strip() + f", {size}"

    @property
    def frame(self):
        return simulated(self.genes, self.samples, self.sources)[0]

    @property
    def truth(self):
        return simulated(self.genes, self.samples, self.sources)[1][["source", "target"]]

    def recipe(self):
        genes = list(self.frame.index)
        engine = {"name": self.engine} | ({"procedure": self.procedure} if self.procedure else {})
        engine |= dict(self.keys)
        roles = {"sources": genes[: self.sources], "targets": genes[-self.targets :]}
        return {"engine": engine, "roles": roles} | FEATURES.get(self.feature, {})

    def write_knowledge(self, folder):
        """The files that the features read: half the truth as a prior, among as many false edges;
        a gene set for every ten genes; and a sheet of replicates in fours, or of eight courses."""
        rng, genes, places = np.random.default_rng(SEED), self.frame.index, np.arange(self.samples)
        true = self.truth.sample(frac=0.5, random_state=SEED)
        false = true.assign(target=rng.choice(genes, len(true)))
        pd.concat([true, false]).to_csv(folder / "prior.tsv", sep="\t", index=False)
        sizes = rng.integers(10, min(200, len(genes)), len(genes) // 10)
        sets = ([f"set{at}", "", *rng.choice(genes, n, False)] for at, n in enumerate(sizes))
        (folder / "sets.gmt").write_text("\n".join(map("\t".join, sets)))
        columns = {
            "compare": {"treatment": np.where(places % 2, "treated", "control")},
            "replicates": {"condition": [f"c{place // 4}" for place in places]},
            "time courses": {"series": [f"s{place % 8}" for place in places], "hours": places // 8},
        }.get(self.feature)
        if not columns:
            return None
        sheet = pd.DataFrame(columns, self.frame.columns.rename("sample"))
        sheet.to_csv(folder / "sheet.tsv", sep="\t")
        return sheet

    def write(self, folder):
        """The recipe's path, with its input files beside it."""
        recipe, matrix = self.recipe(), f"{self.genes}-{self.samples}-{self.sources}.tsv"
        if not (folder / matrix).exists():
            self.frame.to_csv(folder / matrix, sep="\t")
        for role, genes in recipe["roles"].items():
            (folder / f"{role}.txt").write_text("\n".join(genes))
            recipe["roles"][role] = f"{role}.txt"
        self.truth.to_csv(folder / "gold.tsv", sep="\t", index=False)
        recipe |= {"inputs": {"expression": matrix}, "evaluate": {"edges": "gold.tsv"}}
        if self.feature and self.write_knowledge(folder) is not None:
            recipe["inputs"]["samples"] = "sheet.tsv"
        (folder / "job.yaml").write_text(json.dumps(recipe | {"output": "out"}))
        return folder / "job.yaml"

    def infer(self, workers="auto"):
        """What the Python call spends."""
        frame, recipe = self.frame, self.recipe() | {"compute": {"workers": workers}}
        return spent(lambda: grnflow.infer(frame, recipe))

    def interpret(self, folder):
        """The same, with the tables that interpret the network."""
        sheet = self.write_knowledge(folder)
        frame, recipe = self.frame, self.recipe()
        with chdir(folder):
            return spent(lambda: grnflow.infer(frame, recipe, samples=sheet).interpreted)


class Spent(NamedTuple):
    seconds: float
    cpu: float
    gigabytes: float = float("nan")


def spent(function):
    started, used = time.perf_counter(), time.process_time()
    function()
    return Spent(time.perf_counter() - started, time.process_time() - used)


def command(*arguments):
    """What one command spends. A small launcher keeps this process's memory, which a child
    inherits in the kernel's count, out of the figure."""
    launcher = (
        "import resource, subprocess, sys, time; t = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - t, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6)"
    )
    line = [sys.executable, "-c", launcher, *COMMAND, *map(os.fspath, arguments)]
    return Spent(*map(float, subprocess.check_output(line).split()))


def estimate(recipe):
    """The seconds and GB that `grnflow check` expects."""
    printed = subprocess.check_output([*COMMAND, "check", recipe], text=True)
    amount, unit, memory = re.search(r"time: ([\d,]+) (\w+).*Memory: ([\d.]+)", printed).groups()
    return float(amount.replace(",", "")) * (60 if unit == "min" else 1), float(memory)


def stage_seconds(folder):
    """The timings in a result's audit log."""
    events = map(json.loads, (folder / "audit.jsonl").read_text().splitlines())
    return {event["stage"]: event["seconds"] for event in events if event["event"] == "timing"}
