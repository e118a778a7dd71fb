"""What recipes and benchmark files have in common."""

from pathlib import Path
from typing import Annotated, get_args

from pydantic import Field, field_validator

from grnflow.recipe.compute import Compute
from grnflow.recipe.files import RecipePath
from grnflow.recipe.settings import Settings

FORMAT_VERSION = 1


class Document(Settings):
    """What recipes and benchmark files have in common."""

    version: int = FORMAT_VERSION
    """The file's format."""
    name: str = "network"
    """Names the result folder and the report. Default: the file's stem."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Fixes every random draw."""
    compute: Compute = Field(default_factory=Compute)
    output: RecipePath | None = None
    """The result folder. Default: `results/<name>` under the working directory."""

    @property
    def folder(self) -> Path:
        return self.output or Path.cwd() / "results" / self.name

    @classmethod
    def _remedy(cls, unknown: str) -> str:
        for name, field in cls.model_fields.items():
            for kind in (field.annotation, *get_args(field.annotation)):
                if unknown in getattr(kind, "model_fields", ()):
                    return f"Indent it under {name}."
        return super()._remedy(unknown)

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(
                f"this grnflow reads format {FORMAT_VERSION}, not {version}. Upgrade grnflow."
            )
        return version

    @field_validator("name")
    @classmethod
    def _is_a_folder_name(cls, name: str) -> str:
        if not name.strip(". ") or set(name) & set("/\\\0\n") or len(name.encode()) > 200:
            raise ValueError(f"{name!r} cannot name a folder. To choose the place, set output.")
        return name
