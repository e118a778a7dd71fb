"""From the files that a recipe names to tables: readers, ids, gene lists and edges."""

from grnflow.inputs.edges import read_edges
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.knowledge import read_knowledge
from grnflow.inputs.prior import prior_from_memory
from grnflow.inputs.reading import from_memory, read_dataset

__all__ = [
    "IdMatcher",
    "from_memory",
    "prior_from_memory",
    "read_dataset",
    "read_edges",
    "read_knowledge",
]
