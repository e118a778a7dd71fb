"""A table as people save it reads as the clean one, or is refused with its cause."""

import bz2
import datetime
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grnflow.core.cells import guard
from grnflow.errors import UserError
from grnflow.recipe.load import read


def tsv(frame, **options):
    return frame.to_csv(sep="\t", lineterminator="\n", **options)


def with_columns(frame, **columns):
    return pd.concat([pd.DataFrame(columns, frame.index), frame], axis=1)


def below_header(text, line):
    return text.replace("\n", f"\n{line}\n", 1)


def assert_same(got, wanted):
    pd.testing.assert_frame_equal(
        got,
        wanted,
        check_names=False,
        check_dtype=False,
        check_index_type=False,
        check_column_type=False,
        check_exact=True,
    )


SAVINGS = {
    "csv": lambda f: f.to_csv(),
    "bars": lambda f: f.to_csv(sep="|"),
    "aligned with spaces": lambda f: f.rename_axis(None).to_string(),
    "spaces after commas": lambda f: f.to_csv().replace(",", ", "),
    "write.table": lambda f: f.to_csv(sep=" ", index_label=False, quoting=2),
    "write.table through Excel": lambda f: tsv(f, index_label=False).replace("\n", "\t\n", 1),
    "write.table, row numbers": lambda f: tsv(f.reset_index(), index_label=False),
    "write.csv2": lambda f: f.to_csv(sep=";", decimal=",", index_label="", quoting=2),
    "quoted decimal commas": lambda f: f.to_csv(decimal=","),
    "row numbers": lambda f: f.reset_index().to_csv(),
    "named row numbers": lambda f: f.reset_index().to_csv(index_label="Nr"),
    "utf-16": lambda f: tsv(f).encode("utf-16"),
    "cp1252 title": lambda f: ("Seedlings at 4 °C, 50 µM\n\n" + tsv(f)).encode("cp1252"),
    "old Mac": lambda f: tsv(f).replace("\n", "\r"),
    "Excel": lambda f: "\ufeff" + f.to_csv().replace("\n", ",,\r\n") + ",,,\r\n",
    "trailing tabs below the header": lambda f: (
        tsv(f).replace("\n", "\t\n").replace("\t\n", "\n", 1)
    ),
    "gzip": lambda f: gzip.compress(tsv(f).encode()),
    "bzip2, level 1": lambda f: bz2.compress(tsv(f).encode(), 1),
    "xz": lambda f: lzma.compress(tsv(f).encode()),
    "comments": lambda f: '# made by "us\n' + below_header(tsv(f), "# a remark"),
    "commented header": lambda f: "#" + tsv(f),
    "title with a number": lambda f: "Exported\t2024\n" + tsv(f),
    "groups above": lambda f: "\t" + "\t".join(["cold"] * 12 + ["warm"] * 12) + "\n" + tsv(f),
    "units below": lambda f: below_header(tsv(f), "unit" + "\tlog2" * 24),
    "totals": lambda f: tsv(pd.concat([f, f.sum().to_frame("Total").T])),
    "annotation": lambda f: with_columns(
        f, Chr=1, Length=range(700, 712), note='5" end,\nlong'
    ).to_csv(),
    "annotation first": lambda f: tsv(
        with_columns(f, note="kinase").reset_index().iloc[:, [1, 0, *range(2, 26)]], index=False
    ),
    "statistics beside": lambda f: tsv(f.assign(log2FoldChange=1.5, padj=0.01)),
    "Entrez ids beside": lambda f: tsv(with_columns(f, ENTREZID=range(800, 812))),
    "BioMart columns": lambda f: tsv(
        with_columns(f, **{"Gene start (bp)": 0, "percentage_gene_gc_content": 41.5, "gene_chr": 0})
    ),
    "unknown whole numbers": lambda f: tsv(with_columns(f, exons=range(3, 15)).assign(cluster=2)),
    "limma beside": lambda f: tsv(f.assign(logFC=1.5, t=2.5, FDR=0.01, B=-0.5)),
    "detection p-values": lambda f: tsv(f.join((f / 100).add_suffix(".Detection Pval"))),
    "symbols and Entrez ids": lambda f: tsv(
        with_columns(f, Entrez_Gene_Id=np.arange(800.0, 812)), index_label="Hugo_Symbol"
    ),
    "replicate numbers": lambda f: below_header(tsv(f), "replicate" + "\t1\t2" * 12),
    "footnotes": lambda f: f.to_csv() + "\nValues are log2, by RMA.\nSee the methods\n",
    "samples in rows, with facts": lambda f: with_columns(f.T, tissue="root", batch=0).to_csv(),
    "a remark beside": lambda f: tsv(f).replace("\nAT1G03", "\t\tcheck this\nAT1G03"),
    "samples in rows": lambda f: f.T.to_csv(),
    "statistics with a suffix": lambda f: tsv(
        with_columns(f, logFC_WT=1.5, logCPM_WT=f["S01"] + 0.1, PValue_WT=0.2, FDR_WT=0.3)
    ),
    "bounds": lambda f: tsv(
        f.join([(f - 1).add_suffix("_conf_lo"), (f + 1).add_suffix("_conf_hi")])
    ),
    "variances": lambda f: tsv(f.join((f * 1.1).add_suffix("_count_variance"))),
    "errors": lambda f: tsv(f.join((f / 9).add_suffix("_sd"))),
    "other measures": lambda f: tsv(f.join((2**f).add_suffix("_FPKM"))),
    "means of replicates": lambda f: tsv(f.assign(S_mean=f.mean(axis=1), sd_S=f.mean(axis=1))),
    "detection": lambda f: tsv(f.join((f / 100).add_suffix(".Detection"))),
    "limma's contrasts": lambda f: tsv(
        f.assign(**dict.fromkeys(["Coef.KO", "t.KO", "B.KO", "p.value.KO", "FDR.KO"], f["S01"] + 1))
    ),
    "dashes": lambda f: tsv(with_columns(f, class_code="-", tss_id="-", ref_id="-")),
    "GCT 1.2": lambda f: (
        "#1.2\n12\t24\n" + tsv(with_columns(f, Description=range(12)), index_label="NAME")
    ),
    "GCT 1.3": lambda f: (
        "#1.3\n12\t24\t1\t1\n"
        + below_header(tsv(with_columns(f, band=7), index_label="id"), "dose\tna" + "\t5" * 24)
    ),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_saving_reads_as_the_clean_table(inputs, clean, saving):
    assert_same(inputs.matrix(inputs.write("data.txt", SAVINGS[saving](clean))), clean)


FAULTS = {
    "is empty": lambda f: "",
    "no rows": lambda f: tsv(f.iloc[:0]),
    "3 samples": lambda f: tsv(f.iloc[:, :3]),
    r"line 4 \(AT1G03010\), column S01: 'x": lambda f: tsv(f).replace("03010\t", "03010\tx"),
    "gene AT1G02010, sample S03: the value is -inf": lambda f: tsv(
        f.replace(f.iloc[1, 2], -np.inf)
    ),
    "line 13 .* has 24 cells": lambda f: tsv(f).rpartition("\t")[0],
    "line 4 .* has 26 cells": lambda f: tsv(f).replace("03010\t", "03010\t1\t"),
    "line 4: a quote": lambda f: tsv(f).replace("AT1G03", '"AT1G03'),
    "called S01": lambda f: tsv(f.rename(columns={"S02": "S01"})),
    "column 3 holds numbers but has no heading": lambda f: tsv(f.rename(columns={"S02": ""})),
    "no gene ids": lambda f: tsv(f, header=False, index=False),
    "no column of gene ids": lambda f: tsv(f, index=False),
    "truncated": lambda f: gzip.compress(tsv(f).encode())[:-40],
    "git lfs pull": lambda f: "version https://git-lfs.github.com/spec/v1\nsize 5\n",
    "web page": lambda f: "<!DOCTYPE html><title>Sign in</title>",
    "not a workbook": lambda f: b"PK\x03\x04 and little else",
    "no columns of numbers": lambda f: "\n".join(f.index),
    "differential": lambda f: tsv(f.iloc[:, :3].set_axis(["baseMean", "pvalue", "padj"], axis=1)),
    "declares 15 rows .* holds 12": lambda f: "#1.2\n15\t24\n" + tsv(with_columns(f, about="")),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_refused_with_its_cause(inputs, clean, cause):
    with pytest.raises(UserError, match=cause):
        inputs.matrix(inputs.write("data.txt", FAULTS[cause](clean)))


@pytest.mark.parametrize(("grouping", "decimal"), [(",", "point"), (".", "comma")])
def test_grouped_thousands_need_the_decimal_mark(inputs, counts, grouping, decimal):
    inputs.write("data.tsv", tsv(counts.map(lambda count: f"{count:,}".replace(",", grouping))))
    with pytest.raises(UserError, match="decimal: point"):
        inputs.matrix("data.tsv")
    assert_same(inputs.matrix({"path": "data.tsv", "decimal": decimal}), counts)


def test_thousands_that_cannot_be_fractions_are_read(inputs, counts):
    for spell in ("{:,.1f}".format, lambda count: f"{count:,}".replace(",", "\xa0")):
        assert_same(inputs.matrix(inputs.write("data.tsv", tsv(counts.map(spell)))), counts)


def test_missing_cells_stay_missing(inputs, clean):
    cells = clean.astype(object)
    for at, spelling in enumerate(["NA", "", "null", "#N/A", " NaN ", "#DIV/0!"]):
        cells.iloc[at, -1 - at] = spelling
        clean.iloc[at, -1 - at] = np.nan
    assert_same(inputs.matrix(inputs.write("data.tsv", tsv(cells))), clean)
    assert "6 missing values" in inputs.said


def test_ids_stay_text(inputs, clean):
    clean.index = [
        "NA",
        "nan",
        "TRUE",
        "007",
        "1E5",
        "Abc1",
        "ABC1",
        "t A",
        "=1+1",
        'a"b',
        "<b>",
        "None",
    ]
    assert_same(inputs.matrix(inputs.write("data.csv", clean.rename(guard).to_csv())), clean)


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.text("ab1 ,;\"'|.-", max_size=6).map("G{}1".format),
        min_size=12,
        max_size=12,
        unique=True,
    ),
    st.sampled_from("\t,;"),
)
def test_any_ids_survive_any_separator(inputs, clean, ids, separator):
    frame = clean.set_axis(ids).rename_axis("gene")
    assert_same(inputs.matrix(inputs.write("data.txt", frame.to_csv(sep=separator))), frame)


