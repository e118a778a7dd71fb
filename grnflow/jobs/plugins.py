"""`grnflow plugins`: what is registered."""

from collections.abc import Iterator

from grnflow import registry
from grnflow.contracts.engine import Engine
from grnflow.contracts.exporter import Exporter
from grnflow.contracts.measure import Measure
from grnflow.contracts.plugin import Plugin
from grnflow.contracts.reader import Reader
from grnflow.contracts.simulator import Simulator
from grnflow.errors import UserError

CONTRACTS: tuple[type[Plugin], ...] = (Engine, Measure, Simulator, Reader, Exporter)


def list_plugins() -> Iterator[str]:
    """A line for each plugin: its name, its package, its job and traits, or why it is broken."""
    for contract in CONTRACTS:
        yield f"{contract.kind}s"
        for name in registry.names(contract):
            try:
                plugin = registry.load(contract, name)
                traits = ", ".join(plugin.traits())
                about = plugin.headline() + (f" ({traits})" if traits else "")
            except UserError as error:
                about = f"BROKEN: {error}"
            yield f"  {name:<10} {', '.join(registry.packages(contract, name)):<8} {about}"
