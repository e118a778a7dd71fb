"""Gene regulatory networks from a recipe. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grnflow.errors import GrnflowError, UserError

if TYPE_CHECKING:
    from grnflow.api import infer, run
    from grnflow.measures.values import cid, pcid
    from grnflow.result import Result

__all__ = ["GrnflowError", "Result", "UserError", "cid", "infer", "pcid", "run"]

_HOMES = {
    "infer": "api",
    "run": "api",
    "Result": "result",
    "cid": "measures.values",
    "pcid": "measures.values",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'grnflow' has no attribute '{name}'")
    return getattr(import_module(f"grnflow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
