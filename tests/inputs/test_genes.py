"""Gene lists, id matching, promoters, symbols and known edges."""

import json
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from grnflow.core.audit import Audit
from grnflow.errors import UserError
from grnflow.inputs import IdMatcher
from grnflow.pipeline import make_study
from grnflow.recipe import yaml

FIRST = ["AT1G01010", "AT1G02010", "AT1G03010"]


def sources(inputs, data, genes, *more, **keys):
    study = inputs.study(data, *more, roles={"sources": genes}, **keys)
    return sorted(study.expression.genes[study.roles.sources])


def test_ids_match_by_the_strictest_rule_that_is_unambiguous():
    genes = [
        "Abc1",
        "ABC1",
        "ENSG00000141510.17",
        "Nkx2.1",
        "AT1G01010.1",
        "AT1G01010.2",
        "g1",
        "g2",
    ]
    matcher = IdMatcher(genes, {"ENSG00000141510.17": "TP53", "g1": "TWO", "g2": "TWO"})
    wanted = {
        "ABC1": "ABC1",
        "abc1": None,
        "G1": "g1",
        "ensg00000141510": genes[2],
        "ENSG00000141510.3": genes[2],
        "Tp53": genes[2],
        "Nkx2.5": None,
        "AT1G01010": None,
        "TWO": None,
    }
    assert matcher.match(wanted) == list(wanted.values())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# mine\r\n\xa0AT1G01010 \r\n\r\nat1g02010\r\nAT1G03010.1\r\nAT1G01010",
        "Gene ID\nAT1G01010\nAT1G02010\nAT1G03010\n",
        "AT1G01010, AT1G02010, AT1G03010",
        '"x"\n"1" "AT1G01010"\n"2" "AT1G02010"\n"3" "AT1G03010"\n',
        "Our list\nFamily;Locus\nERF;AT1G01010\nMYB;AT1G02010\nMYB;AT1G03010\n",
        "TF_ID\tGene_ID\n" + "".join(f"{gene}.1\t{gene}\n" for gene in FIRST),
        "AT1G01010  # the first\nAT1G02010\nAT1G03010\n",
    ],
)
def test_a_list_as_people_save_it(inputs, clean, text):
    assert sources(inputs, clean, inputs.write("list.txt", text)) == FIRST
    assert "left out" not in inputs.said


