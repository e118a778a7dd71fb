"""`report.html`: one offline page."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from grnflow.outputs import palette
from grnflow.outputs.diagram import diagram_of
from grnflow.outputs.diagram.marks import key
from grnflow.outputs.figures import charts
from grnflow.outputs.report import prose
from grnflow.outputs.report.data import packed, page_data
from grnflow.outputs.summary import findings
from grnflow.result import Result

_SCRIPTS = "data elements saving rows tables scatter details neighbourhood filters graph main"


def write_report(result: Result, folder: Path) -> None:
    """Write `report.html` in a result folder."""
    diagram = diagram_of(result)
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.filters["base64"] = lambda data: Markup(b64encode(data).decode())
    data, levels = page_data(result, diagram)
    page = jinja.from_string(_asset("page/page.html")).render(
        result=result,
        diagram=diagram,
        key=key(diagram, result.edges) if len(diagram.edges) else [],
        palette=palette,
        findings=findings(result),
        messages=prose.messages(result),
        counts=prose.counts(result),
        methods=prose.methods(result),
        citations=prose.citations(result),
        charts=charts(result),
        simulator=prose.simulator(result),
        design=prose.design(result),
        packed={"data": packed(data), "levels": packed(levels)},
        styles=[_asset("vendor/tabulator/tabulator_simple.min.css"), _asset("page/page.css")],
        libraries=[
            _library(name) for name in ["tabulator"] + ["cytoscape"] * bool(len(result.edges))
        ],
        scripts=[_asset(f"page/{name}.js") for name in _SCRIPTS.split()],
    )
    (folder / "report.html").write_bytes(page.encode(errors="replace"))


def _library(name: str) -> Markup:
    """With its licence, which asks to be in every copy."""
    return (
        Markup("/*\n")
        + _asset(f"vendor/{name}/LICENSE")
        + "*/\n"
        + _asset(f"vendor/{name}/{name}.min.js")
    )


def _asset(name: str) -> Markup:
    """Without any pointer to a source map, which a browser's tools would ask for."""
    text = files(__name__).joinpath(name).read_text(encoding="utf-8")
    return Markup(text.replace("# sourceMappingURL=", " "))
