"""The `evaluate` section of a recipe."""

from typing import Literal

from pydantic import PositiveInt

from grnflow.recipe.genes import EdgeFile, Genes
from grnflow.recipe.settings import Settings

Rule = Literal["all", "dream5"]


class Evaluate(Settings):
    """What is known to be true, to score the network against."""

    edges: EdgeFile | None = None
    """Known edges: a table of regulator and target, a matrix of them, or a SIF file."""
    regulators: Genes | None = None
    """Known regulators of the targets."""
    rule: Rule = "all"
    """The pairs to score: `all` sources x targets, or `dream5`: only regulators with a known edge
    x genes in the gold standard, which suits an incomplete one."""
    top: list[PositiveInt] | None = None
    """List lengths, such as `[10, 50]`. Each adds a score: the true items in a top that long."""


class Listing(Settings):
    """How to read another tool's list of edges."""

    rank_by: Literal["highest", "absolute", "lowest", "line"] | None = None
    """Which scores are best. Default: the highest, or the lowest if they are p-values."""
    undirected: bool = False
    """Whether each edge stands for both directions."""
