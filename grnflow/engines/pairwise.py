"""The `pairwise` engine."""

from typing import ClassVar

from pydantic import Field

from grnflow.engines.common.pair_engine import AnyMeasure, PairEngine


class Pairwise(PairEngine):
    """Test every source against every target. Edges are associations, direct or not."""

    name: ClassVar[str] = "pairwise"
    citation: ClassVar[str] = (
        "Butte AJ, Kohane IS (2000). Mutual information relevance networks: functional genomic "
        "clustering using pairwise entropy measurements. Pacific Symposium on Biocomputing."
    )

    measure: AnyMeasure = Field(default="cid", validate_default=True)
    """The measure of dependence: `cid`, `pearson`, `spearman`, `mi` or a plugin's."""
