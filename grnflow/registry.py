"""Engines, measures, simulators, readers and exporters, found through entry points.

Built-ins register in the same groups as outside packages, and each is imported when first used.
"""

from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, TypeVar

from grnflow.errors import UserError, suggest

if TYPE_CHECKING:
    from grnflow.contracts.plugin import Plugin

P = TypeVar("P", bound="Plugin")


@cache
def _entry_points(kind: str) -> dict[str, list[EntryPoint]]:
    found = defaultdict(list)
    for entry in entry_points(group=f"grnflow.{kind}s.v1"):
        found[entry.name].append(entry)
    return dict(sorted(found.items()))


def names(contract: type["Plugin"]) -> list[str]:
    """The names registered under a contract, such as `Engine`."""
    return list(_entry_points(contract.kind))


def packages(contract: type["Plugin"], name: str) -> list[str]:
    """The installed packages that register this name."""
    return [entry.dist.name for entry in _entry_points(contract.kind).get(name, []) if entry.dist]


def load(contract: type[P], name: str) -> type[P]:
    """Import one plugin, and check that it keeps the contract."""
    kind = contract.kind
    if name not in names(contract):
        raise UserError(f"unknown {kind} '{name}'. {suggest(name, names(contract))}")
    entry, *rivals = _entry_points(kind)[name]
    owners = " and ".join(packages(contract, name))
    if rivals:
        raise UserError(f"the packages {owners} both register the {kind} '{name}'. Uninstall one.")
    try:
        plugin = entry.load()
    except Exception as error:
        raise UserError(f"the {kind} '{name}' of {owners} failed to load: {error!r}") from error
    if not (isinstance(plugin, type) and issubclass(plugin, contract)):
        problem = f"is not a subclass of {contract.__name__}"
    elif plugin.__abstractmethods__:
        problem = f"lacks the method {', '.join(sorted(plugin.__abstractmethods__))}"
    elif getattr(plugin, "name", None) != name:
        problem = f"must declare name = '{name}'"
    elif traits := sorted(trait for trait in contract.__class_vars__ if not hasattr(plugin, trait)):
        problem = f"must declare {', '.join(traits)}"
    else:
        return plugin
    raise UserError(f"the {kind} '{name}' of {owners} {problem}.")


def working(contract: type[P]) -> dict[str, type[P]]:
    """Every plugin of a contract that loads. A broken one stops only the runs that name it."""
    loaded = {}
    for name in names(contract):
        try:
            loaded[name] = load(contract, name)
        except UserError:
            continue
    return loaded
