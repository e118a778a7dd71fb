import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

import grnflow
from grnflow import UserError
from grnflow.core.audit import Audit
from grnflow.inputs.gene_sets import read_gene_sets
from grnflow.inputs.ids import IdMatcher
from grnflow.recipe.genes import GeneSetFile
from tests.groups import Grouped

FIRST, SECOND = "GO:0000001", "GO:0000002"
ROWS = [("g1", FIRST, "wood"), ("g2", FIRST, "wood"), ("g9", FIRST, "wood")]
ROWS += [("g2", SECOND, "cold, dry"), ("g3", SECOND, "cold, dry"), ("g4", SECOND, "cold, dry")]


def lines(pattern, header=""):
    return header + "".join(pattern.format(*row) + "\n" for row in ROWS)


def read(folder, name, text, **keys):
    (folder / name).write_text(text, encoding="utf-8")
    matcher = IdMatcher(["g1", "g2", "g3", "g4"], {"g1": "NST1"})
    return read_gene_sets([GeneSetFile(path=folder / name, **keys)], matcher, Audit())


@pytest.mark.parametrize(
    ("name", "text", "described"),
    [
        ("a.gmt", f"{FIRST}\twood\tNST1\tG2\tg9\n{SECOND}\tcold, dry\tg2\tg3\tg4\t\n", True),
        ("a.gmt", f"{FIRST}\t\tg1,1.0\tg2,1.0\n{SECOND}\thttp://x.org\tg2\tg3\tg4\n", False),
        ("a.txt", f"{FIRST}\tna\tg1\tg2\tg9\n{SECOND}\tna\tg2\tg3\tg4\n", False),
        ("a.gmt", f"{FIRST}\tg1\tg2\n{SECOND}\tg2\tg3\tg4\n", False),
        ("a.tsv", lines("{0}\t{1}"), False),
        ("a.tsv", lines("{0}\t{0}\t{1}"), False),
        ("a.csv", lines('"{2}",{1},{0}', "GO term name,GO term accession,Gene stable ID\n"), True),
        ("a.tsv", f"g1\t{FIRST}\ng2\t{FIRST}, {SECOND}\ng3\t{SECOND}\ng4\t{SECOND}\n", False),
        ("a.tsv", f"term\tgenes\n{FIRST}\tg1, g2\n{SECOND}\tg2;g3;g4\n", False),
        (
            "a.gaf",
            lines("DB\t{0}\tenables\t{1}\tPMID:12345\tIDA", "!gaf-version: 2.2\n")
            + f"DB\tg4\tNOT|enables\t{FIRST}\tPMID:54321\tIEA\n",
            False,
        ),
    ],
)
def test_every_form_gives_the_same_sets(tmp_path, name, text, described):
    sets = read(tmp_path, name, text)
    assert {term: genes for term, (_, genes) in sets.items()} == {
        FIRST: ["g1", "g2"],
        SECOND: ["g2", "g3", "g4"],
    }
    assert sets[SECOND].description == "cold, dry" * described


def test_a_set_that_was_typed_in_several_ways_is_one(tmp_path):
    sets = read(tmp_path, "a.csv", "g1,Cell wall\ng2,cell  wall\ng3,cell\xa0wall\ng4,cold\n")
    assert sets["Cell wall"].genes == ["g1", "g2", "g3"]


def test_a_choice_of_columns_is_left_to_the_user(tmp_path):
    text = "id\tcolour\tsize\ng1\tred\tbig\ng2\tred\tsmall\ng3\tblue\tbig\ng4\tblue\tsmall\n"
    with pytest.raises(UserError, match="any of the columns colour, size"):
        read(tmp_path, "a.tsv", text)
    assert read(tmp_path, "a.tsv", text, term="size")["big"].genes == ["g1", "g3"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gmt", "set\tna\tTP53\tMYC\n", "none of the genes .* MYC, TP53; the matrix has g1"),
        ("a.tsv", "TP53\tGO:0000001\nMYC\tGO:0000001\n", "none of the genes"),
        ("a.txt", "g1\ng2\n", "needs two columns"),
    ],
)
def test_a_file_without_sets_is_refused(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, text)


@pytest.fixture
def annotated(tmp_path):
    study, rng = Grouped.drawn(units=40, size=1), np.random.default_rng(0)
    sets = {f"random{n}": set(rng.choice(study.frame.index, 15)) for n in range(20)}
    sets |= {f"own{n}": {f"tf{n}", "other0", *(f"t{n}_{at}" for at in range(8))} for n in range(3)}
    text = ("\t".join([name, f"about {name}", *genes]) for name, genes in sets.items())
    (file := tmp_path / "sets.gmt").write_text("\n".join(text))
    return study, sets, file


def test_enrichment_is_fishers_test_among_the_possible_targets(annotated):
    study, sets, file = annotated
    possible = list(study.frame.index[:-30])
    result = study.infer(gene_sets=file, roles={"sources": study.regulators, "targets": possible})
    p_values = {}
    for source, targets in result.regulons.groupby("source")["target"]:
        genes = np.setdiff1d(possible, [source])
        for name, members in sets.items():
            counts = np.bincount(
                2 * np.isin(genes, targets) + np.isin(genes, list(members)), None, 4
            )
            p_values[source, name] = fisher_exact(counts.reshape(2, 2), "greater").pvalue
    q_values = dict(zip(p_values, false_discovery_control(list(p_values.values())), strict=True))
    table = result.enrichment.set_index(["source", "gene_set"])
    assert set(table.index) == {(f"tf{n}", f"own{n}") for n in range(3)}
    assert set(table.index) == {pair for pair, q in q_values.items() if q <= 0.05}
    for pair, row in table.iterrows():
        assert row["p_value"] == pytest.approx(p_values[pair], rel=1e-9, abs=0)
        assert row["q_value"] == pytest.approx(q_values[pair], rel=1e-9, abs=0)
        assert set(row["genes"].split(", ")) == sets[pair[1]] - {pair[0], "other0"}


@pytest.mark.parametrize("name", ["own1", "About OWN1"])
def test_a_set_can_be_the_pathway(annotated, name):
    study, sets, file = annotated
    roles = {"sources": study.regulators, "targets": {"gene_set": name}}
    result = study.infer("ggm", gene_sets=file, roles=roles)
    assert set(result.genes.query("role in ['target', 'both']")["gene"]) == sets["own1"]


def test_an_unknown_set_is_refused(annotated):
    study, _, file = annotated
    recipe = {"engine": "ggm", "roles": {"targets": {"gene_set": "own11"}}}
    with pytest.raises(UserError, match="Add the file as gene_sets"):
        grnflow.infer(study.frame, recipe)
    with pytest.raises(UserError, match="Did you mean own1"):
        grnflow.infer(study.frame, recipe | {"gene_sets": file})
