"""From a network to what a paper says of it: regulons, activities, gene sets and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from grnflow.core.audit import Audit, Event
from grnflow.core.network import Network
from grnflow.core.study import Study
from grnflow.interpret.activities import activity_table
from grnflow.interpret.comparisons import compare
from grnflow.interpret.gene_sets import enrich
from grnflow.interpret.groups import find_units
from grnflow.interpret.prior import trusted_part
from grnflow.interpret.regulons import Regulons, find_regulons
from grnflow.interpret.samples import look_at_samples, sample_labels
from grnflow.recipe.analysis import Analysis
from grnflow.stats.arrays import Labels


def check_comparison(study: Study, recipe: Analysis, audit: Audit) -> None:
    """Before any computing, refuse a comparison that cannot be made, and say what it rests on."""
    if recipe.compare:
        units = find_units(study, recipe)
        (audit.note if units.freedom else audit.warn)("compare", units.summary)


@dataclass(frozen=True)
class Interpreter:
    """Works each table out when it is first asked for."""

    recipe: Analysis
    study: Study
    network: Network
    events: Sequence[Event] = ()

    @cached_property
    def regulons(self) -> pd.DataFrame:
        return self._regulons.table(self.network.genes)

    @cached_property
    def activities(self) -> pd.DataFrame:
        return activity_table(self._regulons, self.study.expression)

    @cached_property
    def enrichment(self) -> pd.DataFrame | None:
        if not self.study.gene_sets:
            return None
        alpha = self.recipe.significance.alpha
        return enrich(self._regulons, self.study.gene_sets, self.network.genes, alpha)

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        if not self.recipe.compare:
            return None
        units, expression = find_units(self.study, self.recipe), self.study.expression
        return compare(units, expression, self._regulons, self.activities, self.recipe.seed)

    @cached_property
    def components(self) -> pd.DataFrame:
        return look_at_samples(self.study, self.recipe)

    @cached_property
    def labels(self) -> Labels:
        return sample_labels(self.study, self.recipe)

    @cached_property
    def _regulons(self) -> Regulons:
        prior = trusted_part(self.study.roles.prior, self.events)
        return find_regulons(self.network, self.study.expression, prior, self.recipe.engine.layered)
