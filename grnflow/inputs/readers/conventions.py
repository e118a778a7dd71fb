"""What particular tools and archives add to a plain table."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.errors import UserError, some
from grnflow.inputs.readers.headings import is_measure, statistics
from grnflow.inputs.readers.layout import Layout
from grnflow.inputs.tables.grid import Grid, split
from grnflow.stats.arrays import Floats

SUMMARY_ROW = re.compile(
    r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(?i:(grand |column )?(totals?|sum|mean|average):?)"
    r"|EWEIGHT|EORDER|(?i:time|batch|dose|replicate|group|condition)"
)
"""The tallies and facts about samples that HTSeq, STAR and spreadsheets put among the genes."""

_FILE_ENDING = r"(\.(bam|sam|cram|tab|tsv|csv|txt|sf|gz|results|fpkm_tracking))+$"
_ENDINGS = re.compile(
    r"([._-]?(Aligned|sortedByCoord|ReadsPerGene|sorted|out|genes|isoforms|htseq|counts?|results"
    rf"|(gene_)?abund(ances?)?))*{_FILE_ENDING}"
)
_SAMPLE_LINE = re.compile(r"!Sample_(title|source_name|characteristics)(_ch\d)?")
_STRANDED_SHARE = 0.8


def refuse_empty_series(grid: Grid) -> None:
    if len(grid.rows) == 1 and any(line.startswith("!series_matrix") for line in grid.comments):
        raise UserError(
            f"{grid.name} describes its samples but holds no values, as is usual for RNA-seq. "
            "Download the counts from the supplementary files on the series' GEO page."
        )


def refuse_test_results(grid: Grid, layout: Layout) -> None:
    results = statistics(layout.headings)
    if len(results) >= 2 and len(layout.values) < 4:
        raise UserError(
            f"{grid.name} holds differential expression results ({some(results, 6)}), not "
            "expression by sample. Give the matrix that was tested; this table can go under "
            "prepare.genes."
        )


def as_declared(grid: Grid, layout: Layout) -> Layout:
    """Hold a GCT file to the shape on its second line, and a GEO series to its closing line."""
    marks = {line.split()[0].strip('",;') for line in grid.comments}
    if "!series_matrix_table_begin" in marks and "!series_matrix_table_end" not in marks:
        raise UserError(f"{grid.name} is truncated: its table has no end. Download it again.")
    shape = [int(cell) for cell in grid.cells(0) if cell.isdecimal()]
    if not marks & {"#1.2", "#1.3"} or len(shape) not in (2, 4):
        return layout
    first_row, first_column = (2, 2) if len(shape) == 2 else (2 + shape[3], 1 + shape[2])
    rows, values = range(first_row, len(grid.rows)), range(first_column, len(layout.headings))
    if [len(rows), len(values)] != shape[:2]:
        raise UserError(
            f"{grid.name} declares {shape[0]:,} rows and {shape[1]:,} samples, but holds "
            f"{len(rows):,} and {len(values):,}. It may be truncated: download it again."
        )
    notes = list(range(1, first_column))
    return replace(
        layout, rows=list(rows), ids=0, values=list(values), notes=notes, labels=[0, *notes]
    )


def read_counts_column(layout: Layout, ids: list[str], values: Floats) -> int | None:
    """In a table of one sample, the value column that counts reads: salmon's, STAR's and so on."""
    headings = [layout.headings[at] for at in layout.values]
    if len(headings) < 8 and (named := list(filter(is_measure, headings))):
        return headings.index(named[0])
    if len(headings) == 3 and not any(headings) and "N_unmapped" in ids[:4]:
        _, forward, reverse = np.nansum(values[4:], axis=0)
        if max(forward, reverse) > _STRANDED_SHARE * (forward + reverse):
            return 1 if forward > reverse else 2
        return 0
    return 0 if len(headings) == 1 and not headings[0] else None


def sample_name(path: str) -> str:
    """`S01` for `aligned/S01.sorted.bam`, `S01_ReadsPerGene.out.tab` or `S01/quant.sf`."""
    *folders, name = re.split(r"[/\\]", path)
    stem = _ENDINGS.sub("", name)
    return folders[-1] if folders and stem in ("", "quant", "accepted_hits") else stem


def without_paths(samples: list[str]) -> list[str]:
    """featureCounts and RSEM name each sample by its file."""
    if not all(re.search(_FILE_ENDING, name) for name in samples):
        return samples
    names = [sample_name(name) for name in samples]
    return names if len(set(names)) == len(names) else samples


def series_sheet(grid: Grid, samples: int) -> pd.DataFrame | None:
    """A GEO series' titles, sources and characteristics (`treatment: cold`), as a sample sheet.

    The columns of a second channel end in `_ch2`.
    """
    sheet: dict[str, list[str]] = defaultdict(lambda: [""] * samples)
    for line in grid.comments:
        kind, *cells = split(line, grid.separator)[: samples + 1]
        if not (match := _SAMPLE_LINE.fullmatch(kind)):
            continue
        channel = "" if match[2] in (None, "_ch1") else match[2]
        for at, cell in enumerate(cells):
            key, value = match[1].removesuffix("_name"), cell
            if key == "characteristics":
                key, _, value = (part.strip() for part in cell.partition(":"))
            if value:
                column = sheet[key + channel]
                column[at] = "; ".join(filter(None, (column[at], value)))
    return pd.DataFrame(dict(sheet), dtype=object) if sheet else None
