"""Tables of edges, as tools and databases write them."""

import numpy as np
import pandas as pd
import pytest

from grnflow.core.audit import Audit
from grnflow.errors import UserError
from grnflow.inputs import IdMatcher, read_edges
from grnflow.recipe.genes import EdgeFile

REGULATORS = ["AT1G01010", "AT1G02010", "AT1G03010"]
TRUE = [(REGULATORS[number % 3], f"AT1G{number:02}010") for number in range(4, 13)]
FALSE = [(REGULATORS[(number + 1) % 3], f"AT1G{number:02}010") for number in range(4, 13)]


def read(inputs, text, name="edges.txt", genes=(), **keys):
    inputs.audit = Audit()
    file = EdgeFile(path=inputs.folder / inputs.write(name, text), **keys)
    return read_edges(file, inputs.audit, IdMatcher(genes))


def truth(inputs, clean, text, sources=REGULATORS, **keys):
    edges = {"path": inputs.write("gold.txt", text), **keys}
    study = inputs.study(clean, roles={"sources": sources}, evaluate={"edges": edges})
    return sorted(map(tuple, study.expression.genes[study.truth.edges]))


def lines(form, pairs=TRUE):
    return "".join(form.format(*pair, row=row) + "\n" for row, pair in enumerate(pairs))


def matrix():
    table = pd.DataFrame(0, REGULATORS, [target for _, target in TRUE])
    for number, pair in enumerate(TRUE):
        table.loc[pair] = (-1) ** number
    return table


@pytest.mark.parametrize(
    ("name", "text", "more"),
    [
        ("plain.tsv", "NA\tB\nB\t1E5\n", {}),
        ("dream.tsv", "NA\tB\t1\nB\t1E5\t1\nB\tNA\t0\n", {}),
        ("beeline.csv", "Gene1,Gene2,Type\nNA,B,+\nB,1E5,-\n", {"sign": [1, -1]}),
        ("turned.csv", "Known edges\nTarget gene,Sign,TF\nB,+,NA\n1E5,-,B\n", {"sign": [1, -1]}),
        ("unsure.tsv", "regulator\ttarget\tsign\nNA\tB\t0\nB\t1E5\t-1\n", {"sign": [0, -1]}),
        ("signed.tsv", "NA\tB\t-1\nB\t1E5\t1\nB\tNA\t0\n", {"sign": [-1, 1]}),
        ("net.sif", "NA pd B\nB pd 1E5\n", {}),
        ("signed.sif", "NA activates B\nB represses 1E5\n", {"sign": [1, -1]}),
        ("sif.txt", "NA pd B\nB pd 1E5\n", {}),
        ("scored.txt", "NA B 0.5\nB 1E5 -2e-1\n", {"weight": [0.5, -0.2], "sign": [1, -1]}),
        ("odd.tsv", "a\tb\tc\nNA\tB\t0.5\nB\t1E5\t0.2\n", {"weight": [0.5, 0.2]}),
        (
            "genie3.txt",
            '"regulatoryGene" "targetGene" "weight"\n"1" "NA" "B" 0.5\n"2" "B" "1E5" 0.2\n',
            {"weight": [0.5, 0.2]},
        ),
        ("scenic.csv", ";TF;target;importance\n0;NA;B;0,5\n1;B;1E5;0,2\n", {"weight": [0.5, 0.2]}),
        (
            "aracne.txt",
            "Regulator,Target,pvalue,MI\nNA,B,0,0.5\nB,1E5,0,0.2\n",
            {"weight": [0.5, 0.2]},
        ),
        (
            "inferelator.csv",
            "target,regulator,var.exp,combined_confidences\nB,NA,0.1,0.5\n1E5,B,0.3,0.2\n",
            {"weight": [0.5, 0.2]},
        ),
        ("facts.csv", "source,target,is_stimulation,PMID\nNA,B,0,123\nB,1E5,1,456\n", {}),
    ],
)
def test_edge_lists(inputs, name, text, more):
    wanted = {"source": ["NA", "B"], "target": ["B", "1E5"]}
    assert read(inputs, text, name).table.to_dict("list") == wanted | more


def test_our_own_edges_keep_their_direction(inputs):
    text = "source\ttarget\tdirected\tsign\tscore\n'=A\tB\ttrue\t1\t1\nB\tC\tfalse\t-1\t0\n"
    assert read(inputs, text).table.to_dict("split")["data"] == [
        ["=A", "B", True, 1, 1],
        ["B", "C", False, -1, 0],
    ]


