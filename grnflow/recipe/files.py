"""A file that a recipe names: where it is, and whether it is the one that was meant."""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import (
    AfterValidator,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    PlainSerializer,
    PrivateAttr,
    SerializationInfo,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from grnflow.errors import UserError, suggest
from grnflow.recipe.settings import Settings
from grnflow.runtime.machine import cache_folder

DATA_VARIABLE = "GRNFLOW_DATA"
_FILE_NAME = re.compile(r"[\w .+()-]+\.(?!(php|f?cgi|aspx?|jsp|pl)$)[A-Za-z]\w{0,4}")


def _resolve(path: Path, info: ValidationInfo) -> Path:
    """Make a path absolute: from the recipe's folder, or from `$GRNFLOW_DATA` if it begins so."""
    if "\0" in str(path):
        raise ValueError("a path cannot hold a NUL character.")
    path = Path(str(path).replace("\\", "/"))
    if path.parts[:1] == (f"${DATA_VARIABLE}",) and DATA_VARIABLE in os.environ:
        return Path(os.environ[DATA_VARIABLE], *path.parts[1:]).resolve()
    folder = (info.context or {}).get("folder", "")
    return Path(os.path.normpath(Path(folder).resolve() / os.path.expanduser(path)))  # noqa: PTH111


def _relative(path: Path, info: SerializationInfo) -> str:
    folder = (info.context or {}).get("folder")
    return path_from(folder, path) if folder else path.as_posix()


def path_from(folder: Path, path: Path) -> str:
    """The way from a folder to a path; on another Windows drive, the whole path."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.as_posix()


RecipePath = Annotated[Path, AfterValidator(_resolve), PlainSerializer(_relative)]
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]


def _name_in(url: str) -> str:
    """The file that an address names: at the end of its path, or in its query, as `?file=x.csv`."""
    parts = urlsplit(url)
    places = [unquote(parts.path), *(value for _, value in parse_qsl(parts.query))]
    names = [re.split(r"[/\\]", place)[-1] for place in places]
    return next(filter(_FILE_NAME.fullmatch, names), parts.path.rpartition("/")[2])


class File(Settings):
    """An input file. A bare path stands for `{path: ...}`."""

    path: RecipePath | None = None
    """The file, from the recipe's folder. A leading `$GRNFLOW_DATA/` stands for that variable."""
    url: str | None = None
    """An https address, in place of `path`. It needs `sha256`, and is downloaded once."""
    sha256: Sha256 | None = None
    """The checksum that the file must have."""
    sheet: str | None = None
    """In a workbook, the sheet to read, by name or number. Default: the one with the table."""

    _by_variable: str | None = PrivateAttr(default=None)

    @classmethod
    def expand(cls, value: Any) -> Any:
        if isinstance(value, str | os.PathLike):
            return {"url" if "://" in str(value) else "path": value}
        return value

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        reference = handler(schema)
        handler.resolve_ref_schema(reference)["type"] = ["string", "object"]
        return reference

    @property
    def label(self) -> str:
        """The file's name without its folder, for messages."""
        return self.path.name if self.path else _name_in(str(self.url))

    @cached_property
    def local(self) -> Path:
        """Where the file lies on this machine. A URL is downloaded to the cache and checked."""
        if self.path:
            return self.path
        import pooch

        pooch.get_logger().setLevel("WARNING")
        folder = cache_folder() / "downloads" / str(self.sha256)
        name = Path(self.label).name.strip(".") or "download"
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", name, folder))
        except (OSError, ValueError) as error:
            raise UserError(f"{self.url} could not be fetched: {error}") from error

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the file as it is now; of a folder, that of its files' checksums."""
        if not self.local.is_dir():
            return sha256_of(self.local)
        files = [file for file in self.local.iterdir() if file.is_file() and file.name[0] != "."]
        return hashlib.sha256("".join(sorted(map(sha256_of, files))).encode()).hexdigest()

    def pinned(self) -> dict[str, str]:
        """What a lock states: the checksum, and a path that starts from the variable as written."""
        return ({"path": self._by_variable} if self._by_variable else {}) | {
            "sha256": self.checksum
        }

    @model_validator(mode="wrap")
    @classmethod
    def _recall_variable(cls, value: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        file = validate(value)
        written = str(value.get("path") if isinstance(value, Mapping) else value)
        if written.startswith(f"${DATA_VARIABLE}"):
            file._by_variable = written
        return file

    @field_validator("path")
    @classmethod
    def _exists(cls, path: Path, info: ValidationInfo) -> Path:
        if not (info.context or {}).get("need_files", True):
            return path
        if os.access(path, os.F_OK) and (path.is_file() or path.is_dir()):
            if not os.access(path, os.R_OK):
                raise ValueError(f"you may not read {path}. Ask its owner for access.")
            return path
        if f"${DATA_VARIABLE}" in path.parts:
            raise ValueError(f"set the environment variable {DATA_VARIABLE} to the data's folder.")
        neighbours = path.parent.glob("*") if os.access(path.parent, os.R_OK) else ()
        remedy = suggest(path.name, (file.name for file in neighbours))
        if not remedy.endswith("?"):
            remedy = "Paths start from the recipe's folder, and a list needs brackets: [a, b]."
        raise ValueError(f"there is no file {path}. {remedy}")

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either path or url.")
        if self.url and not self.url.startswith("https://"):
            raise ValueError(f"{self.url} is not an https address.")
        if self.url and not self.sha256:
            raise ValueError("a url needs its checksum: write {url: ..., sha256: ...}.")
        return self


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def input_paths(settings: Settings) -> list[Path]:
    """The local files and folders that a recipe, or any section, reads."""
    return [file.path for _, file in settings.find(File) if file.path]
