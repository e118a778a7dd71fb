"""`grnflow check`: all of a run that comes before inference."""

from contextlib import suppress
from pathlib import Path

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError, counted
from grnflow.jobs.estimate import estimate
from grnflow.outputs.folder import Destination
from grnflow.outputs.tables import write_matrix
from grnflow.prepare.tidy import tidy
from grnflow.recipe.files import input_paths, sha256_of
from grnflow.recipe.lock import check_files
from grnflow.recipe.model import Recipe
from grnflow.runtime.machine import cache_folder


def check_recipe(
    recipe: Recipe, source: Path, audit: Audit, matrix: Path | None = None
) -> list[str]:
    """Raise the faults in the inputs, or say what a run would take."""
    inputs = input_paths(recipe)
    if matrix and matrix.resolve() in map(Path.resolve, inputs):
        raise UserError(f"--matrix {matrix} would overwrite an input. Name another file.")
    if matrix and matrix.is_file() and matrix.stat().st_size and not _receipt(matrix).exists():
        raise UserError(
            f"--matrix names the file to write, and {matrix} holds something else. "
            "Name another file, or remove this one."
        )
    check_files(recipe, audit)
    dataset = pipeline.acquire(recipe, audit)
    if matrix:
        _write_matrix(tidy(dataset, recipe, Audit()), matrix)
    study = pipeline.prepare(recipe, dataset, audit)
    Destination.of("run", source, recipe, recipe.folder).check()
    genes, samples = study.expression.matrix.shape
    return [
        f"The recipe is sound. {recipe.engine.name} would run on {counted(genes, 'gene')} and "
        f"{counted(samples, 'sample')}, with {counted(len(study.roles.sources), 'source')} and "
        f"{counted(len(study.roles.targets), 'target')}.",
        estimate(recipe, study, audit),
    ]


def _write_matrix(dataset: Dataset, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_matrix(dataset, path)
    if path.is_file():
        with suppress(OSError):
            receipt = _receipt(path)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()


def _receipt(matrix: Path) -> Path:
    """An empty file which shows that `check` wrote this content, and so may replace it."""
    return cache_folder() / "matrices" / sha256_of(matrix)
