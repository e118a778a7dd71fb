import numpy as np
import pytest
from sklearn.decomposition import PCA

from grnflow.outputs.summary import findings
from tests.groups import Grouped


@pytest.mark.parametrize("size", [3, 20])
def test_the_components_are_scikit_learns(size):
    study = Grouped.drawn(size=size)
    table = study.infer().components.set_index("sample").loc[study.frame.columns]
    pca = PCA(2, svd_solver="full").fit(study.frame.T)
    points = table[["pc1", "pc2"]].to_numpy()
    assert np.square(points).sum(axis=0) == pytest.approx(pca.explained_variance_ratio_)
    r = np.corrcoef(points.T, pca.transform(study.frame.T).T).diagonal(2)
    assert np.abs(r) == pytest.approx(1)
    assert set(table["doubt"]) == {""}


def test_a_swap_and_an_outlier_are_named():
    study = Grouped.drawn(spread=2, others=300)
    study.frame[["s0", "s3"]] = study.frame[["s3", "s0"]].to_numpy()
    study.frame["s9"] += 2 * np.random.default_rng(1).normal(size=len(study.frame))
    result = study.infer()
    doubted = result.components.query("doubt != ''")[["sample", "doubt"]]
    assert dict(doubted.to_numpy()) == {"s0": "swapped", "s3": "swapped", "s9": "outlier"}
    assert "every other sample: s9." in (text := " ".join(findings(result)))
    assert "s0 (like u1" in text
