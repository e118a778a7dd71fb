"""The contract of an exporter."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from grnflow.contracts.plugin import Plugin

if TYPE_CHECKING:
    from grnflow.result import Result


class Exporter(Plugin):
    """A name, parameters as pydantic fields, and `write`."""

    kind: ClassVar[str] = "exporter"

    @abstractmethod
    def write(self, result: Result, folder: Path) -> None:
        """Write the result in this format, as one or more files in the folder."""
