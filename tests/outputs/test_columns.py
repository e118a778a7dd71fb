"""The tables' last columns give genes by symbol, and `meanings.tsv` explains every column."""

import json
from dataclasses import replace

import pandas as pd

from grnflow.core.meanings import Meaning
from grnflow.core.network import edge_table
from grnflow.engines.clr import Clr
from grnflow.outputs.tables import read_tables, write_tables
from tests.outputs.made import GENES, result_of


def made():
    own = {"rivals": ["x, y, lone", ""], "via": ["twin1", None], "verdict": ["good", "top"]}
    edges = edge_table(source=["top", "NA"], target=["lone", "top"], score=[2, 1], **own)
    return result_of(edges, [*GENES, "x, y", "twin1", "lone"])


def test_symbols_come_last_and_stay_text(tmp_path):
    write_tables(result := made(), tmp_path)
    tables = read_tables(tmp_path)
    assert tables["edges"].iloc[:, result.edges.shape[1] :].to_dict("list") == {
        "source_symbol": ["SND1", "NA"],
        "target_symbol": ["@SUM(1)", "SND1"],
        "via_symbol": ["CAD", ""],
        "rivals_symbol": ["x, y, @SUM(1)", ""],
    }
    assert tables["regulators"].iloc[0].tolist()[:: tables["regulators"].shape[1] - 1] == [
        "top",
        "SND1",
    ]
    assert list(tables["nodes"]) == list(result.nodes)
    assert "\t'@SUM(1)\t" in (tmp_path / "edges.tsv").read_text()

    write_tables(replace(result, study=replace(result.study, symbols={})), tmp_path)
    assert list(read_tables(tmp_path)["edges"]) == list(result.edges)


def test_an_engine_may_explain_its_own_columns(tmp_path, monkeypatch):
    declared = {"edges.verdict": Meaning("What we think.", {"good": "Test it."}), "score": "Ours."}
    monkeypatch.setattr(Clr, "column_meanings", lambda *_: declared)
    write_tables(made(), tmp_path)
    table = pd.read_table(tmp_path / "meanings.tsv", keep_default_na=False)
    said = table.groupby(["table", "column"])["meaning"].agg(list)
    assert said["edges", "verdict"] == ["What we think.", "Test it."]
    assert (said["ranking", "score"], said["edges", "via"]) == (["Ours."], [""])
    for stem, types in json.loads((tmp_path / "columns.json").read_text()).items():
        assert list(pd.read_table(tmp_path / f"{stem}.tsv")) == list(types)
        assert set(types.values()) <= {"text", "boolean", "integer", "number"}
