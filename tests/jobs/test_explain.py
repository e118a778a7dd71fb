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


@pytest.mark.parametrize(
    ("engine", "weak", "second_best"),
    [
        ("cid", "was lost at admission", "was beaten by tf0"),
        ("direct", "was lost at the ranking", "was tested for y"),
        ("clr", "has a CLR score of at least 3, and this pair does not", "It was lost because"),
        ("pairwise", "its p-value is too large", "In the network"),
    ],
)
def test_a_pair_beyond_a_short_ranking_is_given_the_right_reason(
    tmp_path, engine, weak, second_best
):
    values = np.random.default_rng(0).normal(size=(31, 200))
    values[1:6] = values[0] + np.linspace(0.3, 1, 5)[:, None] * values[1:6]
    values[30] = values[0] + 0.3 * values[30]
    genes = [*(f"tf{row}" for row in range(30)), "y"]
    pd.DataFrame(values, genes).add_prefix("s").to_csv(tmp_path / "m.tsv", sep="\t")
    (tmp_path / "r.yaml").write_text(
        f"inputs: {{expression: m.tsv}}\nroles: {{sources: {genes[:30]}, targets: [y]}}\n"
        f"engine: {engine}\nranking_rows: 8\nreport: false\nfigures: false"
    )
    result = grnflow.run(tmp_path / "r.yaml", output=tmp_path / "out", workers=1)
    last, fifth = (result.ranking["source"].iloc[place] for place in (-1, 4))
    assert weak in " ".join(explain_result(result.folder, [last, "y"]))
    assert second_best in " ".join(explain_result(result.folder, [fifth, "y"]))
