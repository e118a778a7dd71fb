"""`grnflow bench`: data sets x engines x replicates, scored side by side."""

from pathlib import Path

from grnflow.core.audit import Audit
from grnflow.jobs.bench.cells import run_cells
from grnflow.jobs.bench.plan import make_plan
from grnflow.jobs.bench.results import Results
from grnflow.jobs.bench.tools import write_data
from grnflow.jobs.session import writing_session
from grnflow.outputs import records
from grnflow.outputs.folder import Destination
from grnflow.outputs.tables import write_table
from grnflow.recipe import yaml
from grnflow.recipe.benchmark import Benchmark
from grnflow.recipe.lock import check_files, locked
from grnflow.runtime.progress import Progress


def run_benchmark(
    benchmark: Benchmark,
    source: yaml.Parsed,
    audit: Audit,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run every cell and write the folder. `source` places the faults that only the data reveal."""
    folder = benchmark.folder
    destination = Destination.of("bench", Path(source.label), benchmark, folder)
    destination.check()
    check_files(benchmark, audit)
    plan = make_plan(benchmark, source, audit)
    with writing_session(benchmark, destination, audit, scheduler, progress) as (context, draft):
        batches = context.map("Benchmarking", run_cells, plan.batches, plan.grid, holds_gil=True)
        results = Results(plan.grid, [outcome for batch in batches for outcome in batch])
        for stem, table in results.tables().items():
            write_table(table, draft / f"{stem}.tsv")
        if benchmark.write_data:
            write_data(plan.grid, draft / "data")
        if benchmark.figures:
            from grnflow.jobs.bench.figures import write_figures

            write_figures(results, draft / "figures")
        lock = yaml.dump(locked(benchmark, folder))
        (draft / records.LOCKS["bench"]).write_text(lock, encoding="utf-8")
        records.write_audit(audit.events, draft)
    return results
