"""The labels in a table's cells, and the headings over them."""

import re
import unicodedata

from grnflow.core.cells import unguard

ID_HEADING = re.compile(
    r"#?\W*(ensembl|entrez|ncbi|hgnc|hugo|mgi|official|tracking|row(?=[\W_]*name))?[\W_]*"
    r"(gene|probe([\W_]?set)?|locus|feature|transcript|orf|agi|tair|tf|regulator|target)?s?"
    r"[\W_]*(stable\W)?(id|identifier|name|symbol|accession|list|tag)?s?([\W_]ref)?\W*",
    re.IGNORECASE,
)
"""A heading over gene ids, in full. An empty one counts."""
SAMPLE_HEADING = re.compile(
    r"(sample|cell|barcode|array|run|library|patient)s?[\W_]*(id|name|barcode)?", re.IGNORECASE
)
SYMBOL_HEADING = re.compile(
    r"((external|official|hgnc|hugo|mgi)[\W_])?((gene|feature)[\W_]?)?(short_)?(symbol|name)s?",
    re.IGNORECASE,
)

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_BLANKS = " \t\n\xa0\u2009\u200b\u202f\u3000\ufeff"


def is_heading(cell: str) -> bool:
    """Whether a cell is a heading over the names of genes or samples."""
    return bool(ID_HEADING.fullmatch(cell) or SAMPLE_HEADING.fullmatch(cell))


def words(heading: str) -> list[str]:
    """`log 2 fold change` for `log2FoldChange`, and `adj p val` for `adj.P.Val`."""
    return [word.lower() for word in _WORD.findall(heading)]


def label(cell: str) -> str:
    """An id or a name, without the blanks around it or the apostrophe that guards it."""
    if cell.isascii() and cell[:1].isalnum() and cell[-1].isalnum():  # most cells, so be quick
        return cell
    return unguard(unicodedata.normalize("NFC", cell.strip(_BLANKS)))