def test_unmatched_ids_are_listed(inputs, clean):
    assert (
        sources(inputs, clean, inputs.write("list.txt", "\n".join(["AT9G1", *FIRST, "2-Sep"])))
        == FIRST
    )
    assert "AT9G1, 2-Sep" in inputs.said
    assert "into dates" in inputs.said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "empty"),
        ("gene\n", "empty|none of its ids"),
        ("LOC_Os01g01010\n", "LOC_Os01g01010.*AT1G01010"),
        ("AT1G01010\tAT1G02010\nAT1G03010\tAT1G04010\n", "column: 1"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(inputs, clean, text, cause):
    with pytest.raises(UserError, match=cause):
        sources(inputs, clean, inputs.write("list.txt", text))


def test_a_column_can_be_chosen(inputs, clean):
    inputs.write("list.txt", "tf\ttarget\nAT1G01010\tAT1G02010\nAT1G01010\tAT1G03010\n")
    assert sources(inputs, clean, {"path": "list.txt", "column": "tf"}) == FIRST[:1]


def test_symbols_name_genes_and_translate_lists(inputs, clean):
    inputs.write("symbols.csv", "Symbol,Locus\nNAC1,At1g01010\n'=ARV1,AT1G02010\n")
    matrix, symbols = inputs.write("a.csv", clean.to_csv()), {"symbols": "symbols.csv"}
    assert inputs.study(matrix, symbols).symbols == {FIRST[0]: "NAC1", FIRST[1]: "=ARV1"}
    assert sources(inputs, matrix, ["nac1"], symbols) == FIRST[:1]


def test_a_list_restricts_the_roles_but_not_the_matrix(inputs, clean):
    study = inputs.study(clean, roles={"sources": FIRST}, prepare={"genes": clean.index[1:5]})
    assert (len(study.roles.sources), len(study.roles.targets)) == (2, 4)
    assert len(study.expression.genes) == 12


def test_a_role_of_dropped_genes_says_why(inputs, clean):
    clean.iloc[0] = 5
    with pytest.raises(UserError, match=r"AT1G01010.*same value"):
        sources(inputs, clean, FIRST[:1])


def test_a_motif_is_found_on_either_strand(inputs, clean):
    inputs.write(
        "up.fa",
        ">AT1G01010 forward\nAATTG\nACCAA\n>chr1|AT1G02010.1|reverse\nccagtcaacc\n"
        ">AT1G03010\nAATTGACNAA\n>AT1G04010\nAATTGACGAA\n>other\nTTGACC\n",
    )
    assert sources(inputs, clean, {"promoters": "up.fa", "motif": "TTGACY"}) == FIRST[:2]
    with pytest.raises(UserError, match="none of the 4 genes"):
        sources(inputs, clean, {"promoters": "up.fa", "motif": "CACGTG"})


def test_a_gold_standard_is_matched_and_counted(inputs, clean):
    a, b, c = FIRST
    inputs.write("gold.tsv", f"{a}\t{b}\n{a.lower()}\t{b}\n{c}\t{c}\n{c}\tAT9G1\n{c}\t{a}\n")
    study = inputs.study(clean, evaluate={"edges": "gold.tsv", "regulators": [a, "AT9G1"]})
    assert sorted(study.expression.genes[study.truth.edges].tolist()) == [[a, b], [c, a]]
    assert (study.truth.edges_missing, study.truth.regulators_missing) == (1, 1)
    with pytest.raises(UserError, match=r"G1, G2.*AT1G01010"):
        inputs.study(clean, evaluate={"edges": inputs.write("gold.tsv", "G1\tG2\n")})


def test_simulated_targets_have_their_parents_as_true_regulators(inputs):
    recipe = inputs.recipe(inputs={"simulate": "six-node"}, roles={"targets": ["A21", "A22"]})
    dataset = recipe.inputs.simulate.simulate(np.random.default_rng(0))
    study = make_study(dataset, recipe, Audit())
    assert list(study.expression.genes[study.truth.regulators]) == ["A11"]
    assert len(study.truth.edges) == len(dataset.true_edges)


@pytest.mark.parametrize("line", ["{0},{1}", "{1}.0"])
def test_entrez_ids_beside_row_numbers_or_as_floats(inputs, clean, line):
    clean.index = [*range(1, 11), 672, 7157]
    lines = [line.format(*pair) for pair in enumerate([7157, 672, 999, 998], start=1)]
    study = inputs.study(clean, roles={"sources": inputs.write("tfs.csv", "\n".join(lines))})
    assert set(study.expression.genes[study.roles.sources]) == {"672", "7157"}


@pytest.mark.parametrize(
    ("compound", "part"),
    [
        ("gene-LOC12|LOC12", "LOC12"),
        ("TP53|7157", "7157"),
        ("gene:Solyc01g005000", "Solyc01g005000"),
        ("ENSG00000141510.3_TP53", "ENSG00000141510"),
        ("NM_1 // TP53 // tumor protein", "tp53"),
        ("AT1G01010 (NAC001)", "NAC001"),
        ("Gcn4p", "GCN4"),
        ("SOX2(+)", "SOX2"),
    ],
)
def test_a_compound_id_matches_its_parts(compound, part):
    assert IdMatcher([compound, "other"]).find(part) == [compound]
    assert IdMatcher([part, "other"]).find(compound) == [part]


def test_parts_that_fit_several_genes_or_are_no_ids_match_none():
    matcher = IdMatcher(["sp|P1|A", "sp|P2|B", "5", "C", "D", "244901", "tA"])
    assert matcher.match(["sp", "HGNC:5", "C /// D", "244901_at", "tA(UGC)B"]) == [None] * 5


def listed(inputs, clean, **columns):
    """The genes with these columns. The first three rows are the ones that pass."""
    rows = {name: [cells[0]] * 3 + [cells[-1]] * 9 for name, cells in columns.items()}
    return inputs.write("list.csv", pd.DataFrame(rows, clean.index).to_csv())


@pytest.mark.parametrize(
    "columns",
    [
        {"Is TF?": ["Yes", "No"], "Tested?": ["No", "Yes"]},
        {"is_tf": [1, 0]},
        {"log2FoldChange": [2, 0.1], "pvalue": [1e-9, 0.4], "padj": [1e-5, "NA"]},
        {"logFC": [2, 0.1], "adj.P.Val": [0.01, 0.6]},
        {"P.Value": [0.01, 0.6]},
        {"q_value": [0.01, 0.06], "significant": ["yes", "no"]},
        {"change": ["Up", "NS"]},
    ],
)
def test_a_table_that_rejects_its_rows_is_refused_with_the_line_to_write(inputs, clean, columns):
    with pytest.raises(UserError, match="only 3 of its 12") as refusal:
        sources(inputs, clean, listed(inputs, clean, **columns))
    line = re.search(r"write (\{.*\});", str(refusal.value))[1]
    assert sources(inputs, clean, yaml.parse(line, "line").data) == FIRST
    assert len(sources(inputs, clean, {"path": "list.csv", "where": {}})) == 12


@pytest.mark.parametrize(
    "columns",
    [
        {"padj": [0.001, 0.09]},
        {"FDR": [0.001, 0.2]},
        {"pvalue": [0.001, 0.04], "padj": [0.01, 0.7]},
        {"log2FoldChange": [2, -1], "padj": [0.01, 0.7]},
        {"padj_root": [0.01, 0.9], "padj_leaf": [0.9, 0.01]},
        {"Is TF?": ["Yes"], "Has a motif?": ["Yes", "No"]},
    ],
)
def test_a_table_that_was_filtered_is_used_as_it_is(inputs, clean, columns):
    assert len(sources(inputs, clean, listed(inputs, clean, **columns))) == 12
    assert "where" not in inputs.said


def test_where_chooses_rows(inputs, clean):
    table = pd.DataFrame({"lfc": np.arange(12) - 5.5, "family": ["MYB", "NAC", "ERF"] * 4})
    path = inputs.write("list.csv", table.set_axis(clean.index).to_csv(sep=";", decimal=","))
    where = {"lfc": ["< -3", ">= 4.5"], "Family": "!= erf"}
    assert sources(inputs, clean, {"path": path, "where": where}) == list(clean.index[[0, 1, 10]])
    for where, cause in [
        ({"lfc": "< low"}, "needs a number"),
        ({"family": "WRKY"}, "MYB, NAC, ERF"),
        ({"famly": "MYB"}, "Did you mean family"),
    ]:
        with pytest.raises(UserError, match=cause):
            sources(inputs, clean, {"path": path, "where": where})


def test_a_list_that_matches_nothing_shows_its_ids(inputs, clean):
    text = "Species\tSymbol\n" + "".join(f"Mus_musculus\tSox{n}\n" for n in range(9))
    with pytest.raises(UserError, match="It has Sox0, Sox1, Sox2"):
        sources(inputs, clean, inputs.write("list.txt", text))


@pytest.mark.parametrize("key", ["sources", "regulators", "edges", "symbols", "samples"])
@pytest.mark.parametrize("between", [" = ", "=", ",", "\n"])
def test_the_lines_of_a_file_that_is_no_list_are_not_repeated(inputs, clean, key, between):
    """A stranger's matrix can name its genes and samples after lines that such a file will have."""
    pairs = [
        ("user", "hidden1"),
        ("token", "hiddenXy"),
        ("hidden_host", "hidden.lab"),
        ("on", "off"),
    ]
    inputs.write("some.ini", "[default]\n" + "".join(f"{between.join(pair)}\n" for pair in pairs))
    names = ["[default]", "on", "off"]
    table = clean.rename(index=dict(zip(clean.index, names, strict=False)), columns={"S01": "on"})
    section = {"sources": "roles", "regulators": "evaluate", "edges": "evaluate"}.get(key, "inputs")
    with suppress(UserError):
        inputs.study(inputs.write("a.csv", table.to_csv()), **{section: {key: "some.ini"}})
    assert "hidden" not in json.dumps(inputs.audit.events)
