"""Counts that are mostly zeros."""

import numpy as np
import pandas as pd

import grnflow
from grnflow.engines.direct.noise import noise_ratio
from grnflow.stats.transforms import unit_rows


def test_a_link_in_many_cells_outranks_a_perfect_one_in_three():
    rng = np.random.default_rng(0)
    rates = np.full((80, 600), 0.5)
    rates[:2] *= np.exp(rng.normal(0, 0.7, 600))
    counts = rng.poisson(rates)
    counts[2:4] = 0
    counts[2:4, :3] = 2, 3, 4
    counts[3, 0] = 3
    frame = pd.DataFrame(counts).add_prefix("g", axis=0).add_prefix("c")
    roles = {"sources": ["g0", "g2", *frame.index[-10:]]}
    best = grnflow.infer(frame, {"engine": "direct", "roles": roles}).ranking.iloc[0]
    assert (best["source"], best["target"]) == ("g0", "g1")


def test_noise_is_what_the_closest_gene_leaves_and_needs_zeros():
    rng = np.random.default_rng(0)
    pairs = rng.normal(size=(20, 1, 20_000)) + rng.normal(size=(20, 2, 20_000))
    scores = unit_rows(pairs.reshape(40, -1))  # r = 1/2 within a pair
    assert 2.8 < noise_ratio(scores, np.full(40, 0.3)) < 3.2
    assert noise_ratio(scores, np.ones(40)) == 1
