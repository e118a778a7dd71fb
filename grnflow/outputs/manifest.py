"""`manifest.json`: what made a result folder, and which of its files are still as written."""

import json
from pathlib import Path

from pydantic import BaseModel

from grnflow.errors import UserError
from grnflow.recipe.files import sha256_of

MANIFEST = "manifest.json"
FORMAT_VERSION = 1


class Maker(BaseModel, frozen=True):
    """A command and its recipe. Digests tell recipes apart without giving away their paths."""

    command: str
    file: str
    """The recipe's file name, for messages."""
    place: str
    """A digest of the way from the folder to the recipe, which outlasts edits to it."""
    settings: str
    """A digest of the settings and inputs, which outlasts a change of name."""

    def is_same_recipe(self, other: "Maker") -> bool:
        is_known = self.place == other.place or self.settings == other.settings
        return self.command == other.command and is_known


class Manifest(BaseModel, frozen=True):
    """Release 0.1.0 wrote only the format and the files."""

    grnflow_result: int = FORMAT_VERSION
    files: list[str]
    made_by: Maker | None = None
    sha256: dict[str, str] = {}

    def changed(self, folder: Path) -> list[str]:
        """The files that are known to have been edited, replaced or removed."""
        present = files_in(folder)
        return [
            name
            for name in self.files
            if name not in present
            or (folder / name).is_symlink()
            or (self.sha256 and self.sha256.get(name) != sha256_of(folder / name))
        ]


def read_manifest(folder: Path) -> Manifest | None:
    """None if the folder is not a result."""
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["grnflow_result"] <= FORMAT_VERSION:
            return Manifest.model_validate(content)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    raise UserError(f"{folder} was written by a later grnflow. Upgrade to open or replace it.")


def write_manifest(folder: Path, maker: Maker) -> None:
    checksums = {name: sha256_of(folder / name) for name in sorted(files_in(folder))}
    manifest = Manifest(files=list(checksums), made_by=maker, sha256=checksums)
    (folder / MANIFEST).write_text(json.dumps(manifest.model_dump(), indent=1), encoding="utf-8")


def files_in(folder: Path) -> set[str]:
    """The files at any depth, named as a manifest names them."""
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
