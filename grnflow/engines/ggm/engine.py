"""The `ggm` engine: its recipe keys and its hooks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, cast

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from grnflow.contracts.engine import Cost, Engine
from grnflow.contracts.measure import Correlation, Measure
from grnflow.engines.ggm import vectors
from grnflow.engines.ggm.calibrated import Calibrated
from grnflow.engines.ggm.evidence import TripletTest
from grnflow.engines.ggm.layers import Layer, Step, stack_layers
from grnflow.engines.ggm.published import Published, tunings
from grnflow.engines.ggm.sizes import LayerSize
from grnflow.errors import counted
from grnflow.recipe.plugin import Registered
from grnflow.recipe.significance import Alpha, Significance
from grnflow.stats.triplets import Alphas

if TYPE_CHECKING:
    import pandas as pd

    from grnflow.core.audit import Audit, Event
    from grnflow.core.expression import Expression
    from grnflow.core.network import Network
    from grnflow.core.roles import Roles
    from grnflow.runtime.context import Context


def _default_layers(settings: dict[str, object]) -> int:
    sizes = settings.get("layer_size")
    return len(sizes) if isinstance(sizes, list) else 3


class Ggm(Engine):
    """Layers of regulators above a pathway, from triplets of a regulator and two genes."""

    name: ClassVar[str] = "ggm"
    citation: ClassVar[str] = (
        "Kumari S et al. (2016). Bottom-up GGM algorithm for constructing multilayered "
        "hierarchical gene regulatory networks that govern biological pathways or processes. "
        "BMC Bioinformatics 17:132."
    )
    needs_targets: ClassVar[bool] = True
    layered: ClassVar[bool] = True

    procedure: Literal["calibrated", "published"] = "calibrated"
    """`calibrated` damps the programmes that all genes share, and tests each regulator by
    permutation. `published` counts triplets, as the paper does."""
    measure: Annotated[Measure, Registered(Measure)] = Field("spearman", validate_default=True)
    """The correlation: `spearman` or `pearson`."""
    layer_size: LayerSize = "auto"
    """The most regulators in a layer: `auto`, a number, a share of the candidates such as `5%`,
    or a list with one of these for each layer."""
    layers: Annotated[int, Field(ge=1, le=100)] = Field(default_factory=_default_layers)
    """The most layers to build above the targets. Default: 3, or as many as `layer_size` lists."""
    penalty_scale: Annotated[float, Field(gt=0)] = 1.0
    """Multiplies the cross-validated penalty that sizes a `published` layer. 2 is the paper's
    doubling, which keeps fewer regulators."""
    alpha_correlation: Alpha | None = None
    """The level for a pair's correlation in a triplet. Default: `significance.alpha`."""
    alpha_partial: Alpha | None = None
    """The level for the pair's partial correlation. Default: `significance.alpha`."""
    alpha_difference: Alpha | None = None
    """The level for the difference of the two, where both are significant. Default:
    `significance.alpha`."""
    triplets: bool = False
    """Whether to write the kept triplets to `triplets.tsv`: up to a million for each layer."""

    @field_validator("measure")
    @classmethod
    def _is_a_correlation(cls, measure: Measure) -> Measure:
        if not isinstance(measure, Correlation):
            raise ValueError(
                f"ggm needs partial correlations, which {measure.name} does not have. "
                "Use spearman or pearson."
            )
        return measure

    @field_validator("layers")
    @classmethod
    def _matches_the_sizes(cls, layers: int, info: ValidationInfo) -> int:
        sizes = info.data.get("layer_size")
        if isinstance(sizes, list) and len(sizes) != layers:
            raise ValueError(
                f"this asks for {counted(layers, 'layer')}, but layer_size lists {len(sizes)}. "
                "Give one size for each layer, or remove this key."
            )
        return layers

    @property
    def sizes(self) -> list[int | str]:
        """The size of each layer."""
        size = self.layer_size
        return size if isinstance(size, list) else [size] * self.layers

    def alphas(self, significance: Significance) -> list[float]:
        """The levels of a triplet's three tests."""
        own = self.alpha_correlation, self.alpha_partial, self.alpha_difference
        return [alpha or significance.alpha for alpha in own]

    def ignored(self) -> dict[str, str]:
        if self.procedure == "calibrated":
            return {"penalty_scale": "only procedure: published sizes a layer by a penalty"}
        if "auto" not in self.sizes:
            return {"penalty_scale": "layer_size fixes the size of every layer"}
        return {}

    def significance_defaults(self) -> dict[str, object]:
        shared = {"alpha": 0.05, "correction": "bh"}
        return shared if self.procedure == "published" else shared | {"permutations": 1000}

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        values, rows = expression.values, np.union1d(roles.sources, roles.targets)
        measure = cast(Correlation, self.measure)
        measured = vectors.transformed(values, rows, measure.unit_vectors, context)
        triplet_test = TripletTest(Alphas(*self.alphas(significance)), significance, self.triplets)
        procedure: Callable[[Step], Layer]
        if self.procedure == "published":
            procedure = Published(values, measured, triplet_test, self.penalty_scale)
        else:
            shapes, damped = (
                vectors.shapes(measured, context),
                vectors.damped(values, rows, context),
            )
            procedure = Calibrated(measured, shapes, damped, significance, triplet_test)
        network = stack_layers(procedure, self.sizes, expression.genes, roles, context)
        return replace(network, tunings=tunings(network.tables))

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        from grnflow.engines.ggm.forecast import check_roles, state_power

        check_roles(expression, roles, audit)
        state_power(expression, roles, significance, self.procedure == "calibrated", audit)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        from grnflow.engines.ggm.forecast import estimate

        shuffles = significance.permutations if self.procedure == "calibrated" else 0
        return estimate(expression, roles, self.layers, shuffles)

    def methods(self, significance: Significance) -> str:
        alpha, measure = significance.alpha, self.measure.name.capitalize()
        correction = f"correction: {significance.correction}, alpha {alpha:g}"
        levels = ", ".join(f"{level:g}" for level in self.alphas(significance))
        if self.procedure == "published":
            automatic = f"cross-validated WSCCA, with its penalty times {self.penalty_scale:g}"
            ranking = "Candidates were ranked by their number of kept triplets."
        else:
            automatic = "those whose score random gene sets seldom gave"
            ranking = (
                "Candidates were ranked by their mean squared correlation with the layer below, "
                "after damping the programmes that all genes share, and tested by "
                f"{significance.permutations:,} permutations (max-T, alpha {alpha:g}). An edge "
                f"needed a significant correlation before and after damping ({correction}) that "
                "the best other regulator did not explain."
            )
        sizes = "; ".join(
            automatic if size == "auto" else f"at most {size}"
            for size in (self.sizes if len(set(self.sizes)) > 1 else self.sizes[:1])
        )
        return (
            f"Up to {counted(self.layers, 'layer')} of regulators were built above the targets by "
            f"the bottom-up GGM ({self.procedure} procedure). A triplet of a candidate and two "
            f"genes below was kept if the candidate changed their {measure} correlation (levels "
            f"for the correlation, the partial correlation and their difference: {levels}; "
            f"{correction}). {ranking} Layer sizes: {sizes}."
        )

    def explain(
        self, genes: Sequence[str], tables: Mapping[str, pd.DataFrame], events: Sequence[Event]
    ) -> list[str]:
        from grnflow.engines.ggm.explain import explain

        return explain(genes, tables, events)
