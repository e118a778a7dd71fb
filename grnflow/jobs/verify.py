"""`grnflow verify`: rerun a result's lock, and compare inputs, versions and files."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from grnflow import pipeline
from grnflow.core.audit import Audit
from grnflow.errors import some
from grnflow.jobs.session import session
from grnflow.outputs.differences import (
    json_differences,
    matrix_differences,
    same_lines,
    table_differences,
)
from grnflow.outputs.manifest import files_in
from grnflow.outputs.records import EVALUATION, LOCK, write_json
from grnflow.outputs.stored import FIRST_COLUMNS, StoredResult, open_result
from grnflow.outputs.tables import (
    ACTIVITIES,
    ACTIVITY_DECIMALS,
    read_activities,
    read_tables,
    write_tables,
)
from grnflow.recipe.faults import dotted
from grnflow.recipe.files import File
from grnflow.recipe.load import load, with_options
from grnflow.recipe.lock import versions
from grnflow.recipe.model import Recipe
from grnflow.result import Result
from grnflow.runtime.progress import Progress


@dataclass(frozen=True)
class Verdict:
    """The differences that a rerun found."""

    inputs: list[str]
    versions: list[str]
    result: list[str]

    @property
    def reproduced(self) -> bool:
        return not (self.inputs or self.result)

    def sentences(self) -> Iterator[str]:
        for subject, differences in vars(self).items():
            yield f"{subject.capitalize()}: {'different' if differences else 'the same'}."
            yield from (f"  {difference}" for difference in differences)


def verify_result(
    folder: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Verdict:
    """Rerun on the inputs as they are now. The folder is left as it is."""
    stored = open_result(folder)
    recipe = with_options(load(Recipe, folder / LOCK, ["compute={}"]), None, workers)
    audit = Audit()
    study = pipeline.prepare(recipe, pipeline.acquire(recipe, audit), audit)
    with session(recipe, audit, scheduler, progress) as context:
        result = pipeline.analyse(recipe, study, context)
    then, now = recipe.versions or {}, versions(recipe)
    verdict = Verdict(
        inputs=[
            f"{dotted(key)}: {file.label} has changed."
            for key, file in recipe.find(File)
            if file.sha256 != file.checksum
        ],
        versions=[
            f"{name}: {then.get(name)} then, {version} now."
            for name, version in now.items()
            if then.get(name) != version
        ],
        result=[
            f"{name} {'has changed' if (folder / name).exists() else 'is gone'} since the run."
            for name in stored.changed
            if name != LOCK  # the rerun is its test
        ],
    )
    is_older = not stored.manifest.sha256 or then.get("grnflow") != now["grnflow"]
    comparison = _Comparison(stored, is_older, verdict)
    comparison.tables(result)
    comparison.evaluation(result)
    comparison.exports(recipe, result)
    return verdict


@dataclass(frozen=True)
class _Comparison:
    """Adds to a verdict how a folder differs from what the rerun would write."""

    stored: StoredResult
    is_older: bool
    """Whether another release wrote it, so that it may lack tables, last columns and scores."""
    verdict: Verdict

    def tables(self, result: Result) -> None:
        with _scratch() as scratch:
            write_tables(result, scratch)
            fresh = read_tables(scratch)
            if ACTIVITIES not in fresh:
                self._activities(read_activities(scratch))
        for stem in self.stored.tables | fresh:
            name, old, new = f"{stem}.tsv", self.stored.tables.get(stem), fresh.get(stem)
            if old is None and self.is_older and name not in self.stored.manifest.files:
                self.verdict.versions.append(f"{name} is new since then.")
            elif old is None or new is None:
                self._differs(name, f"only the {'rerun' if old is None else 'folder'} has it.")
            else:
                self._columns(stem, old, new)
                self._differs(name, *table_differences(old, new))

    def _activities(self, new: pd.DataFrame) -> None:
        name = f"{ACTIVITIES}.tsv"
        if self.is_older and name not in self.stored.manifest.files:
            self.verdict.versions.append(f"{name} is new since then.")
            return
        try:
            old = read_activities(self.stored.folder)
        except (OSError, ValueError):
            self._differs(name, "it is gone or cannot be read.")
        else:
            self._differs(name, *matrix_differences(old, new, ACTIVITY_DECIMALS))

    def _columns(self, stem: str, old: pd.DataFrame, new: pd.DataFrame) -> None:
        name, due = f"{stem}.tsv", list(new)
        if self.is_older:
            known = {*old, *self.stored.columns[stem], *FIRST_COLUMNS.get(stem, ())}
            while due and due[-1] not in known:
                due.pop()
            if added := new.columns[len(due) :].tolist():
                self.verdict.versions.append(f"{name} has gained {some(added)} since then.")
        if lacking := [column for column in due if column not in old]:
            self._differs(name, f"the folder lacks the columns {some(lacking)}.")
        if extra := [column for column in old if column not in new]:
            self._differs(name, f"only the folder has the columns {some(extra)}.")
        if not (lacking or extra) and list(old) != due:
            self._differs(name, "the columns are in another order.")

    def evaluation(self, result: Result) -> None:
        with _scratch() as scratch:
            write_json(result.evaluation, scratch / EVALUATION)
            new = json.loads((scratch / EVALUATION).read_bytes())
        path = self.stored.folder / EVALUATION
        if not path.is_file() or (not new and EVALUATION not in self.stored.manifest.files):
            self._differs(EVALUATION, *["only the rerun has it."] * bool(new))
            return
        try:
            old = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            old = None
        if keys := list(json_differences(old, new, may_grow=self.is_older and bool(old))):
            self._differs(EVALUATION, f"differs in {some(keys)}.")

    def exports(self, recipe: Recipe, result: Result) -> None:
        with _scratch() as scratch:
            for exporter in recipe.export:
                exporter.write(self._as_it_was(result), scratch)
            for name in sorted(files_in(scratch)):
                if not (self.stored.folder / name).is_file():
                    self._differs(name, "only the rerun has it.")
                elif not same_lines(self.stored.folder / name, scratch / name):
                    self._differs(name, "the rerun writes other lines.")

    def _as_it_was(self, result: Result) -> Result:
        """The result without the columns that are newer than the folder, which exports copy."""

        def narrowed(table: pd.DataFrame, stem: str) -> pd.DataFrame:
            known = [*FIRST_COLUMNS[stem], *self.stored.columns[stem]]
            return table.loc[:, table.columns.isin(known)]

        network = replace(result.network, edges=narrowed(result.network.edges, "edges"))
        older = replace(result, network=network)
        for stem in ("edges", "nodes"):  # set as a cached property would be
            vars(older)[stem] = narrowed(getattr(result, stem), stem)
        return older

    def _differs(self, name: str, *differences: str) -> None:
        self.verdict.result.extend(f"{name}: {difference}" for difference in differences)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