def test_numbers_may_label_genes_and_samples(inputs, counts):
    counts.index, counts.columns = map(str, range(7157, 7169)), map(str, range(0, 48, 2))
    for corner in ("", "Entrez_Gene_Id", "X", "Unnamed: 0", "locus_tag", "Gene/Sample"):
        assert_same(inputs.matrix(inputs.write("a.tsv", tsv(counts, index_label=corner))), counts)


def test_the_recipe_settles_the_layout(inputs, counts):
    counts.index = list(map(str, range(7157, 7169)))
    inputs.write("a.tsv", "x\ty\n" + tsv(counts.assign(age=3), index_label="key"))
    file = {"path": "a.tsv", "header": 2, "ids": "key", "columns": list(counts)}
    assert_same(inputs.matrix(file), counts)
    with pytest.raises(UserError, match="no use for layer"):
        inputs.matrix(file | {"layer": "counts"})


def test_orientation_follows_the_evidence(inputs, clean):
    clean.index, clean.columns = list("abcdefghijkl"), clean.columns + "x"
    inputs.write("a.csv", clean.T.to_csv())
    assert_same(inputs.matrix("a.csv", roles={"sources": ["B", "c"]}), clean)
    assert_same(inputs.matrix({"path": "a.csv", "orientation": "samples-in-rows"}), clean)
    assert_same(inputs.matrix(inputs.write("b.csv", clean.T.to_csv(index_label="Sample"))), clean)
    assert_same(inputs.matrix(inputs.write("c.csv", clean.to_csv())), clean)
    assert "orientation: samples-in-rows" in inputs.said
    clean.index = ["Rpl3", "Slc2a1", "Foxp3", *clean.index[3:]]
    assert_same(inputs.matrix(inputs.write("d.csv", clean.T.to_csv())), clean)


