"""A table of the genes' display names."""

from grnflow.core.audit import Audit
from grnflow.errors import UserError, counted, some
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.tables.cells import SYMBOL_HEADING
from grnflow.inputs.tables.grid import read_grid
from grnflow.inputs.tables.keyed import read_keyed
from grnflow.recipe.files import File


def read_symbols(file: File, matcher: IdMatcher, audit: Audit) -> dict[str, str]:
    """Display names by the matrix's ids. A gene that is listed twice keeps its first."""
    table = read_keyed(read_grid(file), matcher.find)
    others = [at for at in table.body if at != table.key]
    if not others:
        raise UserError(f"{file.label} needs two columns: gene ids and their symbols.")
    column = next((at for at in others if SYMBOL_HEADING.fullmatch(table.headings[at])), others[0])
    names = table.column(table.key)
    symbols: dict[str, str] = {}
    for name, symbol in zip(names, table.column(column), strict=True):
        for gene in matcher.find(name) if symbol not in ("", "NA") else []:
            symbols.setdefault(gene, symbol)
    if symbols:
        audit.note("input", f"{file.label}: symbols for {counted(len(symbols), 'gene')}.")
    else:
        message = (
            f"{file.label} gives no symbols: none of its ids is in the matrix, which has "
            f"{some(matcher.genes, 3)}."
        )
        audit.warn("ids_unmatched", message)
    return symbols
