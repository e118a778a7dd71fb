"""What archives and pipelines write, several files at once, and data in memory."""

import gzip
import io
from itertools import permutations
from typing import ClassVar

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from grnflow import registry
from grnflow.contracts.reader import Reader
from grnflow.core.dataset import Dataset
from grnflow.errors import UserError
from grnflow.recipe.files import File


def tsv(frame, **options):
    return frame.to_csv(sep="\t", **options)


def assert_same(got, wanted):
    assert got.to_dict() == wanted.to_dict()


def series(frame):
    """A GEO series matrix, with a title and a treatment for each sample."""
    treatments = ["treatment: mock", "treatment: cold"] * (frame.shape[1] // 2)
    return "\n".join(
        [
            '!Series_title\t"Seedlings, 5\' ends"',
            "\t".join(["!Sample_title", *(f'"plant {name}"' for name in frame)]),
            "\t".join(["!Sample_characteristics_ch1", *treatments]),
            "!series_matrix_table_begin",
            tsv(frame, index_label="ID_REF", quoting=2) + "!series_matrix_table_end",
        ]
    )


def test_a_geo_series_brings_its_sample_sheet(inputs, clean):
    inputs.write("series.txt", series(clean))
    got = inputs.matrix("series.txt", prepare={"samples": {"treatment": "cold"}})
    assert_same(got, clean.iloc[:, 1::2])


def test_a_geo_series_without_its_table_is_refused(inputs, clean):
    with pytest.raises(UserError, match="supplementary"):
        inputs.matrix(inputs.write("series.txt", series(clean.iloc[:0])))
    with pytest.raises(UserError, match="truncated"):
        inputs.matrix(inputs.write("series.txt", series(clean).rpartition("\n")[0]))


@pytest.fixture
def probes(inputs, clean):
    """Each gene's probe; a dim second probe of the first; one of two genes, and a control."""
    names = [f"{number}_at" for number in range(15)]
    genes = [*clean.index.str.capitalize(), "At1g01010", "AT1G01010 /// AT1G02010", ""]
    table = pd.DataFrame({"ID": names, "Title": "a protein", "ORF": genes})
    inputs.write("platform.txt", "#ID = probe\n" + tsv(table, index=False))
    return pd.concat([clean, clean[3:6] - 3]).set_axis(names)


def test_two_series_pool_and_probes_become_genes(inputs, clean, probes):
    inputs.write("a.txt", series(probes.iloc[:, :12]))
    inputs.write("b.txt", series(probes.iloc[::-1, 12:]))
    files = [{"path": name, "platform": "platform.txt"} for name in ("a.txt", "b.txt")]
    assert_same(inputs.matrix(files), clean)
    assert "13_at, 14_at" in inputs.said


def test_probes_can_stay_nodes(inputs, probes):
    platform = {"path": "platform.txt", "probes": "keep"}
    file = {"path": inputs.write("a.txt", series(probes)), "platform": platform}
    study = inputs.study(file, roles={"sources": ["AT1G01010"]})
    assert set(study.expression.genes[study.roles.sources]) == {"0_at", "12_at"}
    assert study.symbols["12_at"] == "AT1G01010"


def test_featurecounts(inputs, counts):
    notes = pd.DataFrame(
        {"Chr": "1;1", "Start": "5;9", "Strand": "+;+", "Length": 400}, counts.index
    )
    table = notes.join(counts.rename(columns="/data/{}.sorted.bam".format))
    assert_same(
        inputs.matrix(inputs.write("c.txt", "# Program:featureCounts\n" + tsv(table))), counts
    )


def star(reads):
    tallies = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    strands = pd.DataFrame({"both": reads + 3, "forward": 3, "reverse": reads})
    return "".join(f"{name}\t9\t9\t9\n" for name in tallies) + tsv(strands, header=False)


ONE_SAMPLE = {
    "{}/gene_abund.tab": lambda reads: tsv(
        pd.DataFrame({"Gene Name": "-", "Start": 5, "Coverage": 0.5, "FPKM": 2.5, "TPM": reads}),
        index_label="Gene ID",
    ),
    "{}.genes.results": lambda reads: tsv(
        pd.DataFrame({"length": 9.5, "expected_count": reads, "TPM": 0.25, "FPKM": 0.5})
    ),
    "{}.counts.txt": lambda reads: tsv(reads, header=False) + "__no_feature\t99\n",
    "{}_ReadsPerGene.out.tab": star,
    "{}/quant.sf": lambda reads: tsv(
        pd.DataFrame({"Length": 900, "EffectiveLength": 7.5, "TPM": 0.25, "NumReads": reads}),
        index_label="Name",
    ),
}


@pytest.mark.parametrize("name", ONE_SAMPLE)
def test_a_file_for_each_sample(inputs, counts, name):
    counts = counts.iloc[:, :5]
    files = [inputs.write(name.format(one), ONE_SAMPLE[name](counts[one])) for one in counts]
    assert_same(inputs.matrix(files), counts)


def test_files_combine_by_gene(inputs, clean):
    files = [
        inputs.write("a.tsv", tsv(clean[:5])),
        inputs.write("b.tsv", tsv(clean.iloc[4:, ::-1])),
    ]
    assert_same(inputs.matrix(files), clean)


def test_files_that_do_not_line_up_are_refused(inputs, clean):
    files = [inputs.write("a.tsv", tsv(clean)), inputs.write("b.tsv", tsv(clean + 1))]
    with pytest.raises(UserError, match=r"inputs\.combine"):
        inputs.matrix(files)
    assert inputs.matrix(files, {"combine": "samples"}).columns[-1] == "b.tsv:S24"
    inputs.write("b.tsv", tsv((2**clean).add_prefix("other")))
    with pytest.raises(UserError, match="logarithms"):
        inputs.matrix(files)
    inputs.write("b.tsv", tsv(clean.add_prefix("other").rename("x{}".format)))
    with pytest.raises(UserError, match="share no gene"):
        inputs.matrix(files)


@pytest.fixture
def cells(counts):
    """As scanpy leaves them: scaled values in X, counts in a layer, and symbols as names."""
    return anndata.AnnData(
        np.log(counts.to_numpy().T) - 5,
        obs=pd.DataFrame({"kind": pd.Categorical(["a", "b"] * 12)}, counts.columns.astype(object)),
        var=pd.DataFrame(
            {"gene_ids": list(counts.index)}, [f"SYM{n}" for n in range(12)], dtype=object
        ),
        layers={"counts": sparse.csc_matrix(counts.to_numpy(np.float32).T)},
    )


def test_h5ad(inputs, cells, counts):
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(inputs.folder / "a.h5ad")
    file = {"path": "a.h5ad", "layer": "counts"}
    assert_same(inputs.matrix(file, roles={"sources": ["AT1G01010"]}), counts)
    assert inputs.study(file | {"ids": "gene_ids"}).symbols["AT1G01010"] == "SYM0"
    assert inputs.matrix(file).index[0] == "SYM0"
    with pytest.raises(UserError, match="Did you mean counts"):
        inputs.matrix({"path": "a.h5ad", "layer": "count"})
    with pytest.raises(UserError, match="truncated"):
        inputs.matrix(inputs.write("b.h5ad", (inputs.folder / "a.h5ad").read_bytes()[:3000]))


def test_10x(inputs, counts):
    matrix, text = sparse.csc_array(np.vstack([counts, np.arange(24)])), io.BytesIO()
    features = {
        "id": [*counts.index, "TAG"],
        "name": [f"SYM{n}" for n in range(13)],
        "feature_type": ["Gene Expression"] * 12 + ["Antibody Capture"],
    }
    mmwrite(text, matrix)
    inputs.write("run/GSM1_matrix.mtx.gz", gzip.compress(text.getvalue()))
    inputs.write("run/GSM1_features.tsv", tsv(pd.DataFrame(features), header=False, index=False))
    inputs.write("run/GSM1_barcodes.tsv", "\n".join(counts))
    assert_same(inputs.matrix("run"), counts)
    with h5py.File(inputs.folder / "run.h5", "w") as store:
        for name in ("data", "indices", "indptr", "shape"):
            store[f"matrix/{name}"] = getattr(matrix, name)
        for name, column in features.items():
            store[f"matrix/features/{name}"] = np.array(column, "S")
        store["matrix/barcodes"] = np.array(list(counts), "S")
    assert_same(inputs.matrix("run.h5"), counts)
    with h5py.File(inputs.folder / "run.h5", "a") as store:  # as Cell Ranger 2 wrote it
        store.move("matrix/features/id", "matrix/genes")
        store.move("matrix/features/name", "matrix/gene_names")
        del store["matrix/features"]
        store.move("matrix", "mm10")
    assert_same(inputs.matrix("run.h5")[:12], counts)
    inputs.write("run/GSM1_barcodes.tsv", "\n".join(counts.columns[1:]))
    with pytest.raises(UserError, match=r"23 barcodes.*13 x 24"):
        inputs.matrix("run")


def test_data_in_memory_is_left_as_it_was(inputs, cells, counts):
    frame, before = counts.astype(float), cells.X.copy()
    inputs.study(frame)
    assert inputs.prepared(cells, prepare={"samples": {"kind": "a"}}).shape == (12, 12)
    assert_same(frame, counts)
    np.testing.assert_array_equal(cells.X, before)


def test_faults_in_memory_are_named(inputs, clean):
    with pytest.raises(UserError, match="ids in the index"):
        inputs.study(clean.reset_index())
    with pytest.raises(UserError, match="transposed"):
        inputs.study(clean.T, roles={"sources": ["AT1G01010"]})
    with pytest.raises(UserError, match="not ndarray"):
        inputs.study(clean.to_numpy())
    gappy = clean.astype("Float64")
    gappy.iloc[0, 0] = pd.NA
    inputs.study(gappy)
    assert "1 missing value" in inputs.said


def test_labels_in_memory(inputs, clean):
    got = inputs.prepared(clean.set_axis([*range(7150, 7160), np.nan, np.nan]))
    assert sorted(got.index) == [str(gene) for gene in range(7150, 7160)]
    assert set(inputs.prepared(clean.assign(n=1).set_index("n", append=True)).index) == set(
        clean.index
    )
    inputs.study(clean.T)
    assert "frame.T" in inputs.said


class Archive(Reader):
    """NumPy archives."""

    name: ClassVar[str] = "npz"

    @classmethod
    def recognises(cls, path):
        return path.suffix == ".npz"

    def read(self, file, wanted, audit):
        with np.load(file.local) as parts:
            return Dataset(parts["values"], *(parts[axis].astype(object) for axis in "gs"))


def test_a_plugin_adds_a_format(inputs, clean, monkeypatch):
    np.savez(inputs.folder / "a.npz", values=clean, g=list(clean.index), s=list(clean))
    monkeypatch.setattr(registry, "working", lambda contract: {"npz": Archive})
    assert_same(inputs.matrix("a.npz"), clean)


def test_rsem_names_samples_by_their_files(inputs, counts):
    text = tsv(counts.add_suffix(".genes.results"), index_label="", quoting=2)
    assert_same(inputs.matrix(inputs.write("a.tsv", text)), counts)


def test_geo_metadata_with_carriage_returns_and_two_channels(inputs, clean):
    more = [
        "\t".join(["!Sample_protocol_ch1", *(f'"Grown.\r{n} h\rof light"' for n in range(24))]),
        "\t".join(["!Sample_characteristics_ch2", *["treatment: pool"] * 24]),
        "!Series_summary\tOne\rTwo\t3",
        "!series_matrix_table_begin",
    ]
    inputs.write("series.txt", series(clean).replace(more[-1], "\n".join(more)))
    chosen = {"treatment": "cold", "treatment_ch2": "pool"}
    assert_same(inputs.matrix("series.txt", prepare={"samples": chosen}), clean.iloc[:, 1::2])


PLATFORMS = {
    "spots": lambda genes: {"COL": 3, "ROW": range(1, 13), "NAME": "A_1", "GENE_SYMBOL": genes},
    "unknown heading": lambda genes: {
        "Row": range(40, 52),
        "SEQUENCE": ["ACGT" * (5 + n) for n in range(12)],
        "GB_ACC": [f"NM_{n}" for n in range(12)],
        "Target": genes,
    },
    "assignments": lambda genes: {
        "RANGE_START": range(900, 912),
        "gene_assignment": [
            f"NM_1{n} // {gene} // a protein, large /// NM_2{n} // {gene} // its twin"
            for n, gene in enumerate(genes)
        ],
    },
    "transcripts": lambda genes: {"AGI": [f"{gene}.1;{gene}.2" for gene in genes]},
}


@pytest.mark.parametrize("kind", PLATFORMS)
def test_a_platforms_genes_are_found_by_what_its_columns_hold(inputs, clean, kind):
    probes = [f"p{number}" for number in range(12)]
    table = pd.DataFrame({"ID": probes, **PLATFORMS[kind](list(clean.index))})
    file = {
        "path": inputs.write("a.txt", series(clean.set_axis(probes))),
        "platform": inputs.write("platform.txt", tsv(table, index=False)),
    }
    assert_same(inputs.matrix(file), clean)
    inputs.write("platform.txt", tsv(table[["ID"]].assign(ROW=range(12)), index=False))
    with pytest.raises(UserError, match="no column seems to hold genes"):
        inputs.matrix(file)


def test_transcripts_pool_with_their_genes(inputs, clean):
    files = [
        inputs.write("a.tsv", tsv(clean.iloc[:, :12].rename("{}.1".format))),
        inputs.write("b.tsv", tsv(clean.iloc[:, 12:])),
    ]
    assert_same(inputs.matrix(files), clean)


def test_an_h5ad_of_anndata_0_5(inputs, counts):
    with h5py.File(inputs.folder / "a.h5ad", "w") as store:
        store["X"] = counts.to_numpy(np.float32).T
        store["var"] = np.array([(gene,) for gene in counts.index], [("index", "S9")])
        rows = [(cell, at % 2) for at, cell in enumerate(counts)]
        store["obs"] = np.array(rows, [("index", "S3"), ("kind", "i1")])
        store["uns/kind_categories"] = np.array(["a", "b"], "S1")
    assert_same(inputs.matrix("a.h5ad", prepare={"samples": {"kind": "b"}}), counts.iloc[:, 1::2])


def test_an_h5ad_that_is_transposed_or_has_numbered_genes(inputs, counts):
    counts.columns = ["".join(bases) * 4 + "-1" for bases in permutations("ACGT")]
    counts.index = pd.Index([f"{letter}rx" for letter in "ABCDEFGHIJKL"], dtype=object)
    anndata.AnnData(counts.astype(float)).write_h5ad(inputs.folder / "a.h5ad")
    assert_same(inputs.matrix("a.h5ad"), counts)
    assert "transposed" in inputs.said
    cells = anndata.AnnData(counts.T.astype(float).set_axis(list(map(str, range(12))), axis=1))
    cells.var["feature_name"] = list(counts.index)
    cells.write_h5ad(inputs.folder / "b.h5ad")
    assert_same(inputs.matrix("b.h5ad"), counts)


def test_a_10x_file_of_two_genomes(inputs, counts):
    matrix = sparse.csc_array(counts.to_numpy())
    with h5py.File(inputs.folder / "run.h5", "w") as store:
        for genome, genes in {"hg19": [f"H{n}" for n in range(12)], "tair": counts.index}.items():
            for name in ("data", "indices", "indptr", "shape"):
                store[f"{genome}/{name}"] = getattr(matrix, name)
            for name in ("genes", "gene_names"):
                store[f"{genome}/{name}"] = np.array([f"{genome}_{gene}" for gene in genes], "S")
            store[f"{genome}/barcodes"] = np.array(list(counts), "S")
    with pytest.raises(UserError, match=r"hg19, tair.*layer:"):
        inputs.matrix("run.h5")
    assert_same(inputs.matrix({"path": "run.h5", "layer": "tair"}), counts)
    assert_same(inputs.matrix("run.h5", roles={"sources": ["AT1G01010"]}), counts)


@pytest.mark.parametrize(
    "address",
    [
        "download/?acc=GSE1.2&format=file&file=my%5Fcells%2Eh5ad",
        "get.php?file=data/my_cells.h5ad",
        "my_cells.h5ad?from=a.org#top",
    ],
)
def test_an_address_keeps_its_files_name(address):
    assert File(url=f"https://example.org/{address}", sha256="0" * 64).label == "my_cells.h5ad"
