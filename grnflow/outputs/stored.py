"""A result folder, opened again."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from grnflow.core.audit import Event
from grnflow.core.network import Network
from grnflow.errors import UserError
from grnflow.outputs.folder import written_files
from grnflow.outputs.records import LOCK, read_audit
from grnflow.outputs.tables import read_tables
from grnflow.recipe.load import load
from grnflow.recipe.model import Recipe


@dataclass(frozen=True)
class StoredResult:
    """What a run wrote. Opening it needs none of the run's input files."""

    recipe: Recipe
    tables: dict[str, pd.DataFrame]
    """By stem: `edges`, `nodes`, `regulators`, `ranking`, `genes`, and the engine's own."""
    audit: list[Event]

    @cached_property
    def network(self) -> Network:
        return Network.from_tables(self.tables)


def open_result(folder: Path) -> StoredResult:
    if folder / LOCK not in (written_files(folder) or ()):
        raise UserError(f"{folder} is not a folder that `grnflow run` wrote.")
    recipe = load(Recipe, folder / LOCK, need_files=False)
    try:
        return StoredResult(recipe, read_tables(folder), read_audit(folder))
    except (OSError, ValueError, KeyError) as error:
        raise UserError(f"{folder} is incomplete or damaged: {error}") from error
