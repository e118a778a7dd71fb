import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow.errors import UserError
from grnflow.jobs.explain import explain_result

RECIPE = """
inputs: {expression: values.tsv, symbols: symbols.tsv}
roles: {sources: [tf1, tf2, tf3, flat], targets: [y1, y2, y3]}
engine: pairwise
report: false
figures: false
"""
SYMBOLS = "gene\tsymbol\ntf1\tSND1\nflat\tDULL\ny1\tPAL1\ny2\tTWIN\ny3\tTWIN\ntf3\ttf2\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("explain")
    genes = ["tf1", "tf2", "tf3", "y1", "y2", "y3", "idle", "flat"]
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 60)), index=genes)
    values.loc["y1"] = 0.3 * values.loc["y1"] - values.loc["tf1"]
    values.loc["flat"] = 1.0
    values.add_prefix("s").to_csv(place / "values.tsv", sep="\t")
    (place / "symbols.tsv").write_text(SYMBOLS)
    (place / "recipe.yaml").write_text(RECIPE)
    return grnflow.run(place / "recipe.yaml", output=place / "result", workers=1).folder


@pytest.mark.parametrize(
    ("names", "phrases"),
    [
        (["snd1"], ["SND1 (tf1) may regulate", "with 1 edge", "SND1 -> PAL1: negative"]),
        (["PAL1", "tf1"], ["In the network: SND1 -> PAL1"]),
        (["tf2"], ["tf2 may regulate", "It is not in the network", "Its best pair is tf2 ->"]),
        (["tf2", "y1"], ["no edge between them", "For PAL1, it is beaten by", "led by SND1"]),
        (["y1", "y2"], ["roles let neither regulate the other"]),
        (["idle"], ["in neither roles.sources nor roles.targets"]),
        (["DULL"], ["DULL (flat) was lost before inference", "Dropped 1 gene"]),
        (["flat", "y1"], ["DULL (flat) was lost before inference"]),
    ],
)
def test_a_gene_or_pair_is_followed_to_where_it_ended(folder, names, phrases):
    text = "\n".join(explain_result(folder, names))
    for phrase in phrases:
        assert phrase in text


@pytest.mark.parametrize(
    ("name", "message"), [("SDN1", "Did you mean SND1"), ("twin", "several genes: y., y.")]
)
def test_a_name_that_is_not_one_gene_is_refused(folder, name, message):
    with pytest.raises(UserError, match=message):
        explain_result(folder, [name])


def test_the_command_adds_the_engine_s_sentences_by_symbol(folder, command, monkeypatch):
    monkeypatch.setattr(
        "grnflow.engines.pairwise.Pairwise.explain",
        lambda self, genes, tables, events: [f"{genes[0]} beat {tables['edges'].target[0]} by 7."],
    )
    done = command("explain", folder, "SND1")
    assert done.returncode == 0
    assert "SND1 beat PAL1 by 7." in done.stdout
    assert command("explain", folder.parent, "SND1").returncode == 2
