"""Promoters from a FASTA file, and the genes whose promoter holds a motif."""

import io
import re
from collections import defaultdict
from functools import cache
from itertools import chain, zip_longest

from grnflow.core.audit import Audit
from grnflow.errors import UserError, counted, import_extra, some
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.quoting import examples
from grnflow.inputs.tables.text import read_text
from grnflow.recipe.files import File
from grnflow.recipe.genes import PromoterMotif

_WORD_GAP = re.compile(r"[\s|:;,=()]+")
_NOT_DNA = re.compile(r"[EFIJLOPQZ]")
_BASES = str.maketrans("URYSWKMBDHVX", "T" + 11 * "N")


def read_promoters(key: str, file: File, matcher: IdMatcher) -> dict[str, list[str]]:
    """The promoters of the matrix's genes, in capitals, with N for any base that is unknown."""
    fasta = import_extra("Bio.SeqIO.FastaIO", "promoters")
    text = re.sub(r"^[ \t]+>", ">", read_text(file)[0], flags=re.M)
    records = list(fasta.SimpleFastaParser(io.StringIO(text[max(0, text.find(">")) :])))
    if not records:
        raise UserError(f"{key}: {file.label} is not a FASTA file: no line begins with '>'.")
    promoters = defaultdict(list)
    titles = [title for title, _ in records]
    for (title, sequence), genes in zip(records, _genes(titles, matcher), strict=True):
        for gene in genes:
            promoters[gene].append(_bases(sequence, f"{key}: {title!r:.40} in {file.label}"))
    if not promoters:
        raise UserError(
            f"{key}: no promoter in {file.label} is named by a gene of the matrix. It has "
            f"{examples(_WORD_GAP.split(title)[0] for title in titles)}; the matrix has "
            f"{some(matcher.genes, 3)}."
        )
    return dict(promoters)


def _genes(titles: list[str], matcher: IdMatcher) -> list[list[str]]:
    """Each header's genes, by the word that names most genes throughout the file, or its first.

    The other words may name other genes, as in `TP53 regulating kinase` or `overlaps YAL002W`.
    """
    find = cache(matcher.find)
    headers = ([title, *_WORD_GAP.split(title)] for title in titles)
    columns = [list(map(find, words)) for words in zip_longest(*headers, fillvalue="")]
    best = max(columns, key=lambda found: len(set(chain(*found))))
    return [genes or by_first for genes, by_first in zip(best, columns[1], strict=True)]


def _bases(sequence: str, place: str) -> str:
    if sequence.lower() == "sequenceunavailable":  # as BioMart writes it
        return ""
    letters = re.sub("[^A-Z]", "", sequence.upper())
    if stray := _NOT_DNA.search(letters):
        raise UserError(f"{place} is not DNA: it has the letter {stray[0]}.")
    return letters.translate(_BASES)


def genes_with_motif(
    key: str, search: PromoterMotif, matcher: IdMatcher, audit: Audit
) -> list[str]:
    """The matrix's genes with the motif on either strand of any of their promoters."""
    promoters = read_promoters(key, search.promoters, matcher)
    name, pattern = search.promoters.label, _either_strand(search.motif)
    genes = [gene for gene, own in promoters.items() if any(map(pattern.search, own))]
    searched = f"{counted(len(promoters), 'gene')} with a promoter in {name}"
    if not genes:
        raise UserError(f"{key}: none of the {searched} has the motif {search.motif}.")
    message = f"{key}: {len(genes):,} of the {searched} have {search.motif} on either strand."
    audit.note("input", message)
    return genes


def _either_strand(motif: str) -> re.Pattern[str]:
    """An unknown base in a promoter matches no letter of the motif."""
    from Bio.Data.IUPACData import ambiguous_dna_values as bases
    from Bio.Seq import reverse_complement

    forward = motif.upper().replace("U", "T")
    strands = (forward, reverse_complement(forward))
    return re.compile("|".join("".join(f"[{bases[base]}]" for base in one) for one in strands))
