"""The commands: parse, call, print. Each imports its job when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import grnflow
from grnflow.console import complain, progress, say, show_event
from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

RecipeFile = Annotated[Path, typer.Argument(metavar="RECIPE", help="A YAML recipe.")]
ResultFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that run wrote.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as engine.layers=2."),
]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="Tasks to run at once.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")
]


def _file(meaning: str) -> Any:
    return typer.Option(metavar="FILE", help=meaning)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"grnflow {grnflow.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Gene regulatory networks from a YAML recipe. Begin with: grnflow init"""


@app.command()
def run(
    recipe: RecipeFile,
    output: Output = None,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Infer a network, evaluate it and write the result folder."""
    grnflow.run(
        recipe, output=output, overrides=overrides or (), workers=workers, scheduler=scheduler
    )


@app.command()
def check(
    recipe: RecipeFile,
    matrix: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the matrix as it was read.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Find every fault in a recipe and its inputs; estimate time and memory."""
    from grnflow.recipe.load import load
    from grnflow.recipe.model import Recipe

    settings = load(Recipe, recipe, overrides or ())

    from grnflow.jobs.check import check_recipe

    say(*check_recipe(settings, recipe, Audit(show_event), matrix))


@app.command()
def init(
    template: Annotated[
        str, typer.Argument(metavar="[TEMPLATE]", help="ggm, cid or direct.")
    ] = "ggm",
) -> None:
    """Write a commented, runnable recipe.yaml here."""
    from grnflow.jobs.init import write_template

    say(f"Wrote {write_template(template)}. Next: grnflow run recipe.yaml")


@app.command()
def bench(
    benchmark: Annotated[Path, typer.Argument(metavar="BENCHMARK", help="A YAML benchmark file.")],
    output: Output = None,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run data sets x engines x replicates, and score them side by side."""
    from grnflow.recipe.benchmark import Benchmark
    from grnflow.recipe.load import read, validate, with_options

    source = read(benchmark, overrides or ())
    settings = with_options(validate(Benchmark, source, benchmark.parent), output, workers)

    from grnflow.jobs.bench import run_benchmark

    results = run_benchmark(settings, source, Audit(show_event), scheduler, progress())
    say(*results.overview())
    say(f"Written to {settings.folder}", style="bold")
    if failures := results.failures():
        raise GrnflowError("\n".join(failures))


@app.command()
def simulate(
    source: Annotated[
        str, typer.Argument(metavar="[MODEL|RECIPE]", help="A simulator, or a recipe that has one.")
    ] = "syntren",
    output: Output = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A simulator's key, such as genes=500."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="Fixes the draws.")] = None,
) -> None:
    """Write a simulated matrix, with its true network, roles and layers."""
    from grnflow.jobs.simulate import write_simulation

    say(write_simulation(source, overrides or (), seed, output, Audit(show_event)))


@app.command()
def evaluate(
    prediction: Annotated[
        Path, typer.Argument(metavar="EDGES", help="Any tool's list: source, target and score.")
    ],
    edges: Annotated[Path | None, typer.Argument(metavar="[GOLD]", help="The known edges.")] = None,
    regulators: Annotated[Path | None, _file("Known regulators of the targets.")] = None,
    sources: Annotated[Path | None, _file("The genes that may regulate.")] = None,
    targets: Annotated[Path | None, _file("The genes that may be regulated.")] = None,
    genes: Annotated[Path | None, _file("All genes that the tool saw: a list or a matrix.")] = None,
    rule: Annotated[str, typer.Option(metavar="NAME", help="all or dream5.")] = "all",
    rank_by: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="highest, absolute or lowest score, or line. Default: highest, or lowest p-value.",
        ),
    ] = None,
    undirected: Annotated[
        bool, typer.Option("--undirected", help="Each edge stands for both directions.")
    ] = False,
    top: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Count the true items in the best N.")
    ] = None,
    output: Output = None,
) -> None:
    """Score any tool's edge list against known edges or regulators.

    A file takes keys as in a recipe: '{path: net.tsv, source: TF, target: gene, weight: z}'.
    """
    from grnflow.jobs.evaluate import EdgeListJob, score_edge_list
    from grnflow.recipe.load import validate

    known = {"edges": edges, "regulators": regulators, "rule": rule, "top": top}
    lists = {"sources": sources, "targets": targets, "genes": genes}
    reading = {"prediction": prediction, "rank_by": rank_by, "undirected": undirected}
    say(*score_edge_list(validate(EdgeListJob, known | lists | reading), Audit(show_event), output))


@app.command()
def explain(
    folder: ResultFolder,
    gene: Annotated[str, typer.Argument(metavar="GENE", help="An id or a symbol.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[GENE]", help="A second gene, to ask about the pair.")
    ] = None,
) -> None:
    """Say why a gene or an edge is in the network, or where it was lost."""
    from grnflow.jobs.explain import explain_result

    say(*explain_result(folder, [gene] if other is None else [gene, other]))


@app.command()
def verify(folder: ResultFolder, workers: Workers = None, scheduler: Scheduler = None) -> None:
    """Rerun a result's lock file; say whether, and where, the outcome differs."""
    from grnflow.jobs.verify import verify_result

    verdict = verify_result(folder, workers, scheduler, progress())
    say(*verdict.sentences())
    raise typer.Exit(0 if verdict.reproduced else 1)


@app.command()
def plugins() -> None:
    """List the registered engines, measures, simulators, readers and exporters."""
    from grnflow.jobs.plugins import list_plugins

    say(*list_plugins())


@app.command()
def schema(kind: Annotated[str, typer.Argument(help="recipe or benchmark.")] = "recipe") -> None:
    """Print the JSON Schema of a recipe or a benchmark, plugins included."""
    from grnflow.recipe.schema import schema_text

    sys.stdout.write(schema_text(kind))


def main() -> None:
    """Exit with 0 when done, 2 for a fault in the recipe or the data, and 1 for anything else."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers share out the cores
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them takes long
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a gene's name may lie outside the locale
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # tidy up, as on Ctrl-C
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # joblib, on Ctrl-C
    # Importing the libraries makes a million lasting objects, which are not worth sweeping.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="grnflow")
    except (GrnflowError, OSError, MemoryError) as error:
        complain(str(error) or "Out of memory. Name fewer genes in roles, or use fewer workers.")
        sys.exit(getattr(error, "exit_code", 1))
