"""The `prepare` section of a recipe."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from grnflow.recipe.genes import Genes
from grnflow.recipe.lists import Names
from grnflow.recipe.settings import Settings


class Prepare(Settings):
    """How the matrix is cleaned and scaled. The defaults are right for most data."""

    genes: Genes = "all"
    """Only these genes may take a role, such as the differentially expressed ones."""
    samples: dict[str, Names] | None = None
    """Use only the samples with these values in the sample sheet, or in this range:
    `{tissue: [root, leaf], n_genes: 200..2500, pct_mito: "< 5"}`."""
    scale: Literal["auto", "counts", "linear", "as-is"] = "auto"
    """What the values are. `counts` are normalised for depth and logged, `linear` values (TPM,
    intensities) are logged, and `as-is` leaves them alone. `auto` decides from the values."""
    size_factors: str = "auto"
    """The depth of each sample: `auto`, `none`, or the sample sheet's column that gives it."""
    low_counts: Literal["rerank", "keep"] = "rerank"
    """`rerank` orders a weak gene's values by their quantiles at each sample's depth. With `keep`,
    zeros follow depth, and unrelated weak genes depend on each other."""
    min_detected: NonNegativeInt = 3
    """Drop a gene that is not zero in fewer samples than this."""
    missing: Literal["median", "refuse"] = "median"
    """Fill each missing value with its gene's `median`, or `refuse` the matrix."""
    max_missing: Annotated[float, Field(ge=0, lt=1)] = 0.2
    """Drop a gene that is missing in more than this share of the samples."""
    repeated_ids: Literal["brightest", "mean", "sum", "refuse"] = "brightest"
    """What stands for rows that share an id. `brightest` is the row with the highest mean."""
    copied_samples: Literal["once", "keep"] = "once"
    """Whether an exact copy of a sample counts `once`, or is kept."""
    batch: Names | None = None
    """The sample sheet's columns of batches to remove. Default: `file`, if several matrices add
    samples; `none` prevents that."""
    average: Names | None = None
    """Average the replicates: the samples that agree in these columns of the sample sheet."""

    def ignored(self) -> dict[str, str]:
        reasons = {}
        if self.scale in ("linear", "as-is") or self.size_factors == "none":
            reasons["low_counts"] = "it applies to counts that are normalised for depth"
        if self.scale == "as-is":
            reasons["size_factors"] = "scale is as-is"
        if self.missing == "refuse":
            reasons["max_missing"] = "missing values are refused"
        return reasons