def test_dream_tables_have_no_row_labels(inputs, clean):
    got = inputs.matrix(inputs.write("dream.tsv", tsv(clean.T, index=False)))
    assert_same(got.set_axis(clean.columns, axis=1), clean)


def test_a_workbook_is_read_from_the_sheet_with_the_table(inputs, clean):
    with pd.ExcelWriter(inputs.folder / "a.xlsx") as book:
        pd.DataFrame({"Legend": ["See table S2"]}).to_excel(book, sheet_name="Notes")
        clean.to_excel(book, sheet_name="S2", startrow=2, startcol=1)
    assert_same(inputs.matrix("a.xlsx"), clean)
    with pd.ExcelWriter(inputs.folder / "a.xlsx", mode="a") as book:
        (-clean).to_excel(book, sheet_name="S3")
    with pytest.raises(UserError, match=r"S2, S3.*sheet:"):
        inputs.matrix("a.xlsx")
    assert_same(inputs.matrix({"path": "a.xlsx", "sheet": "S3"}), -clean)


@pytest.mark.parametrize(
    ("name", "date"), [("a.xlsx", datetime.date(2020, 3, 1)), ("a.csv", "1-Mar")]
)
def test_date_ids_are_reported_and_kept_apart(inputs, clean, name, date):
    clean.index = [*clean.index[:-2], date, date]
    (clean.to_excel if name == "a.xlsx" else clean.to_csv)(inputs.folder / name)
    got = inputs.matrix(name)
    assert list(got.index[-2:]) == [f"{date} #1", f"{date} #2"]
    assert "2 gene ids into dates" in inputs.said


