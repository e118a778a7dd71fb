"""Which genes were deleted, silenced or induced, and in which samples."""

from dataclasses import dataclass

from grnflow.stats.arrays import Indices, Labels, Mask


@dataclass(frozen=True)
class Perturbations:
    genes: Labels
    """By id, in the order of the matrix."""
    samples: Mask
    """These genes x samples: where each was perturbed."""
    settings: Indices
    """For each sample, the number of those that were treated alike, but for the perturbation."""
