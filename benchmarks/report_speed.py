"""What the report and the figures add to a run, and how soon the page opens.

GRNFLOW_DATA=... python benchmarks/report_speed.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import harness

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


def run_seconds(recipe, folder, *overrides):
    """The least wall and CPU time of three runs of the command."""
    command = [Path(sys.executable).with_name("grnflow"), "run", recipe, "-o", folder]
    command += ["--workers=1", *(f"--set={override}" for override in overrides)]
    times = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, check=True, capture_output=True)
        times.append((time.perf_counter() - wall, sum(os.times()[2:4]) - cpu))
    return [min(column) for column in zip(*times, strict=True)]


def added(name, folder):
    recipe = ROOT / "recipes" / f"{name}.yaml"
    without = run_seconds(recipe, folder, "report=false", "figures=false")
    wall, cpu = run_seconds(recipe, folder)
    return {"job": name, "added wall s": wall - without[0], "added CPU s": cpu - without[1]}


def big(folder):
    """A million random edges among 5,000 genes in 20,000 samples. Imports are not counted."""
    from grnflow.outputs.figures import write_figures
    from grnflow.outputs.report import write_report
    from tests.outputs.made import random_result

    made, seconds = random_result(5000, 1_000_000, samples=20_000), []
    for result in replace(made), replace(made):
        _ = result.nodes, result.regulators  # a run has these already, for its tables
        started = time.process_time()
        write_figures(result, folder)
        write_report(result, folder)
        seconds.append(time.process_time() - started)
    return {"job": "a million edges", "added CPU s": min(seconds)}


def opening(folder):
    """Time to the second frame in Chromium: wall, and CPU in the page's process."""
    from playwright.sync_api import sync_playwright

    report = folder / "report.html"
    facts = {"page MB": report.stat().st_size / 1e6}
    if not (path := shutil.which("chromium")):
        return facts
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        page = playwright.chromium.launch(executable_path=path, args=flags).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        started = time.perf_counter()
        page.goto(report.as_uri())
        page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")
        wall = time.perf_counter() - started
        metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    return facts | {"opens wall s": wall, "opens CPU s": metrics["ProcessTime"]}


if __name__ == "__main__":
    harness.data_folder()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "result"
        places = {name: folder / name for name in ("papers/lignin", "example")}
        rows = [added(name, place) | opening(place) for name, place in places.items()]
        harness.show("Report and figures", [*rows, big(folder) | opening(folder)])
