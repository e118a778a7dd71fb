"""A result folder, opened again."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from grnflow.core.audit import Event
from grnflow.core.network import Network
from grnflow.errors import GrnflowError, UserError, some
from grnflow.outputs.manifest import MANIFEST, Manifest, read_manifest
from grnflow.outputs.records import AUDIT, LOCK, read_audit
from grnflow.outputs.tables import COLUMN_TYPES, read_table
from grnflow.recipe.load import load
from grnflow.recipe.model import Recipe

FIRST_COLUMNS = {
    "edges": ("source", "target", "directed", "sign", "score", "p_value", "q_value", "layer"),
    "nodes": ("gene", "symbol", "role", "layer", "in_degree", "out_degree"),
    "regulators": ("gene", "layer", "rank", "score", "selected"),
    "ranking": ("source", "target", "score"),
    "genes": ("gene", "symbol", "role"),
}
"""What every folder of format 1 has. Later releases add tables, and columns at the end."""


@dataclass(frozen=True)
class StoredResult:
    """What a run wrote. Opening it needs none of the run's input files."""

    folder: Path
    manifest: Manifest
    recipe: Recipe
    columns: dict[str, dict[str, str]]
    """For each table, the columns that it was written with, and their types."""
    tables: dict[str, pd.DataFrame]
    """By stem: `edges`, `nodes`, `regulators`, `ranking`, `genes`, and the engine's own."""
    audit: list[Event]

    @cached_property
    def network(self) -> Network:
        return Network.from_tables(self.tables)

    @cached_property
    def changed(self) -> list[str]:
        """The files that are known not to be as the run wrote them."""
        return self.manifest.changed(self.folder)

    def in_use(self) -> AbstractContextManager[None]:
        """Lay a failure on the folder, unless its checksums show that the fault is a bug."""
        if self.manifest.sha256 and not self.changed:
            return nullcontext()
        return _blaming(self.folder, some(self.changed) or "its tables and audit log")


def open_result(folder: Path) -> StoredResult:
    manifest = read_manifest(folder)
    if manifest is None or LOCK not in manifest.files:
        raise UserError(
            f"{folder} is not a folder that `grnflow run` wrote, or its {MANIFEST} is damaged."
        )
    with _blaming(folder, LOCK):
        (folder / LOCK).stat()
        recipe = load(Recipe, folder / LOCK, need_files=False)
    with _blaming(folder, COLUMN_TYPES):
        content = json.loads((folder / COLUMN_TYPES).read_bytes())
        columns = TypeAdapter(dict[str, dict[str, str]]).validate_python(content)
    tables = {}
    for stem in FIRST_COLUMNS | columns:
        name = f"{Path(stem).name}.tsv"
        with _blaming(folder, name if stem in columns else COLUMN_TYPES):
            tables[stem] = read_table(folder / name, columns[stem])
    with _blaming(folder, AUDIT):
        return StoredResult(folder, manifest, recipe, columns, tables, read_audit(folder))


@contextmanager
def _blaming(folder: Path, files: str) -> Iterator[None]:
    """Damage can take any form, and so raise anything."""
    try:
        yield
    except (GrnflowError, MemoryError):
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise UserError(
            f"{folder} is incomplete or damaged: {files} cannot be used "
            f"({reason.splitlines()[0]}). Restore the folder, or run its recipe again."
        ) from error
