import numpy as np
import pytest

from grnflow.core.expression import Expression
from grnflow.core.roles import Roles
from grnflow.engines.cid.ties import sharpened
from grnflow.engines.common.job import Job
from grnflow.recipe.significance import Significance
from grnflow.runtime.context import Context
from grnflow.stats.dependence import cosine_terms

ROLES = Roles(np.arange(300), np.arange(300, 600))
JOB = Job(Expression(None, None, None), ROLES, Significance(permutations=19), Context())


def sparse(genes, samples, seed=0):
    rng = np.random.default_rng(seed)
    return rng.lognormal(size=(genes, samples)) * (rng.random((genes, samples)) < 0.15)


def test_shuffles_bring_p_values_of_sparse_genes_to_their_level():
    analytic = cosine_terms(sparse(600, 60))
    shuffled = sharpened(JOB, analytic, ROLES, 0.002)
    scores = analytic.statistic(ROLES.sources, ROLES.targets)
    pairs = scores, ROLES.sources[:, None], ROLES.targets
    assert (analytic.p_values(*pairs) <= 0.002).mean() < 0.0005
    passed = shuffled.p_values(*pairs) <= 0.002
    assert passed.mean() == pytest.approx(0.002, rel=0.25)
    assert scores[passed].min() >= shuffled.least_statistic(0.002)


def test_genes_without_ties_need_no_shuffles():
    terms = cosine_terms(np.random.default_rng(0).normal(size=(600, 30)))
    assert sharpened(JOB, terms, ROLES, 0.002) is terms


def test_permutations_find_a_link_that_the_analytic_null_misses(cid, pairs):
    values = sparse(12, 60)
    values[:2] = 0
    values[0, :6], values[1, 1:7] = np.arange(1.5, 7), np.arange(1.5, 7)[[2, 0, 1, 4, 5, 3]]
    few, many = (cid(values, None, {"permutations": count}).tables["links"] for count in (19, 999))
    assert pairs(many.query("outcome != 'not significant'")) == {"g0-g1"}
    assert many["p_value"].min() < few["p_value"].min() / 3
