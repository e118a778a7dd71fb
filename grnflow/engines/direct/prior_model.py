"""How a prior comes about, fitted without a gold standard.

A pair is a true edge with a chance that is logistic in its features. The prior holds a true edge
with the chance `recall`, and any pair with its regulator's chance of a false edge. So the pairs
that look most like edges show the recall, those that look least like them show the false edges,
and the rise between the two shows the features' weights.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from grnflow.engines.direct import constants
from grnflow.stats.arrays import Floats, Indices


class PriorModel(NamedTuple):
    recall: float
    intercept: float
    weights: Floats


class Pairs(NamedTuple):
    """A sample of the pairs of regulators that have prior edges."""

    features: Floats
    """Pairs x features."""
    strengths: Floats
    """In the prior; 0 outside it."""
    regulators: Indices
    stands_for: Floats


def false_edge_rates(densities: Floats, true_rates: Floats) -> Floats:
    """For each regulator, the chance that makes up the prior edges which true ones leave over."""
    rest = (densities - true_rates) / (1 - true_rates)
    return np.maximum(rest, constants.LEAST_FALSE_SHARE * densities)


def fit_prior_model(pairs: Pairs, densities: Floats, least_weights: Floats) -> PriorModel:
    """By maximum likelihood, with a weak pull of the recall to a half and of the weights to 0."""
    start = np.r_[0, np.log(densities.mean()) - 1, np.maximum(least_weights, 0.3)]
    bounds = [(-4, 3), (-30, 5), *((least, None) for least in least_weights)]
    fitted = minimize(loss, start, (pairs, densities), "L-BFGS-B", jac=True, bounds=bounds).x
    return PriorModel(float(expit(fitted[0])), float(fitted[1]), fitted[2:])


def loss(parameters: Floats, pairs: Pairs, densities: Floats) -> tuple[float, Floats]:
    """The penalised negative log likelihood for each prior edge, and its gradient.

    The parameters are the logit of the recall, the intercept and the weights.
    """
    features, held, regulator, counts = pairs

    def by_regulator(values: Floats) -> Floats:
        return np.asarray(np.bincount(regulator, values, len(densities)), float)

    recall, true = expit(parameters[0]), expit(parameters[1] + features @ parameters[2:])
    found, totals = recall * true, np.maximum(by_regulator(counts), 1)
    true_rates = by_regulator(counts * found) / totals
    rates = false_edge_rates(densities, true_rates)
    chance = np.clip(rates[regulator] + found * (1 - rates[regulator]), 1e-12, 1 - 1e-9)
    value = -counts @ (held * np.log(chance) + (1 - held) * np.log1p(-chance))

    by_chance = counts * (chance - held) / (chance * (1 - chance))
    is_free = rates > constants.LEAST_FALSE_SHARE * densities
    by_rate = by_regulator(by_chance * (1 - found)) * is_free
    by_mean = by_rate * (densities - 1) / (1 - true_rates) ** 2 / totals
    by_log = found * (by_chance * (1 - rates[regulator]) + by_mean[regulator] * counts)
    by_logit = by_log * (1 - true)
    gradient = np.r_[by_log.sum() * (1 - recall), by_logit.sum(), by_logit @ features]

    pull = np.r_[1, 0, np.full(features.shape[1], constants.WEIGHT_PULL)] * parameters
    edges = max(1, float(counts @ held))
    return float(value + pull @ parameters / 2) / edges, (gradient + pull) / edges
