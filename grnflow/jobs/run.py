"""`grnflow run`: the pipeline, from a recipe to a result folder."""

from dataclasses import replace
from pathlib import Path

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.jobs.estimate import estimate
from grnflow.jobs.session import writing_session
from grnflow.outputs import records
from grnflow.outputs.folder import Destination
from grnflow.outputs.tables import write_tables
from grnflow.recipe.lock import check_files, lock_text
from grnflow.recipe.model import Recipe
from grnflow.result import Result
from grnflow.runtime.progress import Progress


def run_recipe(
    recipe: Recipe,
    source: Path,
    audit: Audit,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    folder = recipe.folder
    destination = Destination.of("run", source, recipe, folder)
    destination.check()
    check_files(recipe, audit)
    study = pipeline.prepare(recipe, pipeline.acquire(recipe, audit), audit)
    audit.record("estimate", estimate(recipe, study, audit))
    with writing_session(recipe, destination, audit, scheduler, progress) as (context, draft):
        result = replace(pipeline.analyse(recipe, study, context), folder=folder)
        with audit.timed("outputs"):
            _write(recipe, result, draft)
        records.write_audit(audit.events, draft)
    return result


def _write(recipe: Recipe, result: Result, draft: Path) -> None:
    write_tables(result, draft)
    (draft / records.LOCK).write_text(lock_text(recipe, recipe.folder), encoding="utf-8")
    if result.evaluation:
        records.write_json(result.evaluation, draft / records.EVALUATION)
    for exporter in recipe.export:
        exporter.write(result, draft)
    if recipe.figures:
        from grnflow.outputs.figures import write_figures

        write_figures(result, draft)
    if recipe.report:
        from grnflow.outputs.report import write_report

        write_report(result, draft)
