"""Imports point down without cycles, and the command starts without the numeric libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import networkx as nx

import grnflow

PACKAGE = Path(grnflow.__file__).parent
STAGES = {"inputs", "prepare", "simulate", "engines", "interpret", "evaluate", "outputs"}
LEVELS = [
    {"errors"},
    {"stats"},
    {"core"},
    {"runtime"},
    {"recipe", "contracts", "measures", "registry", "result"},
    STAGES,
    {"jobs", "pipeline"},
    {"__main__", "api", "cli", "console", "testing"},
]
FILES = {
    ".".join(("grnflow", *file.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(
        ".__init__"
    ): file
    for file in PACKAGE.rglob("*.py")
}


def imports():
    """Each module with one that it imports: at the top, in a function or only for its types."""
    for module, file in FILES.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                whole = f"{node.module}.{alias.name}"
                yield module, whole if whole in FILES else node.module


def own_imports():
    return [pair for pair in imports() if all(name.startswith("grnflow.") for name in pair)]


def test_imports_point_down_and_stages_stand_apart():
    level = {part: place for place, parts in enumerate(LEVELS) for part in parts}
    parts = {tuple(name.split(".")[1] for name in pair) for pair in own_imports()}
    wrong = [(a, b) for a, b in parts if level[b] > level[a] or (a != b and {a, b} <= STAGES)]
    assert wrong == []


def test_no_import_closes_a_cycle():
    assert list(nx.simple_cycles(nx.DiGraph(own_imports()))) == []


def test_engines_share_only_their_common_folder():
    engines = [
        (a.split(".")[2], b.split(".")[2])
        for a, b in own_imports()
        if a.startswith("grnflow.engines.") and b.startswith("grnflow.engines.")
    ]
    assert [(a, b) for a, b in engines if b not in (a, "common")] == []


def test_no_private_module_of_a_library_is_used():
    assert [pair for pair in imports() if "._" in pair[1]] == []


def test_help_imports_nothing_heavy():
    code = "import sys, grnflow.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "grnflow.cli" in loaded
    assert not {"numpy", "pandas", "scipy", "numba", "pydantic"} & set(loaded)
