"""The report as people use it, in Chromium and in Firefox."""

import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from grnflow.core.cells import unguard
from grnflow.core.network import edge_table
from grnflow.core.ranking import Ranking
from grnflow.outputs.diagram import diagram_of
from grnflow.outputs.report import tables, write_report
from tests.outputs.made import GENES, MARKUP, SYMBOLS, awkward_result, random_result, result_of
from tests.outputs.report.browsers import until

HEADING = "<i>own</i>"


def written(result, folders):
    write_report(result, folder := folders.mktemp("report"))
    return folder / "report.html"


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    sheet = pd.DataFrame({"group": ["<u>cold", "warm"] * 6}, [f"s{n}" for n in range(12)])
    result = awkward_result(sheet=sheet, compare="group")
    return result, written(result, tmp_path_factory)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """A path from `top`, with a U-shape, a p-value of 0, empty cells, namesakes and a lone gene."""
    edges = edge_table(
        source=["top", "twin1", "twin2", "NA"],
        target=["twin1", "=1+1", "twin1", "twin1"],
        directed=[True, True, True, False],
        sign=[1, 0, -1, 1],
        score=[0.9, 0.8, 0.7, 0.6],
        p_value=[0, 1e-5, np.nan, 0.01],
        rivals=['twin2, a,"b" & <c>, lone', "", "", ""],
        in_prior=[True, False, False, False],
        expression_factor=[7.5, 1, 1, 1],
        **{HEADING: ["=2+2", None, MARKUP, ""]},
    )
    steps = edges[:2].filter(["source", "target", "directed"]).assign(start="top")
    own = {"tables": {"paths": steps}, "starts": ["top"]}
    return written(result_of(edges, [*GENES, "twin1", "twin2", "lone"], own=own), tmp_path_factory)


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """More edges than a page holds, and more than it draws."""
    result = random_result(genes=300, edges=1500)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "EDGE_ROWS", 1000)
        return result, written(result, tmp_path_factory)


def labels(page, selector):
    return set(page.js(f"cy.$({json.dumps(selector)}).map((node) => node.data('label'))"))


def column(page, place):
    return page.texts(f"#table .tabulator-cell[tabulator-field=c{place}]")


def header(place):
    return f"#table .tabulator-col[tabulator-field=c{place}]"


def facts(page):
    lines = """all("[data-column^='edges.'] summary")"""
    return dict(page.js(f"{lines}.map((line) => [...line.children].map((c) => c.textContent))"))


def on_screen(page, selector):
    box = page.box(selector)
    return box["top"] >= page.box("nav")["bottom"] and box["bottom"] <= page.js("innerHeight")


def spot(page, position):
    """Where a place in the drawing is on the screen."""
    page.reach("#graph")
    page.settle()
    box, place = page.box("#graph"), page.js(position)
    return box["x"] + place["x"], box["y"] + place["y"]


