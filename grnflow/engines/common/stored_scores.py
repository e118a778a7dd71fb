"""What a stored ranking, which may be cut short, shows of a pair's score."""

from collections.abc import Sequence

from grnflow.contracts.engine import Tables
from grnflow.core.network import holding

UNLISTED = "ranking.tsv ends above that score, so it cannot say which. Raise ranking_rows to see."


def reaches(pair: Sequence[str], least: float, tables: Tables) -> bool | None:
    """Whether the pair scores at least so much; None if the ranking ends too soon to tell."""
    ranking = tables["ranking"]
    if len(listed := holding(ranking, pair)):
        return bool(listed["score"].max() >= least)
    return False if ranking["score"].min() < least else None


def is_tested(pair: Sequence[str], tables: Tables) -> bool:
    """Whether the roles let either gene regulate the other."""
    return is_allowed(pair[0], pair[1], tables) or is_allowed(pair[1], pair[0], tables)


def is_allowed(source: str, target: str, tables: Tables) -> bool:
    return source in with_role("source", tables) and target in with_role("target", tables)


def with_role(role: str, tables: Tables) -> set[str]:
    genes = tables["genes"]
    return set(genes["gene"][genes["role"].isin([role, "both"])])
