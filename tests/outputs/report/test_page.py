"""The report, driven in headless Chromium."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from grnflow.core.network import edge_table
from grnflow.outputs.diagram import diagram_of
from grnflow.outputs.report import write_report
from tests.outputs.made import GENES, MARKUP, awkward_result, random_result, result_of

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
UNTIL_DRAWN = """async () => {
    while (graph.edges('.hidden:visible').nonempty()) await new Promise(requestAnimationFrame);
}"""
"""`wait_for_function` would evaluate a string in the page, which its security policy forbids."""
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("no Chromium on PATH, so the report is not driven in a browser")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a result's report. It may neither complain nor ask for anything."""

    @contextmanager
    def open_report(result):
        write_report(result, tmp_path)
        address, trouble = (tmp_path / "report.html").as_uri(), []
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: trouble.append(request.url))
        page.goto(address)
        yield page
        page.close()
        assert [item for item in trouble if not str(item).startswith("data:")] == [address]

    return open_report


def labels(page, selector):
    return set(page.evaluate("s => graph.$(s).map(node => node.data('label'))", selector))


def column(page, place):
    return page.locator(f"#table td:nth-child({place})").all_inner_texts()


def test_search_filter_click_and_sort(opened):
    result = awkward_result()
    with opened(result) as page:
        page.fill("#search", "snd1")
        assert labels(page, ".chosen") == {"SND1"}
        assert labels(page, ".gene.faded") == set(GENES[3:])
        assert "It has 2 edges" in page.inner_text("#details")
        page.fill("#search", "no such gene")
        assert "No gene on this page matches" in page.inner_text("#details")
        page.fill("#search", "")

        page.locator("#graph").scroll_into_view_if_needed()
        edge = "graph.edges().filter(edge => edges[edge.data('row')].score === 0.8)[0]"
        middle = page.evaluate(f"{edge}.renderedMidpoint()")
        page.click("#graph", position=middle)
        assert page.inner_text("#details h3") == f"{MARKUP} ⊣ {GENES[4]}"
        assert "1.0e-9" in page.inner_text("#details dl")
        dots = page.locator("#details circle").evaluate_all(
            "dots => dots.map(dot => [dot.cx.baseVal.value, -dot.cy.baseVal.value])"
        )
        for drawn, values in zip(
            np.transpose(dots), result.study.expression.values[[1, 4]], strict=True
        ):
            assert np.corrcoef(drawn, values)[0, 1] > 0.999

        page.fill("#score", "4")
        assert page.inner_text("#shown").startswith("4 of 8")
        page.fill("#q_value", "4")
        # Cytoscape.js updates `:visible` only when it next draws.
        page.evaluate(UNTIL_DRAWN)
        shown = page.evaluate("graph.edges(':visible').map(e => edges[e.data('row')].score)")
        assert sorted(shown) == [0.7, 0.8, 0.9]

        page.click("#table th:has-text('score') button")
        assert [float(score) for score in column(page, 5)] == sorted(result.edges["score"])
        page.fill("#sift", "007")
        assert column(page, 2) == ["007"]


def test_names_stay_text_and_places_are_the_figure_s(opened):
    result = awkward_result()
    with opened(result) as page:
        assert labels(page, ".gene") == {"SND1", *GENES[1:]}
        assert MARKUP in page.inner_text("#findings")
        assert MARKUP in column(page, 1)
        assert "Dropped <u>one</u> gene." in page.inner_text("#cautions")
        assert page.locator("b, i, u, c").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

        diagram, point = diagram_of(result), "({x, y}) => [x, y]"
        places = page.evaluate(f"graph.$('.gene').map(node => node.position()).map({point})")
        bends = page.evaluate(f"graph.edges().map(edge => edge.controlPoints().map({point}))")
        np.testing.assert_allclose(places, diagram.nodes[["x", "y"]], atol=0.01)
        np.testing.assert_allclose(bends, diagram.bends, atol=0.05)


def test_an_edge_that_is_not_drawn_can_still_be_looked_at(opened):
    result = random_result(genes=1500, edges=4000)
    drawn = set(diagram_of(result).nodes["gene"])
    gene = next(gene for gene in result.edges["source"] if gene not in drawn)
    with opened(result) as page:
        assert f"of {len(result.edges):,} edges" in page.inner_text("#omission")
        page.fill("#search", gene)
        assert "outside the part that is drawn" in page.inner_text("#details")
        page.locator("#details li button").first.click()
        assert page.locator("#details circle").count() == 12


def test_an_empty_network_says_why(opened):
    with opened(result_of(edge_table(), GENES)) as page:
        assert "All were <lost>." in page.inner_text("#findings")
        assert page.locator("#network").count() == 0
