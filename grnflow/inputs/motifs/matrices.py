"""Motif matrices in JASPAR, MEME or TRANSFAC format, read by Biopython."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grnflow.errors import UserError, import_extra
from grnflow.inputs.tables.text import read_text
from grnflow.recipe.files import File
from grnflow.stats.arrays import Floats

BASES = "ACGT"
STRAY_SHARE = 0.01
"""The share of each position that is given to all bases alike, so that none is impossible."""

_MEME_HEADER = "MEME version 4\nALPHABET= ACGT\nBackground letter frequencies\nA 1 C 1 G 1 T 1\n\n"
_MEME_MATRIX = re.compile(r"^letter-probability matrix(.*)\n((?:[.\d].*\n)*)", re.M)


class Motif(NamedTuple):
    names: list[str]
    """All that the file calls it, such as its accession and its factor's symbol."""
    log_odds: Floats
    """`BASES` x positions, in bits, against equally likely bases."""


def read_motifs(file: File) -> list[Motif]:
    """The motifs of a file, whose format is told by its content."""
    lines = (" ".join(line.split()) for line in read_text(file)[0].splitlines())
    text = "".join(f"{line}\n" for line in lines if line and not line.startswith("#"))
    for opening, name, records in (
        (r"^MOTIF ", "MEME", _meme),
        (r"^P[0O] ", "TRANSFAC", _transfac),
        (r"^>", "JASPAR", _jaspar),
    ):
        if re.search(opening, text, re.M):
            return [_motif(*record, f"{file.label} ({name} format)") for record in records(text)]
    raise UserError(
        f"{file.label} holds no motifs in JASPAR, MEME or TRANSFAC format: no line begins with "
        "'>', 'MOTIF' or 'P0'."
    )


Record = tuple[list[str], str, str]
"""One motif's names, its text, and Biopython's name for the format."""


def _jaspar(text: str) -> Iterator[Record]:
    for record in re.split(r"^>", text, flags=re.M)[1:]:
        title, _, rows = record.partition("\n")
        has_letters = "[" in rows
        yield title.split(), f">motif\n{rows.upper()}", "jaspar" if has_letters else "pfm-four-rows"


def _meme(text: str) -> Iterator[Record]:
    """Biopython needs a header that the format does not, and rounds to counts of `nsites`."""
    for record in re.split(r"^MOTIF ", text, flags=re.M)[1:]:
        facts, rows = match.groups() if (match := _MEME_MATRIX.search(record)) else ("", "")
        if (width := re.search(r"\bw ?= ?(\d+)", facts)) and int(width[1]) != rows.count("\n"):
            rows = ""  # cut short, and so refused
        matrix = f"MOTIF motif\nletter-probability matrix: nsites= 1000000\n{rows}"
        names = re.split(r" \w+ ?=", record.partition("\n")[0])[0].split()
        yield names, _MEME_HEADER + matrix, "minimal"


def _transfac(text: str) -> Iterator[Record]:
    """Biopython needs positions from 01. A second matrix before `//` makes it refuse the record."""
    for record in re.split(r"^//.*", text, flags=re.M):
        if rows := re.findall(r"^(?:P[0O]|\d+) (.*)", record, re.M):
            names = re.findall(r"^(?:AC|ID|NA) (\S+)", record, re.M)
            matrix = "".join(f"{at:02}  {cells}\n" for at, cells in enumerate(rows[1:], 1))
            text = f"P0  {rows[0].upper()}\n{matrix}//\n"
            yield names or re.findall(r"^DE (\S+)", record, re.M), text, "transfac"


def _motif(names: list[str], text: str, form: str, place: str) -> Motif:
    motifs: Any = import_extra("Bio.motifs", "promoters")
    fault = UserError(
        f"{place}: the motif {' '.join(names)!r:.60} cannot be read. It needs a count or a "
        "probability for each of A, C, G and T at every position. Check that the file is whole, "
        "and convert other formats, such as HOMER's, to MEME."
    )
    try:
        (motif,) = motifs.parse(io.StringIO(text), form)
        counts = np.array([motif.counts[base] for base in BASES], dtype=float)
    except Exception as error:  # Biopython raises every kind, plain ones included
        raise fault from error
    if not (counts.any() and np.isfinite(counts).all() and counts.min() >= 0):
        raise fault
    totals = counts.sum(axis=0)
    shares = np.where(totals > 0, counts / np.maximum(totals, 1e-30), 1 / len(BASES))
    return Motif(names, np.log2((1 - STRAY_SHARE) * len(BASES) * shares + STRAY_SHARE))
