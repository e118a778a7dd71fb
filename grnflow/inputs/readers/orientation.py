"""Whether a table has its genes in rows or in columns."""

import re
from collections.abc import Collection
from itertools import pairwise

from grnflow.inputs.ids import count_known
from grnflow.inputs.tables.cells import ID_HEADING, SAMPLE_HEADING

_GENE = re.compile(
    r"ENS[A-Z]*[GT]\d{6}|AT[1-5CM]G\d{5}|(LOC_)?Os\d\dg\d|FBgn\d|WBGene\d|Y[A-P][LR]\d{3}[WC]"
    r"|Zm\d{5}|Solyc\d|Potri\.|Glyma\.|.+_at$|ILMN_|gene[\W_]?\d"
    r"|[NX][MR]_\d|BSU_?\d|b\d{4}$|G\d+$",
    re.IGNORECASE,
)
_SAMPLE = re.compile(
    r"GSM\d|[SED]R[RXS]\d{5}|TCGA-|GTEX-|(.+[\W_])?[ACGT]{12}|.+rep[\W_]?\d|S\d+$"
    r"|(sample|cell|array|patient|donor|wt|ko|mock|ctrl|control|treated)[\W_]?\d"
    r"|[\d.]+[\W_]?(h|hrs?|hours?|min|days?|[hd]pi)\b",
    re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_COMMON_SYMBOL = re.compile(r"RP[LS]\d+|SLC\d+A\d+|Z(NF|FP)\d+|TMEM\d+|(FOX|HOX)[A-Z]\d+", re.I)
"""Large families, of which any long list of symbols has some."""


def genes_are_rows(
    corner: str, rows: list[str], columns: list[str], wanted: Collection[str]
) -> tuple[bool, str] | None:
    """The answer and its evidence, from the strongest evidence that there is."""
    if lead := count_known(wanted, rows) - count_known(wanted, columns):
        return lead > 0, "where the recipe's genes are"
    if lead := gene_likeness(rows) - gene_likeness(columns):
        return lead > 0, "by the form of the labels"
    if corner and ID_HEADING.fullmatch(corner):
        return True, f"by the heading '{corner}'"
    if lead := are_numbered(columns) - are_numbered(rows):
        return lead > 0, "since the others are only numbered"
    # `sample` also stands beside a row of samples, so among numbers it says little.
    has_numbers = any(all(map(str.isdigit, labels)) for labels in (rows, columns))
    if SAMPLE_HEADING.fullmatch(corner) and not (has_numbers and len(rows) > len(columns)):
        return False, f"by the heading '{corner}'"
    return None


def are_numbered(labels: list[str]) -> bool:
    """Whether the labels count up from 1, or rise from 0 as times do. No gene's id is 0."""
    if not labels or not all(map(_PLAIN_NUMBER.fullmatch, labels)):
        return False
    numbers = list(map(float, labels))
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    return (numbers[0] <= 0 and numbers == sorted(numbers)) or steps == {numbers[0]}


def gene_likeness(labels: list[str]) -> int:
    """1 if most labels have a form that only genes have, and -1 if one that only samples have."""
    some = labels[:: len(labels) // 200 + 1]
    genes, samples = (sum(bool(form.match(name)) for name in some) for form in (_GENE, _SAMPLE))
    has_symbols = sum(bool(_COMMON_SYMBOL.fullmatch(name)) for name in labels) > 2
    return (has_symbols or 2 * genes > len(some)) - (2 * samples > len(some))
