import io

import numpy as np
import pandas as pd
import pytest
from Bio.motifs.matrix import PositionSpecificScoringMatrix

import grnflow
from grnflow.errors import UserError
from grnflow.inputs import IdMatcher, prior_from_memory
from grnflow.inputs.motifs import cache, scan
from grnflow.inputs.motifs.matrices import read_motifs
from grnflow.inputs.promoters import read_promoters
from grnflow.recipe.files import File

A, B, C, D, E = (f"AT1G0{number}010" for number in range(1, 6))
COUNTS = np.array([[90 * (base == letter) + 1 for letter in "CACGTTGA"] for base in "ACGT"])


def lines(rows, form="{1}"):
    return "".join(form.format(at, " ".join(map(str, row))) + "\n" for at, row in rows)


def jaspar(name):
    return f">MA0001.2 {name}\n" + lines(zip("ACGT", COUNTS, strict=True), "{} [ {} ]")


FORMATS = {
    "jaspar": jaspar("NAME"),
    "pfm": ">MA0001.2\tNAME\n" + lines(enumerate(COUNTS)),
    "meme without a header, of one site": "MOTIF MA0001.2 NAME\n\n"
    "letter-probability matrix: alength= 4 w= 8 nsites= 1 E= 0\n"
    + lines(enumerate(COUNTS.T / 94), "  {1}\t")
    + "URL none\n",
    "transfac": "AC  MA0001.2\nXX\nID\tNAME\nXX\nPO\tA\tC\tG\tT\n"
    + lines(enumerate(COUNTS.T, 1), "{} {} N")
    + "XX\n//\n",
    "transfac that counts from 0": "AC MA0001.2\nNA NAME\nP0 a c g t\n"
    + lines(enumerate(COUNTS.T), "{} {}")
    + "//\n",
}


def edges_of(inputs, clean, prior, sources=(A, B), **keys):
    study = inputs.study(clean, prior=prior, engine="direct", roles={"sources": sources}, **keys)
    (part,) = study.roles.prior.parts
    held, genes = part.strengths.tocoo(), study.expression.genes
    return {
        (genes[source], genes[target]): (round(float(strength), 2), part.signs[source, target])
        for source, target, strength in zip(held.row, held.col, held.data, strict=True)
    }


def promoters(clean, marked):
    rng = np.random.default_rng(0)
    return "".join(
        f">{gene} upstream\n{''.join(rng.choice(list('AT'), 30))}\n{marked.get(gene, '')}aaa\n"
        for gene in clean.index
    )


def test_a_list_and_a_matrix_give_the_same_prior(inputs, clean):
    listed = (
        f"tf\ttarget\tweight\n{A}\t{C}\t-8\n{A}\t{D}\t2\n{B}\t{C}\t2\n{C}\t{D}\t1\n{A}\tX9\t1\n"
    )
    matrix = f"\t{A}\t{B}\n{C}\t-8\t2\n{D}\t2\t0\n{E}\t0\t0\n"
    expected = {(A, C): (1, -1), (A, D): (0.23, 1), (B, C): (0.23, 1)}
    assert edges_of(inputs, clean, inputs.write("matrix.tsv", matrix)) == expected
    assert edges_of(inputs, clean, inputs.write("list.tsv", listed)) == expected
    assert "3 edges from 2 of 2 sources" in inputs.said
    assert "1 from a gene that is no source" in inputs.said


def test_where_every_pair_has_a_weight_only_the_strongest_are_edges(inputs, clean):
    text = "tf,target,score\n" + "".join(f"{A},{g},{at}.5\n" for at, g in enumerate(clean.index))
    found = edges_of(inputs, clean, inputs.write("all.csv", text))
    assert set(found) == {(A, gene) for gene in clean.index[-4:]}


