"""From a file or a mapping to a validated recipe, with every fault placed by file and line."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from grnflow.core.text import decode
from grnflow.errors import UserError
from grnflow.recipe.compute import Compute
from grnflow.recipe.document import Document
from grnflow.recipe.faults import Key, dotted, explain
from grnflow.recipe.settings import Settings
from grnflow.recipe.yaml import Parsed, parse

D = TypeVar("D", bound=Document)
S = TypeVar("S", bound=Settings)

MAX_BYTES = 10_000_000
_BARE_KEYS = {"engine": "name", "measure": "name", "format": "name", "simulate": "model"}
"""The key that a bare word stands for, in these sections. In the others it is a path."""


def load(
    model: type[D],
    path: str | PathLike[str],
    overrides: Sequence[str] = (),
    need_files: bool = True,
) -> D:
    """Read a recipe or a benchmark file.

    Each override is `dotted.key=YAML`, and acts as if the file said so.
    """
    return validate(model, read(path, overrides), Path(path).parent, need_files)


def read(path: str | PathLike[str], overrides: Sequence[str] = ()) -> Parsed:
    """A file's keys and values, with their places, before validation."""
    path = Path(path)
    if not path.is_file():
        raise UserError(f"{path}: there is no such file. `grnflow init` writes a first recipe.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: at over {MAX_BYTES:,} bytes, this is too large for a recipe.")
    parsed = parse(decode(path.read_bytes(), str(path)), str(path))
    if not isinstance(parsed.data, dict):
        found = "is empty" if parsed.data is None else "does not hold keys and values"
        raise UserError(f"{path}: the file {found}. `grnflow init` writes a first recipe.")
    parsed.data["name"] = parsed.data.get("name") or path.stem
    for override in overrides:
        apply_override(parsed, override)
    return parsed


def with_options(document: D, output: str | PathLike[str] | None, workers: int | None) -> D:
    """A document under the command line's `-o` and `--workers`."""
    changes: dict[str, Any] = {"output": Path(output).absolute()} if output else {}
    if workers is not None:
        changes["compute"] = validate(Compute, dict(document.compute) | {"workers": workers})
    return document.model_copy(update=changes)


def validate(
    model: type[S],
    source: Parsed | Mapping[str, Any],
    folder: Path = Path(),
    need_files: bool = True,
) -> S:
    """Check data against a model, resolving its paths from a folder."""
    data = source.data if isinstance(source, Parsed) else source
    context = {"folder": folder, "need_files": need_files, "from_file": isinstance(source, Parsed)}
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        faults = explain(error)
    if isinstance(source, Parsed):
        faults.sort(key=lambda fault: list(map(int, re.findall(r":(\d+)", source.place(fault[0])))))
    lines = []
    for key, message in faults:
        place = f"{source.place(key)} " if isinstance(source, Parsed) else ""
        lines.append(f"{place}{dotted(key)}: {message}" if key else place + message)
    raise UserError("\n".join(lines))


def apply_override(parsed: Parsed, override: str) -> None:
    """Set `dotted.key=YAML` in parsed data. A number in the key picks an item of a list."""
    name, equals, value = override.partition("=")
    if not (name and equals):
        raise UserError(f"--set {override}: write KEY=VALUE, such as engine.layers=2.")
    section = parsed.data
    key: Key = ()
    for part in name.strip().split("."):
        if key:
            inner = section[key[-1]]
            if part == "0" and not isinstance(inner, list):  # one item stands for a list
                inner = [inner]
            elif isinstance(inner, str):
                inner = {_BARE_KEYS.get(str(key[-1]), "path"): inner}
            section[key[-1]] = section = inner or {}
        if isinstance(section, dict):
            section.setdefault(part, None)
            key = (*key, part)
        elif part.isdecimal() and int(part) < len(section):
            key = (*key, int(part))
        else:
            raise UserError(f"--set {override}: {dotted(key)} is a list, with no item {part}.")
        parsed.places.setdefault(key, "--set")
    section[key[-1]] = parse(value, f"--set {name}").data
    parsed.places = {k: place for k, place in parsed.places.items() if k[: len(key)] != key}
    parsed.places[key] = "--set"