def test_a_row_that_is_commented_out_is_named(inputs, clean):
    text = "# a remark\n" + tsv(clean).replace("AT1G03010", "#AT1G03010")
    assert len(inputs.matrix(inputs.write("data.tsv", text))) == len(clean) - 1
    assert "rows left out as comments: #AT1G03010;" in inputs.said


@pytest.mark.parametrize(("gene", "quoting"), [("!bang", 0), ("^HAT", 0), ("#hash", 2)])
def test_a_gene_that_begins_like_a_comment_is_kept(inputs, clean, gene, quoting):
    for row in (0, 5, 11):
        table = clean.rename({clean.index[row]: gene})
        assert_same(inputs.matrix(inputs.write("data.tsv", tsv(table, quoting=quoting))), table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_greek_letters_survive(inputs, clean, encoding):
    table = clean.rename({clean.index[0]: "IL-1β"})
    assert_same(inputs.matrix(inputs.write("Δhog1.tsv", tsv(table).encode(encoding))), table)
    text = "inputs: {expression: Δhog1.tsv}\nengine: direct\n".encode(encoding)
    assert read(inputs.folder / inputs.write("r.yaml", text)).data["inputs"]["expression"][0] == "Δ"


def test_compression_is_known_by_the_content(inputs, clean):
    assert_same(inputs.matrix(inputs.write("unpacked.tsv.gz", tsv(clean))), clean)


@pytest.mark.parametrize("piece", [b"0\t", b"G\n", b"G" + b"\t0" * 999 + b"\n"])
def test_a_file_may_not_expand_beyond_the_budget(inputs, piece):
    member = gzip.compress(piece * (1_000_000 // len(piece)))
    for size in (25, 10_000):  # megabytes
        with pytest.raises(UserError, match=r"expands.*compute\.memory"):
            inputs.matrix(inputs.write("a.tsv.gz", member * size), compute={"memory": "100MB"})


@pytest.fixture
def profiled():
    """Linear values of 120 genes, whose levels differ as real genes' do, in 6 samples."""
    rng = np.random.default_rng(0)
    values = rng.lognormal(3, 2, (120, 1)) * rng.lognormal(0, 0.4, (120, 6))
    names = ["WT_SD_1", "WT_SD_2", "WT_LD_1", "WT_LD_2", "STAT_KO", "pollen"]
    return pd.DataFrame(values.round(3), [f"G{gene}" for gene in range(120)], names)


FOREIGN = {
    "a probability": lambda rng: rng.random(120).round(3),
    "an effect": lambda rng: rng.normal(0, 1, 120).round(3),
    "a share": lambda rng: rng.normal(4500, 50, 120).round(1),
    "a code": lambda rng: rng.choice(["1.2.3", "35.2", "7", "29.5.11", "35.1"], 120),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_a_column_is_judged_by_its_values(inputs, profiled, kind):
    column = FOREIGN[kind](np.random.default_rng(1))
    for table in (with_columns(profiled, Mystery=column), profiled.assign(Mystery=column)):
        assert_same(inputs.matrix(inputs.write("a.tsv", tsv(table))), profiled)
        assert "not samples: Mystery" in inputs.said


def test_odd_samples_are_still_samples(inputs, profiled):
    profiled["WT_SD_1"] = (profiled["WT_SD_1"] / 50).round(3)
    profiled["pollen"] = np.random.default_rng(1).permutation(profiled["pollen"])
    assert_same(inputs.matrix(inputs.write("a.tsv", tsv(profiled))), profiled)


@pytest.mark.parametrize(
    "names", [list("ABCDEF"), ["LR_1", "LR_2", "STAT_1", "LFC_1", "Day", "Night"]]
)
def test_samples_may_be_named_like_statistics(inputs, profiled, names):
    table = profiled.set_axis(names, axis=1)
    assert_same(inputs.matrix(inputs.write("a.tsv", tsv(table.assign(logFC=1.5, FDR=0.1)))), table)


def test_a_table_of_log_ratios_is_a_matrix(inputs, clean):
    table = clean.add_prefix("log2FC_")
    assert_same(inputs.matrix(inputs.write("a.tsv", tsv(table))), table)


def test_the_results_of_cuffdiff_are_no_matrix(inputs, clean):
    names = ["value_1", "value_2", "log2(fold_change)", "test_stat", "p_value", "q_value"]
    table = clean.iloc[:, :6].set_axis(names, axis=1).assign(test_stat="-nan", significant="no")
    with pytest.raises(UserError, match="differential"):
        inputs.matrix(inputs.write("gene_exp.diff", tsv(table)))


@pytest.mark.parametrize("sources", ["all", ["GC", "sd"]])
def test_genes_in_columns_may_be_named_like_annotation(inputs, clean, sources):
    table = clean.rename(dict(zip(clean.index[[0, 4, 11]], ["GC", "sd", "row"], strict=True)))
    inputs.write("a.csv", with_columns(table.T, batch=1.5).to_csv())
    assert_same(inputs.matrix("a.csv", roles={"sources": sources}), table)


@pytest.mark.parametrize("heading", ["time_points", "Time (min)", "hours", "t", "", "x"])
@pytest.mark.parametrize("times", [np.arange(24) * 15, np.arange(24) ** 2 / 2])
def test_a_first_column_of_times_is_not_the_genes(inputs, clean, heading, times):
    clean.index = [f"{letter}rx" for letter in "ABCDEFGHIJKL"]
    got = inputs.matrix(inputs.write("a.tsv", tsv(clean.T.set_axis(times), index_label=heading)))
    assert_same(got.set_axis(clean.columns, axis=1), clean)


def test_a_corner_called_sample_over_entrez_ids(inputs, clean):
    table = clean.T.set_axis([str(7157 + 3 * row) for row in range(24)])
    table.columns = list("abcdefghijkl")
    assert_same(inputs.matrix(inputs.write("a.tsv", tsv(table, index_label="sample"))), table)
    table = table.set_axis([f"x{gene}" for gene in table.index]).set_axis(
        [str(number) for number in range(1, 13)], axis=1
    )
    assert_same(inputs.matrix(inputs.write("a.tsv", tsv(table, index_label="sample"))), table)


@pytest.mark.parametrize("heading", ["gene_id", "nearest", "Entrez ID"])
def test_the_column_of_ids_that_the_lists_use_is_kept(inputs, clean, heading):
    if heading == "Entrez ID":
        clean.index = [str(gene) for gene in range(7157, 7169)]
    table = clean.rename_axis(heading).reset_index().rename("XLOC_{:06}".format)
    inputs.write("a.tsv", tsv(table, index_label="tracking_id"))
    roles = {"sources": list(clean.index[:2])}
    assert_same(inputs.matrix("a.tsv", roles=roles), clean)
    table.iloc[5, 0] = "-"
    study = inputs.study(inputs.write("a.tsv", tsv(table, index_label="tracking_id")), roles=roles)
    assert set(study.expression.genes[study.roles.sources]) == {"XLOC_000000", "XLOC_000001"}