@pytest.mark.parametrize(
    ("prior", "fault"),
    [
        ("edges.tsv", "give a DataFrame"),
        (pd.DataFrame({"tf": [A], "target": [B]}), "columns source and target"),
        (pd.DataFrame({"source": [A, None], "target": [B, C]}), "needs a source and a target"),
        (pd.DataFrame({"source": [A], "target": [B], "weight": ["high"]}), "'high' is not a num"),
        (pd.DataFrame({"source": ["X1"], "target": ["X2"]}), "none of its ids is in the matrix"),
        (pd.DataFrame({"source": [C], "target": [D]}), "Add its regulators to the sources"),
        (pd.DataFrame({"source": [C], "target": [A]}), "may be swapped"),
        (pd.DataFrame({"source": [A], "target": ["X1"]}), "Use one kind of id"),
    ],
)
def test_a_faulty_frame_is_refused(clean, prior, fault):
    with pytest.raises(UserError, match=fault):
        grnflow.infer(clean, {"engine": "direct", "roles": {"sources": [A, B]}}, prior=prior)


def test_a_frame_is_read_as_its_file_would_be():
    text = f"source,target,weight,sign\n{A} ,{C},3,Repression\n{A},{D},,+\n{B},{C},2,\n"
    expected = {"source": [A, A, B], "target": [C, D, C], "weight": [3, 2, 2], "sign": [-1, 1, 0]}
    assert prior_from_memory(pd.read_csv(io.StringIO(text))).to_dict("list") == expected


@pytest.mark.parametrize(
    ("heading", "first", "second", "signs"),
    [
        ("strand", "+", "-", (0, 0)),
        ("start,stop,distanceToTSS", "20,28,-310", "350,358,45", (0, 0)),
        ("is_directed,is_stimulation,is_inhibition", "1,1,0", "1,0,1", (1, -1)),
        ("is_stimulation,is_inhibition", "True,True", "False,True", (0, -1)),
    ],
)
def test_only_an_effect_gives_a_sign(inputs, clean, heading, first, second, signs):
    file = inputs.write("peaks.csv", f"TF,target,{heading}\n{A},{C},{first}\n{A},{D},{second}\n")
    assert edges_of(inputs, clean, file) == {(A, C): (1, signs[0]), (A, D): (1, signs[1])}


@pytest.mark.parametrize("header", ["{} chr1", "up|{}", "{0}.1 {0}"])
def test_a_gene_that_a_header_only_mentions_does_not_get_that_promoter(tmp_path, header):
    genes = {A: "AAAA", B: "CCCC", "AT9G99999": "GGGG"}
    text = "".join(f">{header.format(g)}, overlaps {A}\n{bases}\n" for g, bases in genes.items())
    (tmp_path / "up.fa").write_text(text)
    found = read_promoters("prior", File(path=tmp_path / "up.fa"), IdMatcher([A, B]))
    assert found == {A: ["AAAA"], B: ["CCCC"]}


@pytest.mark.parametrize("form", FORMATS)
def test_every_motif_format_gives_the_same_matrix(tmp_path, form):
    (tmp_path / "motifs.txt").write_text(2 * FORMATS[form])
    _, motif = read_motifs(File(path=tmp_path / "motifs.txt"))
    assert motif.names == ["MA0001.2", "NAME"]
    assert motif.log_odds == pytest.approx(np.log2((0.99 * COUNTS / 94 + 0.0025) / 0.25), abs=1e-3)


def test_scores_agree_with_biopython(monkeypatch):
    monkeypatch.setattr(scan, "_LONGEST_PIECE", 50)
    rng = np.random.default_rng(0)
    matrices = [rng.normal(size=(4, width)) for width in (4, 9, 20)]
    letters = list(10 * "ACGT" + "N")
    sequences = ["".join(rng.choice(letters, length)) for length in range(150)]
    expected = np.full((3, 150), float(scan.NO_MATCH))
    for row, matrix in zip(expected, matrices, strict=True):
        pssm = PositionSpecificScoringMatrix("ACGT", dict(zip("ACGT", matrix, strict=True)))
        for at in range(pssm.length, 150):
            both = [strand.calculate(sequences[at]) for strand in (pssm, pssm.reverse_complement())]
            row[at] = np.nan_to_num(scan.STEPS_PER_BIT * np.array(both), nan=scan.NO_MATCH).max()
    assert scan.best_scores(matrices, sequences, 2) == pytest.approx(expected, abs=0.51)