GOLD = {
    "marked": "TF target is_edge\n" + lines("{} {} 1") + lines("{} {} 0", FALSE),
    "marked in words": "a,b,ok\n" + lines("{},{},False", FALSE) + lines("{},{},True"),
    "marked beside scores": "TF,gene,z,label\n"
    + lines("{},{},2.{row},1")
    + lines("{},{},3.{row},0", FALSE),
    "weights of zero": lines("{},{},0.5") + lines("{},{},0", FALSE),
    "target first": lines("{1},{0}"),
    "target first, vague header": "gene1,gene2\n" + lines("{1},{0}"),
    "later columns": "TF,kind,n,TARGET,gene_id\n" + lines("query {row},bound,7,{1},{0}"),
    "symbols before ids": lines("Reg{row},{0},Tar{row},{1}"),
    "row numbers": lines("{row},{0},{1}"),
    "a relation between": lines("{0}\tcontrols\t{1}"),
    "a title": "Table 3,known edges\nTF,target\n" + lines("{},{}"),
    "repeats": lines("{},{}") * 2,
    "matrix": matrix().to_csv(),
    "matrix, targets in rows": matrix().T.to_csv(sep="\t", index_label=False),
    "matrix with notes and totals": pd.concat([matrix().T, matrix().T.sum().to_frame("Total").T])
    .assign(note="seen")
    .to_csv(),
    "units, a doubt and a total": "TF,target,score,is_edge\n,,z,flag\n"
    + lines("{},{},0.{row}5,0", FALSE)
    + lines("{},{},0.5,1", TRUE[1:])
    + lines("{},{},NA,probably", TRUE[:1])
    + "Total,,9.5,8\n",
    "square matrix": matrix().T.reindex(columns=[*REGULATORS, *matrix()]).to_csv(),
}


@pytest.mark.parametrize("form", GOLD)
def test_a_gold_standard_gives_its_true_edges(inputs, clean, form):
    assert truth(inputs, clean, GOLD[form]) == sorted(TRUE)
    assert ("swapped" in inputs.said) == form.startswith("target first")
    assert ("9 repeated lines" in inputs.said) == (form == "repeats")


def test_few_targets_beside_a_third_column_stay_the_targets(inputs, clean):
    pairs = [(target, source) for source, target in TRUE]
    text = lines("{},{},paper{row}", pairs)
    assert truth(inputs, clean, text, "all") == sorted(pairs)
    assert list(read(inputs, text).table["target"]) == [target for _, target in pairs]


def test_keys_name_the_columns(inputs, clean):
    text = "x,y,a,b\n" + lines("{1},{0},0,1") + lines("{1},{0},1,0", FALSE)
    assert truth(inputs, clean, text, "all", source="y", weight="b") == sorted(TRUE)
    assert truth(inputs, clean, text, "all", target="1", weight="a") == sorted(FALSE)
    turned = truth(inputs, clean, matrix().to_csv(), "all", source="columns")
    assert turned == sorted(pair[::-1] for pair in TRUE)
    with pytest.raises(UserError, match="no column 'z'"):
        truth(inputs, clean, text, source="z")


def test_a_matrix_keeps_its_signs_and_weights(inputs):
    table = read(inputs, (matrix() / 4).to_csv()).distinct().set_index(["source", "target"])
    assert table.loc[TRUE].to_dict("list") == {"weight": [0.25] * 9, "sign": [1, -1] * 4 + [1]}


def test_an_edge_keeps_its_strongest_line_and_an_undisputed_sign(inputs):
    text = "TF,target,p_value,sign\nA,B,0.1,+\nA,B,0.001,-\nA,C,0.01,-\nA,C,0.1,\n"
    edges = read(inputs, text)
    assert edges.lowest_first
    assert list(edges.distinct()["sign"]) == [0, -1]
    np.testing.assert_allclose(edges.distinct()["weight"], [3, 2])


def test_a_long_table_is_judged_from_all_over(inputs):
    pairs = [(f"r{number // 100}", f"g{number}") for number in range(5000)]
    text = lines("{}\t{}\t1", pairs[:2500]) + lines("{}\t{}\t0", pairs[2500:])
    assert list(read(inputs, text).table.itertuples(index=False)) == pairs[:2500]


def test_yeast_proteins_stand_for_their_genes(inputs, clean):
    clean = clean.rename({REGULATORS[0]: "GCN4"})
    assert truth(inputs, clean, "Gcn4p,AT1G04010\n", "all") == [("GCN4", "AT1G04010")]
