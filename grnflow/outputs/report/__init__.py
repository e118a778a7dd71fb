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
from grnflow.outputs.report.data import page_data
from grnflow.outputs.summary import findings
from grnflow.result import Result

_SCRIPTS = ("elements", "tables", "scatter", "details", "graph", "main")


def write_report(result: Result, folder: Path) -> None:
    """Write `report.html` in a result folder."""
    diagram = diagram_of(result)
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.filters["base64"] = lambda data: b64encode(data).decode()
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    page = jinja.from_string(_asset("page/page.html")).render(
        result=result,
        diagram=diagram,
        key=key(diagram) if len(diagram.edges) else [],
        palette=palette,
        findings=findings(result),
        messages=prose.messages(result),
        counts=prose.counts(result),
        methods=prose.methods(result),
        citations=prose.citations(result),
        charts=charts(result),
        data=page_data(result, diagram),
        style=_asset("page/page.css"),
        cytoscape=_asset("vendor/cytoscape.min.js") if len(diagram.edges) else "",
        scripts=[_asset(f"page/{name}.js") for name in _SCRIPTS],
    )
    (folder / "report.html").write_bytes(page.encode(errors="replace"))


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text(encoding="utf-8"))
