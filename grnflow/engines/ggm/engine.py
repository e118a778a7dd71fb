"""The `ggm` engine: its recipe keys and its hooks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal, cast

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from grnflow.contracts.engine import Cost, Engine, Tables
from grnflow.contracts.measure import Correlation, Measure
from grnflow.core.audit import Audit, Event
from grnflow.core.expression import Expression
from grnflow.core.meanings import Meanings
from grnflow.core.network import Network
from grnflow.core.roles import Roles
from grnflow.engines.common.arrows import Arrows
from grnflow.engines.common.job import Job, unrestricted
from grnflow.engines.common.prior_evidence import trusted_prior, with_prior_column
from grnflow.engines.ggm import meanings
from grnflow.engines.ggm.calibrated import Calibrated
from grnflow.engines.ggm.constants import RANDOM_SETS
from grnflow.engines.ggm.explain import explain
from grnflow.engines.ggm.genes import Genes
from grnflow.engines.ggm.layers import Layer, Step, stack_layers
from grnflow.engines.ggm.limits import candidates, check_power, check_roles, estimate
from grnflow.engines.ggm.published import Published, tunings
from grnflow.engines.ggm.rivals import with_rivals
from grnflow.engines.ggm.sizes import LayerSize
from grnflow.errors import counted
from grnflow.recipe.plugin import Registered
from grnflow.recipe.significance import Alpha, Significance
from grnflow.runtime.context import Context
from grnflow.stats.arrays import Floats, evenly
from grnflow.stats.rows import taken

_BACKGROUND_VALUES = 50_000_000
_LEAST_BACKGROUND = 2000
_MAX_T = "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing. Wiley."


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
    uses_prior: ClassVar[bool] = True
    uses_design: ClassVar[bool] = True

    procedure: Literal["calibrated", "published"] = "calibrated"
    """`calibrated` damps the programmes that all genes share, and tests each regulator by
    permutation. `published` counts triplets, as the paper does."""
    measure: Annotated[Measure, Registered(Measure, offered=Correlation)] = Field(
        "spearman", validate_default=True
    )
    """The correlation: `spearman` or `pearson`."""
    layer_size: LayerSize = "auto"
    """The most regulators in a layer: `auto`, a number, a share of the candidates such as `5%`,
    or a list with one of these for each layer."""
    layers: Annotated[int, Field(ge=1, le=100)] = Field(default_factory=_default_layers)
    """The most layers to build above the targets. Default: 3, or as many as `layer_size` lists."""
    orient: Literal["roles", "time"] = "roles"
    """With `time`, an edge between two sources that perturbations and a prior leave undirected
    points from the gene whose past predicts the other. On real series this is often wrong."""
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
        ignored = {"orient": "procedure: published points every edge down"}
        if "auto" not in self.sizes:
            ignored["penalty_scale"] = "layer_size fixes the size of every layer"
        return ignored

    def follows_paper(self) -> bool:
        return self.procedure == "published"

    def significance_defaults(self) -> dict[str, object]:
        shared = {"alpha": 0.05, "correction": "bh"}
        return shared if self.procedure == "published" else shared | {"permutations": 1000}

    def infer(
        self, expression: Expression, roles: Roles, significance: Significance, context: Context
    ) -> Network:
        rows, alphas = roles.genes, self.alphas(significance)
        whole = Job(expression, roles, significance, context)
        job = whole.restricted(rows)
        unit_vectors = cast(Correlation, self.measure).unit_vectors
        matrix = job.expression.matrix
        exact = isinstance(matrix, np.ndarray)  # a sparse one has single precision
        measured = np.concatenate(
            job.by_gene(unit_vectors if exact else partial(_single, unit_vectors), matrix)
        )
        procedure: Callable[[Step], Layer]
        if self.procedure == "published":
            procedure = Published(measured, alphas, self.triplets, self.penalty_scale)
        else:  # of a huge matrix, an even sample of the other genes shows the programmes
            others = np.delete(np.arange(len(expression.genes)), rows)
            most = max(_LEAST_BACKGROUND, _BACKGROUND_VALUES // len(expression.samples))
            others, prior = others[evenly(len(others), most)], trusted_prior(whole)
            prior = prior.among(np.append(rows, others)) if prior else None
            background = taken(expression.matrix, others)
            arrows = Arrows.among(expression, job.expression, prior, self.orient == "time")
            genes = Genes.of(job, measured, background)
            procedure = Calibrated(genes, arrows, alphas, self.triplets)
        pool = candidates(job.roles, self.procedure == "calibrated")
        network = stack_layers(job, pool, procedure, self.sizes)
        if not self.follows_paper():
            network = with_rivals(network, job.expression, job.roles.targets)
        ranking = unrestricted(network.ranked_pairs(), rows)
        edges = with_prior_column(network.edges, whole)
        return replace(network, edges=edges, ranking=ranking, tunings=tunings(network.tables))

    def check(
        self, expression: Expression, roles: Roles, significance: Significance, audit: Audit
    ) -> None:
        check_roles(expression, roles, self.procedure == "calibrated", audit)
        check_power(expression, roles, significance, self.procedure == "calibrated", audit)

    def cost(self, expression: Expression, roles: Roles, significance: Significance) -> Cost:
        shuffles = significance.permutations if self.procedure == "calibrated" else 0
        return estimate(expression, roles, self.layers, shuffles)

    def methods(self, significance: Significance) -> str:
        alpha, measure = significance.alpha, self.measure.name.capitalize()
        correction = f"correction: {significance.correction}, alpha {alpha:g}"
        levels = ", ".join(f"{level:g}" for level in self.alphas(significance))
        if self.procedure == "published":
            automatic = f"cross-validated WSCCA, with its penalty times {self.penalty_scale:g}"
            procedure = (
                "by the bottom-up GGM of Kumari et al. (2016), as published. A triplet of a "
                f"candidate and two genes below was kept if the candidate changed their {measure} "
                "correlation (levels for the correlation, the partial correlation and their "
                f"difference: {levels}; {correction}). Candidates were ranked by their number of "
                "kept triplets."
            )
        else:
            automatic = f"those whose score {RANDOM_SETS:,} random gene sets seldom gave"
            procedure = (
                "by grnflow's calibrated procedure, which keeps the bottom-up layers of Kumari et "
                "al. (2016) but replaces their selection. Candidates were ranked by their mean "
                "squared correlation with the layer below, after damping the programmes that all "
                f"genes share, and tested by {significance.permutations:,} permutations (max-T, "
                f"Westfall and Young 1993; alpha {alpha:g}). An edge needed a significant "
                f"{measure} correlation, also after damping ({correction}), that the best other "
                "regulator did not explain. Triplets were counted, but selected nothing."
            )
        sizes = "; ".join(
            automatic if size == "auto" else f"at most {size}"
            for size in (self.sizes if len(set(self.sizes)) > 1 else self.sizes[:1])
        )
        layers = counted(self.layers, "layer")
        return (
            f"Up to {layers} of regulators were built above the targets {procedure} "
            f"Layer sizes: {sizes}."
        )

    def methods_citations(self) -> list[str]:
        return [self.citation] if self.follows_paper() else [self.citation, _MAX_T]

    def column_meanings(self, significance: Significance) -> Meanings:
        if self.follows_paper():
            return meanings.PUBLISHED
        return meanings.calibrated(significance.permutations)

    def explain(self, genes: Sequence[str], tables: Tables, events: Sequence[Event]) -> list[str]:
        return explain(genes, tables, events)


def _single(transform: Callable[[Floats], Floats], values: Floats) -> Floats:
    return transform(values).astype(np.float32)
