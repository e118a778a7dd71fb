"""What the exporters of regulons share."""

import pandas as pd

from grnflow.contracts.exporter import Exporter
from grnflow.result import Result


class OfRegulons(Exporter):
    """Writes rows of `regulons.tsv`."""

    confirmed_only: bool = False
    """Whether to leave out the targets that are no edges of the network."""

    def rows(self, result: Result) -> pd.DataFrame:
        regulons = result.regulons
        return regulons[regulons["confirmed"]] if self.confirmed_only else regulons