def test_a_scan_is_cached_by_its_content(monkeypatch):
    monkeypatch.setattr(scan, "_CACHED_BASES", 0)
    matrices = [np.eye(4)]
    assert scan.best_scores(matrices, ["ACGT", "AAAA"], 1).tolist() == [[400, 100]]
    assert scan.best_scores(matrices, ["AAAA", "ACGT"], 1).tolist() == [[100, 400]]
    monkeypatch.delattr(scan, "_best_in")
    assert scan.best_scores(matrices, ["ACGT", "AAAA"], 2).tolist() == [[400, 100]]


@pytest.mark.parametrize("damage", ["empty", "cut", "changed", "pickled"])
def test_a_damaged_scan_in_the_cache_is_done_again(monkeypatch, tmp_path, damage):
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path))
    scores = np.full(50, ord("x"), np.int8)
    cache.cached("key", lambda: scores)
    (file,) = tmp_path.rglob("*.npz")
    whole = file.read_bytes()
    if damage == "pickled":
        np.savez(file, scores=np.array([{}]))
    else:
        damaged = {"empty": b"", "cut": whole[:-30], "changed": whole.replace(b"xxxx", b"yyyy")}
        file.write_bytes(damaged[damage])
    assert cache.cached("key", lambda: scores).tolist() == scores.tolist()


def test_the_cache_drops_old_scans_when_it_is_full(monkeypatch, tmp_path):
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_BYTES", 100)
    for key in "old", "new":
        cache.cached(key, lambda: np.zeros(100))
    assert [file.stem for file in tmp_path.rglob("*.npz")] == ["new"]


@pytest.mark.parametrize(
    ("name", "table", "sources"),
    [
        (A, None, [A]),
        (f"{A}::{B.lower()}", None, [A, B]),
        (f"{A}::{B}(var.2)", None, [A, B]),
        (f"{B}_col_m1", None, [B]),
        (f"P${B}_01", None, [B]),
        ("ABF1", f"gene,family,motif\n{A},bZIP,MA0001.1\n{B},bZIP,MA0001.1\n", [A, B]),
        ("ABF1", f"ABF1\t{B}\n", [B]),
    ],
)
def test_a_motif_marks_its_regulators_targets_on_either_strand(inputs, clean, name, table, sources):
    prior = {
        "promoters": inputs.write("up.fa", promoters(clean, {C: "cacgttga", D: "TCAACGTG"})),
        "motifs": inputs.write("motifs.txt", jaspar(name)),
        "motif_genes": table and inputs.write("genes.txt", table),
    }
    assert set(edges_of(inputs, clean, prior)) == {(s, t) for s in sources for t in (C, D)}


@pytest.mark.parametrize(
    ("key", "text", "fault"),
    [
        ("motifs", "ABF1\tCACGTG\n", "no motifs in JASPAR, MEME or TRANSFAC"),
        ("motifs", jaspar(A)[:-30], "cannot be read"),
        ("motifs", f"MOTIF {A}\nletter-probability matrix:\n", "cannot be read"),
        ("motifs", FORMATS["meme without a header, of one site"].replace("w= 8", "w= 9"), "whole"),
        ("motifs", 2 * FORMATS["transfac"].replace("//", ""), "cannot be read"),
        ("motifs", jaspar("ABF1"), "or a table of motifs and their genes"),
        ("motifs", jaspar(C), "none of these is among roles.sources"),
        ("motif_genes", "motif\tgene\nM9\tX9\n", "no line joins a motif to a gene"),
        ("promoters", f">{C}\nMKLEQPF\n", "is not DNA"),
        ("promoters", f">{C}\nCACGTTGA\n>{D}\nCACGTTGA\n", "match it equally well"),
        ("promoters", ">chr1\nACGT\n", "no promoter in"),
    ],
)
def test_faulty_sequence_files_are_refused(inputs, clean, key, text, fault):
    files = {"promoters": promoters(clean, {}), "motifs": jaspar(A), key: text}
    with pytest.raises(UserError, match=fault):
        edges_of(inputs, clean, {key: inputs.write(key, text) for key, text in files.items()})
