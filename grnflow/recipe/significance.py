"""The `significance` section of a recipe."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PrivateAttr

from grnflow.recipe.settings import Settings

Correction = Literal["bh", "by", "holm", "bonferroni", "none"]
_LEAST_ALPHA = 1e-290  # shared among any number of tests, it is still a floating-point number


def _is_workable(alpha: float) -> float:
    if alpha < _LEAST_ALPHA:
        raise ValueError(f"{alpha:.3g} is too small to compute with. Give {_LEAST_ALPHA} or more.")
    return alpha


Alpha = Annotated[float, Field(gt=0, lt=1), AfterValidator(_is_workable)]


class Significance(Settings):
    """When evidence is enough. Which keys apply, and their defaults, depend on the engine."""

    alpha: Alpha = 0.05
    """The error rate that a test or a correction allows."""
    correction: Correction = "bh"
    """The correction for multiple testing."""
    permutations: Annotated[int, Field(ge=19, le=1_000_000)] = 1000
    """The number of shuffles behind a permutation test."""

    _ignored: dict[str, str] = PrivateAttr(default_factory=dict)

    def ignored(self) -> dict[str, str]:
        return self._ignored

    def fitted_to(self, defaults: dict[str, object], engine: str) -> "Significance":
        """These settings over an engine's defaults. Keys that it has no default for are ignored."""
        given = {key: getattr(self, key) for key in self.model_fields_set & set(defaults)}
        fitted = Significance.model_validate(defaults | given)
        reason = f"the {engine} engine, as set here, does not use it"
        fitted._ignored = {key: reason for key in Significance.model_fields if key not in defaults}
        return fitted
