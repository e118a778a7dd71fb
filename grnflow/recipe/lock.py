"""The lock: a recipe with every default, checksum and version, and no absolute path."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from grnflow import registry
from grnflow.contracts.plugin import Plugin
from grnflow.core.audit import Audit
from grnflow.errors import UserError
from grnflow.recipe import yaml
from grnflow.recipe.document import Document
from grnflow.recipe.faults import dotted
from grnflow.recipe.files import File
from grnflow.recipe.settings import Settings

_LIBRARIES = ("grnflow", "numpy", "scipy", "pandas", "numba")
_HEADER = "# Written by grnflow. `grnflow verify` on this folder reruns it and compares.\n"
_ORDER = (
    "version",
    "name",
    "seed",
    "inputs",
    "roles",
    "design",
    "prepare",
    "prior",
    "engine",
    "significance",
)


def check_files(document: Document, audit: Audit) -> None:
    """Fetch and hash every input, and refuse those that differ from a stated checksum."""
    faults = []
    for key, file in document.find(File):
        audit.record("file", key=dotted(key), file=file.label, sha256=file.checksum)
        if file.sha256 not in (None, file.checksum):
            faults.append(
                f"{dotted(key)}: {file.label} is not the file that the recipe was written for: its "
                f"sha256 is {file.checksum}, not {file.sha256}. Restore it, or remove the sha256."
            )
    if faults:
        raise UserError("\n".join(faults))


def versions(document: Document) -> dict[str, str]:
    """The versions of Python, the numeric libraries and the packages of the plugins in use."""
    packages = list(_LIBRARIES)
    for _, plugin in document.find(Plugin):
        packages += registry.packages(type(plugin), plugin.name)
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def pinned(settings: Settings, folder: Path) -> dict[str, Any]:
    """Every setting and checksum, with paths that start from a result's folder."""
    data = settings.model_dump(mode="json", context={"folder": folder.resolve()})
    for key, file in settings.find(File):
        section: Any = data
        for part in key:
            section = section[part]
        section.update(file.pinned())
    data.pop("output", None)
    return data


def locked(document: Document, folder: Path) -> dict[str, Any]:
    """The lock's content, for the folder that it is to lie in."""
    data = pinned(document, folder) | {"versions": versions(document)}
    return {key: data[key] for key in (*_ORDER, *data) if key in data}


def lock_text(document: Document, folder: Path) -> str:
    return _HEADER + yaml.dump(locked(document, folder))
