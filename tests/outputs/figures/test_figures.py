from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from grnflow.core.network import edge_table
from grnflow.core.roles import Roles
from grnflow.engines.ggm.published import tunings
from grnflow.outputs import figures
from grnflow.outputs.canvas import Drawing
from grnflow.outputs.figures.curves import draw_curves
from grnflow.outputs.figures.samples import draw_samples
from grnflow.outputs.groups import Groups
from grnflow.outputs.palette import GROUPS, ROLE_SHADES
from tests.outputs.made import GENES, awkward_result, result_of


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_every_figure_is_written_with_names_as_text(tmp_path):
    result = awkward_result()
    curve = {"layer": 1, "penalty": [3, 2, 1], "size": [1, 2, 9], "correlation": [0.5, 0.8, 0.7]}
    table = pd.DataFrame(curve | {"correlation_se": 0.01, "chosen": [False, True, False]})
    result = replace(result, network=replace(result.network, tunings=tunings({"wscca": table})))
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        figures.write_figures(result, tmp_path)
    files = {file.name: file.read_bytes() for file in (tmp_path / "figures").iterdir()}
    names = ["network", "heatmap", "degrees", "wscca", "evaluation_edges", "evaluation_regulators"]
    names += ["activities", "samples"]
    assert set(files) == {f"{name}.{kind}" for name in names for kind in ("svg", "png")}
    for name in ("network.svg", "heatmap.svg"):
        assert {"SND1", *GENES[1:]} <= set(texts(files[name]))
    key = {"Layer 2", "activation", "repression", "negative, undirected", "known regulator"}
    assert key <= set(texts(files["network.svg"]))
    assert "Layer 1: 2 kept" in texts(files["wscca.svg"])


def test_an_empty_network_says_why_and_still_shows_its_samples(tmp_path):
    figures.write_figures(result_of(edge_table(), GENES), tmp_path)
    assert {file.stem for file in (tmp_path / "figures").iterdir()} == {"network", "samples"}
    assert "All were <lost>." in texts((tmp_path / "figures/network.svg").read_bytes())


def test_curves_take_several_series():
    scores = awkward_result().evaluation
    figure = draw_curves({"_first": scores["edges"], "second": scores["regulators"]})
    labels = [text for text in texts(Drawing("curves", figure).svg) if "AUROC" in text]
    assert [label.partition(":")[0] for label in labels] == ["_first", "second", "Chance"]
    assert list(figure.axes[0].lines[1].get_ydata()) == scores["regulators"]["curves"]["roc"]["tpr"]


@pytest.mark.parametrize("controls", [["s0", "s1"], {"treatment": "mock"}])
def test_the_heatmap_shows_change_from_the_controls(controls, monkeypatch):
    drawn = []
    monkeypatch.setattr(figures, "draw_heatmap", lambda *arguments: drawn.extend(arguments))
    sheet = pd.DataFrame({"treatment": ["cold", "mock", "mock"]}, index=["s2", "s1", "s0"])
    result = awkward_result(samples=3, sheet=sheet, figures={"controls": controls})
    figures.charts(result)
    values, genes, samples, unit = drawn[:4]
    first, second, treated = result.study.expression.values[1]
    assert (samples, unit) == (["s2"], "Log fold change")
    np.testing.assert_allclose(values[genes.index(GENES[1])], treated - (first + second) / 2)


def test_the_heatmap_marks_each_sample_s_group_and_each_gene_s_role():
    sheet = pd.DataFrame({"group": ["day 10", "day 2"] * 6}, [f"s{n}" for n in range(12)])
    result = awkward_result(sheet=sheet, compare="group")
    roles = Roles(np.arange(3), np.arange(3, 8))
    result = replace(result, network=replace(result.network, roles=roles))
    heatmap = next(chart for chart in figures.charts(result) if chart.name == "heatmap")
    axes, words = heatmap.figure.axes[0], texts(heatmap.svg)
    assert words[:6] == ["Samples", "day 2", "day 10", "Genes", "candidate regulator", "target"]
    beside, above = (
        map(to_hex, image.get_array().reshape(-1, 4) / 255) for image in axes.images[:2]
    )
    genes, samples = words[6:14], words[14:26]
    assert list(beside) == [ROLE_SHADES[gene in GENES[3:]] for gene in genes]
    assert list(above) == [GROUPS[sheet["group"][sample] == "day 10"] for sample in samples]


def test_every_doubtful_sample_is_ringed():
    components = awkward_result(samples=14).components.assign(doubt="swapped")
    lines = draw_samples(components, Groups([])).axes[0].lines
    assert sum(len(line.get_xdata()) for line in lines if line.get_mfc() == "none") == 14


def test_regulons_of_edges_alone_are_not_said_to_hold_more():
    result = awkward_result()
    assert result.regulons["confirmed"].all()
    caption = next(chart.caption for chart in figures.charts(result) if chart.name == "activities")
    assert caption.startswith("Activity in 12 samples")
    assert "unconfirmed" not in caption
