from dataclasses import replace

import numpy as np
import pandas as pd

from grnflow.outputs.summary import findings
from tests.regulons import Hidden, pairs, said

HIDDEN = Hidden.drawn()


def regulon(number):
    return [f"t{number}_{at}" for at in range(8, 15)]


def test_a_regulator_that_its_transcript_hides_ranks_first_but_gets_no_edge():
    result = HIDDEN.infer(HIDDEN.prior, "ggm", regulon(1))
    best = result.regulators.iloc[0]
    assert (best["gene"], best["prior_targets"], best["selected"]) == ("tf1", 4, False)
    assert "than chance would: tf1" in said(result)
    assert result.edges.empty
    assert "the best candidates are tf1, " in " ".join(findings(result))


def test_a_regulator_that_the_prior_lacks_is_still_found():
    best = HIDDEN.infer(HIDDEN.prior, "ggm", regulon(7)).regulators.iloc[0]
    assert (best["gene"], best["selected"]) == ("tf7", True)
    assert np.isnan(best["p_prior"])


def test_the_prior_says_which_of_two_regulators_is_the_parent():
    frame = HIDDEN.frame.copy()
    frame.loc["tf8"] = frame.loc["tf7"] + 0.7 * frame.loc["tf8"]
    study, engine = replace(HIDDEN, frame=frame), {"name": "ggm", "layer_size": [1, 1]}

    def upper(*edge):
        prior = pd.concat([HIDDEN.prior, pd.DataFrame([edge], columns=["source", "target"])])
        result = study.infer(prior, engine, regulon(7))
        outcomes = result.regulators.query("layer == 2").set_index("gene")["outcome"]
        return result.edges.query("layer == 2"), outcomes["tf8"]

    for edge, directed in (("tf8", "other50"), False), (("tf8", "tf7"), True):
        edges, _ = upper(*edge)
        assert pairs(edges) == {("tf8", "tf7")}
        assert edges["directed"].item() == edges["in_prior"].item() == directed
    edges, outcome = upper("tf7", "tf8")
    assert edges.empty
    assert outcome == "downstream"
