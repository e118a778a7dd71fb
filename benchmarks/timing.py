"""Time everything, through the command and through Python, on small and large simulated inputs.

uv run python benchmarks/timing.py [engines] [features] [samples] [readers] [others] [workers]
"""

import sys
import tempfile
from pathlib import Path

from harness import show
from jobs import FEATURES, Job, command, estimate, simulated, spent, stage_seconds

import grnflow
from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.recipe.load import load, validate
from grnflow.recipe.model import Recipe

GENOME = {"genes": 20_000, "samples": 128, "sources": 1_500, "targets": 20_000}
PATHWAY = {"genes": 2_500, "samples": 200, "sources": 2_000, "targets": 500}
LARGE = [
    Job("ggm", **PATHWAY),
    Job("ggm", **PATHWAY, procedure="published"),
    Job("cid", 122, 18, 72, 104, "published", (("stop_at_target_only", True),)),
    *(Job(engine, **GENOME) for engine in ("cid", "direct", "pairwise", "clr", "aracne")),
]
LONG = [Job("ggm", 4_000, 400, 3_000, 1_000), Job("pairwise", **GENOME | {"sources": 10_000})]
SMALL = [Job(job.engine, 60, 40, 10, 20, job.procedure, job.keys) for job in LARGE]


def engines(folder):
    """Each engine with its evaluation and report, beside the estimate of `grnflow check`."""
    for job in SMALL:  # compile
        job.infer()
    for job in SMALL + LARGE:
        recipe = job.write(folder)
        python, run = job.infer(), command("run", recipe)
        expected_seconds, expected_memory = estimate(recipe)
        yield {
            "sources x targets x samples": job,
            "python": python.seconds,
            "command": run.seconds,
            "python CPU": python.cpu,
            "command CPU": run.cpu,
            "estimate": expected_seconds,
            "GB": run.gigabytes,
            "GB estimate": expected_memory,
            **stage_seconds(folder / "out"),
        }


def features(folder):
    """`direct` with each thing that a recipe can add, in CPU time."""
    for feature in FEATURES:  # compile
        Job("direct", 60, 40, 10, 60, feature=feature).interpret(folder)
    for genes, samples, sources in (60, 40, 10), (6_000, 128, 300):
        for feature in FEATURES:
            job = Job("direct", genes, samples, sources, genes, feature=feature)
            python, run = job.interpret(folder), command("run", job.write(folder))
            row = {"job": job, "with": feature, "python": python.cpu, "command": run.cpu}
            yield row | {"GB": run.gigabytes, **stage_seconds(folder / "out")}


def readers(folder):
    """Reading and preparing: `grnflow check`, and the same stages in Python, in CPU time."""
    import anndata
    from scipy import io, sparse

    def tenx(frame, path):
        path.mkdir(exist_ok=True)
        io.mmwrite(path / "matrix.mtx", sparse.coo_array(frame.to_numpy()))
        (path / "genes.tsv").write_text("".join(f"{gene}\t{gene}\n" for gene in frame.index))
        (path / "barcodes.tsv").write_text("\n".join(frame.columns))

    writers = {
        "matrix.tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
        "matrix.csv.gz": lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
        "matrix.xlsx": lambda frame, path: frame.to_excel(path),
        "matrix.h5ad": lambda frame, path: anndata.AnnData(frame.T).write_h5ad(path),
        "10x": lambda frame, path: tenx((2 ** (frame - 8)).astype(int), path),
    }
    recipe = folder / "read.yaml"
    for genes, samples in (60, 40), (20_000, 128):
        frame = simulated(genes, samples, genes * 3 // 40)[0]
        for name, write in writers.items():
            write(frame, folder / name)
            recipe.write_text(f"inputs: {{expression: {name}}}\nengine: pairwise")
            _, seconds, memory = command("check", recipe)
            python = _prepare_seconds(load(Recipe, recipe))
            row = {"file": name, "size": f"{genes:,} x {samples}"}
            yield row | {"python": python, "command": seconds, "GB": memory}


def others(folder):
    """The simulators, the scorer, `explain` and `verify` on their own, in CPU time."""
    yield {"job": "--help", "command": command("--help").cpu}
    for model, sizes in [
        ("six-node", {"samples": 100}),
        ("syntren", {"genes": 200, "samples": 100}),
        ("syntren", {"genes": 5000, "samples": 500}),
    ]:
        recipe = validate(
            Recipe, {"inputs": {"simulate": {"model": model} | sizes}, "engine": "clr"}
        )
        options = [word for key, size in sizes.items() for word in ("--set", f"{key}={size}")]
        yield {
            "job": f"simulate {model} {' x '.join(map(str, sizes.values()))}",
            "python": spent(lambda recipe=recipe: pipeline.acquire(recipe, Audit())).cpu,
            "command": command("simulate", model, *options, "-o", folder / model).cpu,
        }
    for job in Job("pairwise", 60, 40, 10, 60), Job("pairwise", **GENOME):
        result = grnflow.run(job.write(folder), quiet=True)
        for name, *arguments in [
            ("evaluate", result.folder / "ranking.tsv", folder / "gold.tsv"),
            ("explain", result.folder, job.frame.index[0]),
            ("verify", result.folder),
        ]:
            yield {"job": f"{name}: {job}", "command": command(name, *arguments).cpu}


def samples(folder):
    """The default engines at ten times the samples, twice over, in CPU time."""
    for count in 200, 2_000, 20_000:
        for engine in "ggm", "cid", "direct", "pairwise":
            job = Job(engine, 1_000, count, 200, 50 if engine == "ggm" else 1_000)
            python, run = job.infer(), command("run", job.write(folder))
            yield {"job": job, "python": python.cpu, "command": run.cpu, "GB": run.gigabytes}


def workers(folder):
    """One worker against two, through Python."""
    for job in SMALL + LARGE + LONG:
        repeats = 5 if job in SMALL else 1
        one, two = (min(job.infer(count).seconds for _ in range(repeats)) for count in (1, 2))
        yield {"job": job, "one": one, "two": two, "speed-up": one / two}


def _prepare_seconds(recipe):
    def prepare():
        pipeline.prepare(recipe, pipeline.acquire(recipe, Audit()), Audit())

    return min(spent(prepare).cpu for _ in range(2))


if __name__ == "__main__":
    parts = engines, features, samples, readers, others, workers
    sections = {part.__name__: part for part in parts}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or sections:
            show(f"{sections[name].__doc__} Seconds.", list(sections[name](Path(scratch))))
