"""The Python front: `grnflow.run` and `grnflow.infer`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.errors import UserError
from grnflow.inputs import from_memory, prior_from_memory
from grnflow.inputs.samples import join_frame
from grnflow.jobs.session import session
from grnflow.recipe.load import load, validate, with_options
from grnflow.recipe.lock import check_files
from grnflow.recipe.model import Recipe
from grnflow.result import Result

_ABOUT_FILES = "output", "export", "report", "figures", "ranking_rows"


def run(
    recipe: str | PathLike[str],
    *,
    output: str | PathLike[str] | None = None,
    overrides: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Result:
    """Do what `grnflow run` does: infer, evaluate, write the result folder and print a summary.

    `overrides` holds texts such as `"engine.layers=2"`. A fault in the recipe or the data raises
    `UserError`.
    """
    from grnflow import console
    from grnflow.jobs.run import run_recipe
    from grnflow.outputs.summary import findings

    settings = with_options(load(Recipe, recipe, overrides), output, workers)
    if quiet:
        return run_recipe(settings, Path(recipe), Audit(), scheduler)
    audit = Audit(console.show_event)
    result = run_recipe(settings, Path(recipe), audit, scheduler, console.progress())
    console.say(*findings(result))
    console.say(f"Written to {result.folder}", style="bold")
    return result


def infer(
    data: Any,
    recipe: Mapping[str, Any],
    *,
    samples: Any = None,
    prior: Any = None,
    layer: str | None = None,
) -> Result:
    """Infer a network from a DataFrame (genes in rows) or an AnnData. Writes and prints nothing.

    `recipe` is a recipe without `inputs`. `samples` is a sample sheet: a DataFrame indexed by
    sample name. An AnnData's `obs` serves without it. `prior` is a DataFrame with `source`,
    `target` and, if known, `weight` and `sign`. `layer` is one of an AnnData's, or `raw`. What
    was dropped or doubtful is in `result.audit`.
    """
    settings = validate(Recipe, recipe)
    if settings.inputs:
        raise UserError("inputs: infer takes the data itself. Remove this key, or use grnflow.run.")
    if idle := [
        key for key in _ABOUT_FILES if key in settings.model_fields_set and getattr(settings, key)
    ]:
        raise UserError(f"{idle[0]}: infer writes no files. Remove this key, or use grnflow.run.")
    audit = Audit()
    check_files(settings, audit)
    dataset = from_memory(data, settings, audit, layer)
    if samples is not None:
        dataset = join_frame(dataset, samples, audit)
    if prior is not None:
        dataset = replace(dataset, prior=prior_from_memory(prior))
    study = pipeline.prepare(settings, dataset, audit)
    with session(settings, audit) as context:
        return pipeline.analyse(settings, study, context)