def table_of(content):
    return pd.read_table(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_the_first_view_is_the_figure_s_and_names_stay_text(page, layered):
    result, report = layered
    page.open(report)
    assert labels(page, ".gene") == {"SND1", *GENES[1:]}
    assert MARKUP in page.text("#findings")
    assert MARKUP in column(page, 0)
    assert "Dropped <u>one</u> gene." in page.text("#cautions")
    assert "<u>cold (6), warm (6)" in page.text("#design")
    for tab in range(len(page.texts("#tabs button")), 0, -1):
        page.js(f"all('#tabs button')[{tab - 1}].click()")
        until(lambda: column(page, 0))
        assert page.js("all('b, i, u, c').length") == 0
    assert page.js("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.texts("#shortlists section:nth-child(2) td:nth-child(3)")[:3] == ["1", "2", "1"]

    diagram, point = diagram_of(result), "({x, y}) => [x, y]"
    places = page.js(f"cy.$('.gene').map((node) => node.position()).map({point})")
    bends = page.js(f"cy.edges().map((edge) => edge.controlPoints().map({point}))")
    np.testing.assert_allclose(places, diagram.nodes[["x", "y"]], atol=0.01)
    np.testing.assert_allclose(bends, diagram.bends, atol=0.05)

    middle = spot(page, "cy.$id('e2').renderedMidpoint()")
    page.drag(middle, middle)
    until(lambda: page.text("#details h3"), f"{MARKUP} ⊣ {GENES[4]}")
    assert facts(page)["p-value"] == "1.0e-9"
    assert on_screen(page, ".scatter")
    dots = page.js(
        "all('.dots path').map((d) => [d.getCTM().e, -d.getCTM().f, d.getAttribute('fill')])"
    )
    x, y, fills = zip(*dots, strict=True)
    for drawn, values in zip((x, y), result.study.measured([MARKUP, GENES[4]]), strict=True):
        assert np.corrcoef(drawn, values)[0, 1] > 0.999
    assert pd.factorize(np.array(fills))[0].tolist() == [0, 1] * 6
    assert page.texts(".scatter > text")[-2:] == ["<u>cold", "warm"]

    page.resize(390, 700)
    assert page.js("document.documentElement.scrollWidth") <= 390
    assert page.js("all('#shortlists td').every((td) => td.getBoundingClientRect().right < 390)")


def test_filters_are_typed_marked_printed_and_reset(page, layered, tmp_path):
    page.open(layered[1])
    home = page.js("cy.$('.gene')[0].position()")
    x, y = spot(page, "cy.$('.gene')[0].renderedPosition()")
    page.drag((x, y), (x + 60, y + 30))
    until(lambda: page.js("cy.$('.gene')[0].position()") != home)
    page.click("#zoom-in")
    zoom, width = page.js("[cy.zoom(), cy.width()]")
    page.resize(1100, 720)
    until(lambda: page.js("cy.width()") < width)
    assert page.js("cy.zoom()") == zoom

    page.type("#score", "0,7")
    assert page.js("cy.edges().not('.hidden').length") == 4
    page.type("#q_value", "1e-4")
    assert "score ≥ 0.7 and q-value ≤ 0.0001: 3 of these pass" in page.text("#shown")
    page.type("#score", "5")
    assert not page.js("all('#nothing')[0].hidden")
    page.click("#reset")
    assert page.js("[cy.$('.hidden').length, all('#nothing')[0].hidden]") == [0, True]
    assert page.js("cy.$('.gene')[0].position()") == home

    page.type("#score", "0.8")
    page.type("#search", "snd1")
    assert page.texts("#its-undirected .filtered .muted") == ["score 0.300, hidden by the filter"]
    saved = table_of(page.download("#save-edges"))
    assert saved[["source", "target", "source_symbol"]].values.tolist() == [["top", MARKUP, "SND1"]]
    picture = Image.open(io.BytesIO(page.download("#save-picture")))
    assert len(picture.getcolors(10**6)) > 10

    page.click("#its-undirected button")
    if shutil.which("pdftotext"):
        (tmp_path / "page.pdf").write_bytes(page.pdf())
        printed = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
        printed = " ".join(printed.split())
        for words in "Filtered by score ≥ 0.8", "ratio", "∞", "<u>cold", "8 of those rows":
            assert words in printed


def test_a_gene_s_neighbourhood_and_awkward_edges(page, paths):
    page.open(paths)
    page.type("#search", "cad")
    assert page.texts("#details li span:first-child") == ["CAD (twin1)", "CAD (twin2)"]
    assert on_screen(page, "#details li")
    page.click("#details li button")
    assert page.texts("#details section h4") == [
        "Regulators (2)",
        "Targets (1)",
        "Direction unknown (1)",
    ]
    assert page.texts("#its-regulators span:first-child") == [
        "SND1 → CAD (twin1)",
        "CAD (twin2) ⊣ CAD (twin1)",
    ]
    at = dict(page.js("cy.$('.gene').map((node) => [node.data('label'), node.position()])"))
    assert at["SND1"]["y"] < at["CAD (twin1)"]["y"] < at["=1+1"]["y"]
    assert at["NA"]["x"] > max(at[name]["x"] for name in at if name != "NA")

    page.click("#its-regulators button")
    assert facts(page)["p-value"] == "≈ 0"
    assert facts(page)["best rivals"] == 'CAD (twin2), a,"b" & <c>, @SUM(1)'
    assert page.texts(".sides summary") == ["in prioryes", "expression factor7.50"]
    assert "too small to compute" in page.text("[data-column='edges.p_value'] p")
    assert "does not say" in page.text(f"[data-column='edges.{HEADING}'] p")
    svg = ElementTree.fromstring(page.download("#details .actions button + button"))
    assert "CAD (twin1)" in svg.itertext()

    page.type("#search", "snd1")
    page.click("#overview")
    assert page.js("cy.$('.lit').map((edge) => edge.data('head'))") == ["triangle"] * 2
    assert labels(page, ".gene.faded") == {"NA", "CAD (twin2)"}
    page.js("all('#tabs button').find((tab) => tab.textContent === 'paths').click()")
    until(lambda: column(page, 3), ["SND1"] * 2)
    page.click("#table .tabulator-row-even [tabulator-field=c2]")
    assert page.text("#details h3") == "CAD (twin1) → =1+1"
    assert facts(page)["sign"] == "neither"
    assert HEADING not in facts(page)
    assert on_screen(page, ".scatter")

    for text, answer in [
        ("lone", "It has no edge"),
        ("flat", "dropped before the analysis"),
        ("typo", "No such gene"),
    ]:
        page.type("#search", text)
        assert answer in page.text("#details")


def test_tables_sort_filter_and_come_out_as_text(page, paths):
    page.open(paths)
    assert column(page, 5) == ["≈ 0", "1.0e-5", "", "0.0100"]
    assert page.text(f"{header(10)} .tabulator-col-title") == HEADING
    assert "Neither: a U-shape" in page.text("#meanings")
    saved = table_of(page.download("#download"))
    assert saved[HEADING].tolist() == ["'=2+2", "", MARKUP, ""]
    assert saved["target"].tolist() == ["twin1", "'=1+1", "twin1", "twin1"]
    assert saved["p_value"].tolist() == ["0", "0.00001", "", "0.01"]
    assert unguard(saved["rivals_symbol"][0]) == 'CAD, a,"b" & <c>, @SUM(1)'

    for order in ["≈ 0", "1.0e-5", "0.0100", ""], ["0.0100", "1.0e-5", "≈ 0", ""]:
        page.click(f"{header(5)} .tabulator-col-title")
        until(lambda: column(page, 5), order)
    page.type(f"{header(4)} input", ">= 0.7")
    until(lambda: column(page, 5), ["1.0e-5", "≈ 0", ""])
    page.type("#sift", "snd1")
    until(lambda: page.text("#rows"), "Filtered by gene snd1, score >= 0.7: 1 of 4 rows match.")
    page.js(
        "addEventListener('copy', (e) => (window.copied = e.clipboardData.getData('text/plain')))"
    )
    page.click("#copy-rows")
    assert table_of(page.js("copied").encode()).equals(saved[:1])
    page.type("#sift", "nothing")
    until(lambda: page.text(".tabulator-placeholder"), "No row matches.")
    page.click("#clear")
    until(lambda: len(column(page, 5)), 4)
    assert Image.open(io.BytesIO(page.download("figure button"))).width > 600


def test_a_page_says_what_it_lacks_of_a_gene(page, cut):
    result, report = cut
    held = result.edges[:1000].index.union(diagram_of(result).edges.index)
    drawn, counts = set(diagram_of(result).nodes["gene"]), result.edges["source"].value_counts()
    gene = next(gene for gene in counts.index if gene not in drawn)
    listed = (result.edges["source"][held] == gene).sum()
    page.open(report)
    assert f"holds {len(held):,} of the {len(result.edges):,} in edges.tsv" in page.text("#rows")
    page.type("#search", gene)
    assert page.text("#its-targets h4") == f"Targets ({counts[gene]})"
    assert f"lacks {counts[gene] - listed} of them" in page.text("#its-targets")
    assert page.js("cy.$('.chosen').outgoers('edge').length") == listed
    page.click("#its-targets li button")
    assert page.js("all('.dots path').length") == 12


def test_without_a_network_the_leads_can_be_looked_at(page, tmp_path_factory):
    ranking = Ranking.of_pairs(np.array([0, 0]), np.array([1, 5]), np.array([2.0, 1.0]))
    result = result_of(edge_table(), GENES, own={"ranking": ranking})
    page.open(written(result, tmp_path_factory))
    assert "All were <lost>." in page.text("#findings")
    assert page.js("all('#graph').length") == 0
    page.click("#shortlists tbody tr + tr td:last-child")
    assert page.text("#details h3") == "SND1 and NA"
    assert "Not an edge" in page.text("#details .warning")
    assert "Chance could have given it" in page.text("#details .facts")
    assert on_screen(page, ".scatter")
    page.type("#search", "top")
    assert page.text("#its-misses h4") == "Near misses (2)"


def test_a_gene_s_drawing_keeps_to_the_key(page, cut):
    result, report = cut
    page.open(report)
    shades = "cy.$('.gene').map((node) => [node.data('label'), node.data('shade')])"
    overview = dict(page.js(shades))
    assert f"up to {result.degrees.max()})" in page.text(".key")
    assert "thicker" in page.text(".key li:not([hidden])")
    page.type("#search", gene := result.edges["source"][0])
    around = dict(page.js(shades))
    assert gene in (both := around.keys() & overview.keys())
    assert all(around[name] == overview[name] for name in both)
    assert "thicker" not in page.text(".key li:not([hidden])")


def test_rows_and_keys_show_what_they_promise(page, tmp_path_factory):
    """`D1` is an id within its symbol, and `lone` is in no pair."""
    evidence = {"score": [7151.3, 5, 4, 3, 2], "p_value": [2.43e-6, 1, 1, 1, 1]}
    edges = edge_table(source=["D1"] * 5, target=list("abcde"), directed=True, sign=1, **evidence)
    sheet = pd.DataFrame(
        {"group": [f"WW{c}" for c in "ABCDGHMW"] * 2}, [f"s{n}" for n in range(16)]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SYMBOLS, "D1", "SND1")
        result = result_of(edges, ["D1", *"abcde", "lone"], 16, sheet=sheet, compare="group")
        page.open(written(result, tmp_path_factory))
    ends = page.js("all('.scatter > text').slice(-8).map((t) => t.getBBox().x + t.getBBox().width)")
    assert max(ends) < 303  # the plot is 300 wide
    page.type(f"{header(4)} input", "7,151")
    page.type(f"{header(5)} input", "2.4e-6")
    until(lambda: page.text("#rows").endswith("p-value 2.4e-6: 1 of 5 rows match."))

    page.click("#shortlists section:last-child td.number")  # a row of activities
    assert page.text("#details h3") == "SND1"
    assert page.texts("#details > p")[0].startswith("D1. ")
    page.type("#search", "lone")
    page.click("#details > .actions button")
    until(lambda: page.text("#rows"), "Filtered by gene lone: 1 of 7 rows match.")
