import numpy as np
import pandas as pd
import pytest

import grnflow

PARENTS = {f"mid{i}": f"top{i // 2}" for i in range(4)} | {
    f"t{i}": f"mid{i // 4}" for i in range(16)
}
SOURCES = ["top0", "top1", "mid0", "mid1", "mid2", "mid3", "decoy0", "decoy1"]
TARGETS = [f"t{i}" for i in range(16)]


@pytest.fixture
def hierarchy():
    """Two top regulators above four middle ones above 16 targets, and two decoys.

    Genes whose number is odd are repressed. `others` adds genes without a role.
    """

    def make(samples=100, seed=0, others=0):
        genes = SOURCES + TARGETS + [f"other{i}" for i in range(others)]
        values = np.random.default_rng(seed).normal(size=(len(genes), samples))
        frame = pd.DataFrame(values, genes).add_prefix("s")
        for gene, parent in PARENTS.items():
            sign = -1 if int(gene[-1]) % 2 else 1
            frame.loc[gene] = 0.8 * sign * frame.loc[parent] + 0.6 * frame.loc[gene]
        frame.attrs["edges"] = {(parent, gene) for gene, parent in PARENTS.items()}
        return frame

    return make


@pytest.fixture
def ggm():
    def run(
        frame, sources=SOURCES, targets=TARGETS, significance=None, seed=0, design="auto", **engine
    ):
        recipe = {
            "seed": seed,
            "design": design,
            "roles": {"sources": sources, "targets": targets},
            "engine": {"name": "ggm", **engine},
            "significance": significance,
            "compute": {"workers": 1},
        }
        return grnflow.infer(frame, recipe)

    return run


@pytest.fixture
def lignin(data_folder):
    """The matrix, the sources, the targets and the known regulators."""
    folder = data_folder / "ath_wood"
    lists = (
        (folder / f"{name}.txt").read_text().split()
        for name in ("regulators", "pathway", "positives")
    )
    return pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0), *lists
