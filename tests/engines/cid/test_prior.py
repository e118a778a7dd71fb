from dataclasses import replace

import pandas as pd
import pytest

from tests.regulons import Hidden, pairs

HIDDEN = Hidden.drawn()
TARGETS = [f"t7_{at}" for at in range(15)]


def infer(noise, edges):
    """With tf8 as a noisy copy of tf7."""
    frame = HIDDEN.frame.copy()
    frame.loc["tf8"] = frame.loc["tf7"] + noise * frame.loc["tf8"]
    prior = pd.concat([HIDDEN.prior, pd.DataFrame(edges, columns=["source", "target"])])
    return replace(HIDDEN, frame=frame).infer(prior, "cid").edges


@pytest.mark.parametrize("known", ["tf7", "tf8"])
def test_the_prior_decides_between_sources_that_the_data_cannot_tell_apart(known):
    edges = infer(0.05, [(known, target) for target in TARGETS])
    assert (edges["source"][edges["target"].isin(TARGETS)] == known).mean() >= 0.85


def test_the_data_overrule_the_prior_where_they_can():
    edges = infer(0.8, [("tf8", target) for target in TARGETS])
    assert len(pairs(edges) & {("tf7", target) for target in TARGETS}) >= 13
    assert len(pairs(edges) & {("tf8", target) for target in TARGETS}) <= 3


@pytest.mark.parametrize("edge", [("tf7", "tf8"), ("tf8", "tf7")])
def test_the_prior_orients_a_link_between_sources(edge):
    edges = infer(0.3, [edge]).query("oriented_by == 'prior'")
    assert pairs(edges) == {edge}
    assert edges["directed"].all()
