"""The contract of a reader of expression matrices."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from grnflow.contracts.plugin import Plugin

if TYPE_CHECKING:
    from grnflow.core.audit import Audit
    from grnflow.core.dataset import Dataset
    from grnflow.recipe.layout import MatrixLayout


class Reader(Plugin):
    """A name, parameters as pydantic fields, and `read`. The rest is optional."""

    kind: ClassVar[str] = "reader"
    options: ClassVar[tuple[str, ...]] = ()
    """The keys beside `path` that this reader heeds, such as `layer`. Others are refused."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether a file or folder is in this format, so that a recipe need not name it."""
        return False

    @abstractmethod
    def read(self, file: MatrixLayout, wanted: Collection[str], audit: Audit) -> Dataset:
        """The values at `file.local`, genes x samples, with nothing dropped or transformed.

        `wanted` holds the ids that the recipe names, which show which labels are the genes.
        """
