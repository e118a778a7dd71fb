"""What the expression says of a prior: how far to trust it, and which edges it bears out."""

from grnflow.engines.common.prior_evidence.regulons import Regulons
from grnflow.engines.common.prior_evidence.trust import trusted_prior, with_prior_column

__all__ = ["Regulons", "trusted_prior", "with_prior_column"]
