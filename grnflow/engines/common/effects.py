"""What moves when a gene is perturbed, and so lies downstream of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, stdtr, stdtrit

from grnflow.core.expression import Expression
from grnflow.core.perturbations import outlier_reach
from grnflow.stats.arrays import Floats, Indices, Mask, blocks, evenly
from grnflow.stats.sparse import Held, with_rows
from grnflow.stats.transforms import robust_spread

LEAST_DOSE = 2
"""In standard deviations. A perturbed gene whose transcript moves less has lost its function."""
MOVED = 3
"""The standard errors at which a gene counts as moved, and may pass the effect on."""
DISCOUNT = 3
"""An effect that intermediates explain in full keeps one part in 1 + this."""
SHARED_RIDGE = 0.1
"""Lets genes that are always perturbed together share their effect."""
_BLOCK_VALUES = 1_000_000
_FREEDOMS = np.geomspace(1000, 1, 60)


@dataclass(frozen=True)
class Effects:
    """Matrices are the perturbed genes x all genes. Positive means that the first activates."""

    rows: Indices
    """Of the perturbed genes."""
    evidence: Floats
    """The size of the direct effect, in standard errors of a gene that any cause may move."""
    deviates: Floats
    """For tests: the whole effect among the design's units, in standard errors of the noise."""
    direct_shares: Floats
    """Of each effect, what the other perturbed genes do not pass on."""
    freedom: float
    """Of the deviates, by Student's t."""

    @classmethod
    def of(cls, expression: Expression) -> "Effects | None":
        if (perturbations := expression.design.perturbations) is None:
            return None
        rows, marks = expression.rows(perturbations.genes), perturbations.samples
        doses = _doses(perturbations.shifts(expression.matrix[rows]), marks)
        values, alone = unperturbed(expression), np.arange(marks.shape[1])
        total, robust, freedom = _contrasts(values, doses, perturbations.settings, alone)
        tested = robust
        if (units := expression.design.units) is not None:
            lines = map(bytes, np.packbits(marks, axis=0).T)
            units = pd.MultiIndex.from_arrays([units, list(lines)]).factorize()[0]
            _, tested, freedom = _contrasts(values, doses, perturbations.settings, units)
        shares = _direct_shares(robust, rows, np.linalg.norm(doses, axis=1))
        evidence = np.abs(total) / _inflation(robust) / (1 + DISCOUNT * (1 - shares))
        tested = tested / _inflation(tested)
        noise = values[evenly(len(values), _BLOCK_VALUES // len(alone))]
        noise = noise - (noise @ _averaging(perturbations.settings))[:, perturbations.settings]
        tails = _tail_freedom(tested), _tail_freedom(_standardised(noise))
        return cls(rows, evidence, tested, shares, min(freedom, *tails))

    def among(self, genes: Indices) -> "Effects | None":
        """For the matrix that these sorted rows make."""
        if not (kept := np.isin(self.rows, genes)).any():
            return None
        parts = self.evidence, self.deviates, self.direct_shares
        evidence, deviates, shares = (part[np.ix_(kept, genes)] for part in parts)
        rows = np.searchsorted(genes, self.rows[kept])
        return Effects(rows, evidence, deviates, shares, self.freedom)

    def places(self, genes: Indices) -> Indices:
        """Where each gene is among the perturbed ones, or -1."""
        places = np.searchsorted(self.rows, genes).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == genes, places, -1)

    def whole(self, sources: Indices, targets: Indices) -> Floats:
        """The deviates of paired genes; 0 where the source was never perturbed."""
        places = self.places(sources)
        return np.asarray(self.deviates[places, targets] * (places >= 0))

    def p_values(self, sources: Indices, targets: Indices) -> Floats:
        """Of each pair's direct effect."""
        direct = self.whole(sources, targets) * self.direct_shares[self.places(sources), targets]
        return np.asarray(2 * stdtr(self.freedom, -np.abs(direct.astype(float))))

    def moves(self, sources: Indices, targets: Indices) -> Mask:
        return np.abs(self.whole(sources, targets)) > MOVED


def unperturbed(expression: Expression) -> Held:
    """The values, with each gene's usual level wherever it was itself perturbed. What it reads
    there says nothing of its regulators."""
    matrix = expression.matrix
    if (perturbations := expression.design.perturbations) is None:
        return matrix

    def usual(row: int, own: Mask) -> Floats:
        values = matrix[row]
        return np.where(own, np.median(values[~own]), values) if np.ptp(values[~own]) else values

    rows = expression.rows(perturbations.genes)
    return with_rows(matrix, rows, map(usual, rows, perturbations.samples))


def _doses(shifts: Floats, marks: Mask) -> Floats:
    """Few controls give an unsure scale, on which a rise must be larger to count as one."""
    controls = np.count_nonzero(~marks, axis=1, keepdims=True)
    least_rise = stdtrit(np.maximum(controls - 1, 1), ndtr(LEAST_DOSE))
    return np.where(shifts > least_rise, shifts, np.minimum(shifts, -LEAST_DOSE)) * marks


def _contrasts(
    values: Held, doses: Floats, settings: Indices, units: Indices
) -> tuple[Floats, Floats, float]:
    """Each gene's regression on each dose, among the units' means and within the settings.

    Gives it over the gene's whole spread; over the spread of its noise, from which the outliers
    that other perturbations cause are clipped; and the degrees of freedom.
    """
    means = _averaging(units)
    shared = _averaging(settings).T @ means
    graph = block_array([[None, shared], [shared.T, None]])
    count, groups = connected_components(graph)  # of units that share a setting
    groups, freedom = groups[shared.shape[0] :], max(means.shape[1] - count - 1, 1)

    def within(rows: Floats, groups: Indices = groups) -> Floats:
        return np.asarray(rows - (rows @ _averaging(groups))[:, groups])

    doses = doses @ means
    overlaps = doses @ doses.T
    filters = within(np.linalg.solve(overlaps + SHARED_RIDGE * np.diag(np.diag(overlaps)), doses))
    filters /= np.maximum(np.linalg.norm(filters, axis=1, keepdims=True), 1e-9)
    reach, where_dosed = outlier_reach(freedom), csr_array(filters * (doses != 0))
    total, robust = np.empty((2, len(doses), len(values)), np.float32)
    for block in blocks(len(values), _BLOCK_VALUES // len(units)):
        left = within(within(values[block], settings) @ means)
        total[:, block] = filters @ left.T / np.sqrt(np.vecdot(left, left) / (freedom + 1) + 1e-30)
        left -= np.median(left, axis=1, keepdims=True)
        limits = reach * robust_spread(left)[:, None]
        clipped = left.clip(-limits, limits)
        plain, usual = filters @ clipped.T, within(clipped)
        noise = np.sqrt((np.vecdot(usual, usual) - plain**2).clip(0) / freedom)
        effects = plain + where_dosed @ (left - clipped).T
        robust[:, block] = effects / np.where(noise > 1e-9, noise, np.inf)
    return total, robust, freedom


def _averaging(groups: Indices) -> csr_array:
    """Members x groups."""
    return csr_array((1 / np.bincount(groups)[groups], (np.arange(len(groups)), groups)))


def _inflation(deviates: Floats) -> Floats:
    """A perturbation that moves most genes, as slow growth does, must move a target more. Such a
    spread counts as far as it exceeds two of its own standard errors."""
    return np.maximum(robust_spread(deviates) / (1 + 2.3 / np.sqrt(deviates.shape[1])), 1)[:, None]


def _standardised(values: Floats) -> Floats:
    return values / np.maximum(np.abs(values).mean(axis=1, keepdims=True), 1e-30)


def _tail_freedom(deviates: Floats) -> float:
    """That of the t distribution with as heavy a tail, less its standard error. Most pairs have
    no effect, and show it."""
    sizes = np.abs(deviates[deviates != 0])
    middle, high = np.quantile(sizes, [0.5, 0.9]) if len(sizes) else (1, 1)
    ratios = stdtrit(_FREEDOMS, 0.95) / stdtrit(_FREEDOMS, 0.75)
    return float(
        np.interp(high / middle / (1 + 1.3 / np.sqrt(max(1, len(sizes)))), ratios, _FREEDOMS)
    )


def _direct_shares(deviates: Floats, rows: Indices, doses: Floats) -> Floats:
    """If a moves b, and b moves c when it is perturbed, that predicts some effect of a on c."""
    clear = csr_array(deviates * (np.abs(deviates) > MOVED))
    passed_on = (clear[:, rows] / doses @ clear).toarray()
    return np.asarray(1 - (passed_on / np.where(deviates, deviates, np.inf)).clip(0, 1), np.float32)
