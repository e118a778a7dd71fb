"""Which genes and samples can be used. No value is transformed here."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grnflow.core.audit import Audit
from grnflow.core.conditions import is_comparison, meets
from grnflow.core.dataset import Dataset
from grnflow.core.sheet import sheet_levels
from grnflow.core.view import View, detected, present, squared
from grnflow.errors import UserError, counted, some
from grnflow.prepare.copies import find_copies
from grnflow.prepare.kind import stray_test
from grnflow.recipe.model import Recipe
from grnflow.recipe.prepare import Prepare
from grnflow.stats.arrays import Floats, Mask, blocks

FEWEST_SAMPLES = 4
_FIRST_SAMPLES = 20


def tidy(dataset: Dataset, recipe: Recipe, audit: Audit) -> Dataset:
    """The data set without the genes and samples that preparation drops."""
    view = select(dataset, recipe.prepare, audit)
    sheet = dataset.sample_sheet
    return replace(
        dataset,
        values=view.values[view.rows][:, view.columns],
        genes=dataset.genes[view.rows],
        samples=dataset.samples[view.columns],
        sample_sheet=None if sheet is None else sheet.iloc[view.columns],
    )


def select(dataset: Dataset, settings: Prepare, audit: Audit) -> View:
    """The genes and samples to keep. Each one that is dropped is audited, with the reason."""
    sieve = _Sieve(dataset, settings, audit, View.whole(dataset.values))
    sieve.choose_samples()
    sieve.drop_genes(dataset.genes == "", "without an id")
    sieve.drop_empty_samples()
    require_samples(sieve.view.shape[1], len(dataset.samples))
    sieve.blank_strays()
    if settings.repeated_ids == "mean":  # first, so that one row fills the gaps of another
        sieve.resolve_repeats()
    sieve.drop_missing()
    sieve.resolve_repeats()
    sieve.drop_copies()
    require_samples(sieve.view.shape[1], len(dataset.samples))
    sieve.drop_flat_genes()
    if sieve.view.shape[0] < 2:
        reasons = [event["message"] for event in audit.events if event["event"] == "genes_dropped"]
        left = f"{counted(sieve.view.shape[0], 'gene')} can be used, and a network needs two."
        raise UserError(" ".join([left, *reasons]))
    return sieve.view


def require_samples(left: int, given: int) -> None:
    if left < FEWEST_SAMPLES:
        after = f" left of {given:,} after preparation" if left < given else ""
        raise UserError(
            f"The matrix has {counted(left, 'sample')}{after}. Inference needs at least "
            f"{FEWEST_SAMPLES}, and finds little with fewer than 20."
        )


@dataclass
class _Sieve:
    dataset: Dataset
    settings: Prepare
    audit: Audit
    view: View

    def drop_genes(self, unwanted: Mask, reason: str) -> None:
        if unwanted.any():
            genes = self.dataset.genes[self.view.rows[unwanted]].tolist()
            named = f": {some(genes)}" if any(genes) else ""
            message = f"Dropped {counted(len(genes), 'gene')} {reason}{named}."
            self.audit.note("genes_dropped", message, reason=reason, genes=genes)
            self.view = self.view.genes(~unwanted)

    def drop_samples(self, unwanted: Mask, reason: str) -> None:
        if unwanted.any():
            samples = self.dataset.samples[self.view.columns[unwanted]].tolist()
            message = f"Dropped {counted(len(samples), 'sample')} {reason}: {some(samples)}."
            self.audit.note("samples_dropped", message, reason=reason, samples=samples)
            self.view = self.view.samples(~unwanted)

    def choose_samples(self) -> None:
        for name, wanted in (self.settings.samples or {}).items():
            column = sheet_levels(self.dataset.sample_sheet, name, "prepare.samples")
            levels = set(column)
            tests = [one for one in wanted if one not in levels and is_comparison(one)]
            chosen = np.isin(column, wanted)
            if tests:
                chosen |= meets(pd.Series(column), tests, f"prepare.samples.{name}")
            if (absent := sorted({*wanted} - levels - {*tests})) or not chosen.any():
                raise UserError(
                    f"prepare.samples: no sample has {name} '{(absent or wanted)[0]}'. "
                    f"The values are {some(dict.fromkeys(column), 20)}."
                )
            unwanted = ~chosen[self.view.columns]
            self.drop_samples(unwanted, f"whose {name} is not {' or '.join(wanted)}")

    def drop_empty_samples(self) -> None:
        """Among a few sparse genes, a sample is often empty by chance, and is then evidence."""
        samples = self.view.shape[1]
        empty = self.view.sample_sums(detected) == 0
        if empty.any():
            zeros = 1 - self.view.gene_sums(detected) / samples
            if 10 * samples * np.prod(zeros) < empty.sum():
                self.drop_samples(empty, "with no reads or values")

    def blank_strays(self) -> None:
        """A -1 among counts, or a 999 among logarithms, is a slip or a code for a missing value."""
        if self.settings.scale == "as-is" or not (found := stray_test(self.view)):
            return
        is_stray, reason = found
        strays = self.view.gene_sums(is_stray)
        first = self.view.genes(np.flatnonzero(strays)[:5])
        genes, samples = self.dataset.genes[first.rows], self.dataset.samples[first.columns]
        values = first.dense()
        cells = [
            f"{values[row, at]:g} (gene {genes[row]}, sample {samples[at]})"
            for row, at in np.argwhere(is_stray(values))[:5]
        ]
        message = (
            f"The matrix has {counted(int(strays.sum()), 'stray value')} {reason}, taken for "
            f"missing: {', '.join(cells)}."
        )
        if self.settings.missing == "refuse":
            raise UserError(f"{message} Correct the matrix, since prepare.missing is refuse.")
        owners = self.dataset.genes[self.view.rows[strays > 0]].tolist()
        self.audit.warn("stray_values", message, genes=owners)
        self.view = self.view.blanked(is_stray)

    def drop_missing(self) -> None:
        if not self.view.any(np.isnan):
            return
        gaps = self.view.gene_sums(np.isnan)
        cells, genes = int(gaps.sum()), self.dataset.genes[self.view.rows[gaps > 0]].tolist()
        found = f"{counted(cells, 'missing value')}, in {some(genes)}"
        if self.settings.missing == "refuse":
            raise UserError(f"The matrix has {found}, and prepare.missing is refuse.")
        limit = self.settings.max_missing
        message = (
            f"The matrix has {found}. Each is filled with its gene's median; a gene missing in "
            f"over {limit:.0%} of the samples is dropped."
        )
        self.audit.warn("missing_values", message, cells=cells, genes=genes)
        lacking = self.view.sample_sums(np.isnan)
        self.drop_samples(lacking > np.median(lacking) + self.view.shape[0] / 2, "mostly missing")
        shares = self.view.gene_sums(np.isnan) / self.view.shape[1]
        self.drop_genes(shares > limit, f"missing in over {limit:.0%} of the samples")

    def resolve_repeats(self) -> None:
        ids = self.dataset.genes[self.view.rows]
        if len(set(ids)) == len(ids):
            return
        repeated = [gene for gene, uses in Counter(ids).items() if uses > 1]
        found = f"{counted(len(repeated), 'id')} with more than one row or probe: {some(repeated)}"
        if (rule := self.settings.repeated_ids) == "refuse":
            raise UserError(f"The matrix has {found}; and prepare.repeated_ids is refuse.")
        kept = "row with the highest mean" if rule == "brightest" else f"{rule} of the rows"
        self.audit.note("repeated_ids", f"Kept the {kept} for {found}.", genes=repeated)
        counts = np.maximum(1, self.view.shape[1] - self.view.gene_sums(np.isnan))
        means = self.view.gene_sums(present) / counts
        squares = self.view.gene_sums(squared)
        seen = self.view.gene_sums(detected)
        is_usable = ~self._are_flat(seen) & (seen >= self.settings.min_detected)
        best = {ids[at]: at for at in np.lexsort((squares, means.astype(np.float32), is_usable))}
        if rule != "brightest":
            self.view = self.view.pooled(np.array([best[gene] for gene in ids]), rule == "mean")
        self.view = self.view.genes(np.sort(list(best.values())))

    def drop_copies(self) -> None:
        names = self.dataset.samples[self.view.columns]
        if self.settings.copied_samples == "once" and (copies := find_copies(self.view, names)):
            pairs = some(f"{names[copy]} = {names[first]}" for copy, first in copies.items())
            self.audit.warn(
                "samples_dropped",
                f"Counted {counted(len(copies), 'copied sample')} once: {pairs}.",
                reason="copied",
                samples=names[list(copies)].tolist(),
                originals=names[list(copies.values())].tolist(),
            )
            self.view = self.view.samples(np.delete(np.arange(len(names)), list(copies)))

    def drop_flat_genes(self) -> None:
        seen = self.view.gene_sums(detected)
        flat = self._are_flat(seen)
        self.drop_genes(flat, "with the same value in every sample")
        least = self.settings.min_detected
        self.drop_genes(seen[~flat] < least, f"detected in fewer than {least} samples")

    def _are_flat(self, seen: Floats) -> Mask:
        """`seen` is the number of samples in which each gene is detected."""
        flat = seen == 0
        full = np.flatnonzero(seen + self.view.gene_sums(np.isnan) == self.view.shape[1])
        first = self.view.genes(full).samples(slice(_FIRST_SAMPLES))  # which settle nearly all
        full = full[~_vary(first.dense())]
        for block in blocks(len(full), 4_000_000 // self.view.shape[1]):
            flat[full[block]] |= ~_vary(self.view.genes(full[block]).dense())
        return np.asarray(flat)


def _vary(values: Floats) -> Mask:
    return np.asarray(np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1))
