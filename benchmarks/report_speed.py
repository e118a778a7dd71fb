"""What a tiny run costs, and how a page of 100,000 edges behaves.

python benchmarks/report_speed.py [page] [tiny]

`tiny` compares with another release's command, if GRNFLOW_BASELINE gives its path.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
COMMAND = Path(sys.executable).with_name("grnflow")
SORT = """new Promise((done) => {
    const started = performance.now(), drawn = () => done((performance.now() - started) / 1000);
    const watch = new MutationObserver(() => requestAnimationFrame(() => setTimeout(drawn)));
    watch.observe(all("#printed")[0], {childList: true});
    all("#table .tabulator-col-title")[%d].click();
})"""


def seconds(function):
    """Wall and CPU, with that of child processes."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    function()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def run(command, recipe, folder, *options):
    line = [command, "run", recipe, "-o", folder, *options]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def page(folder):
    """100,000 edges among 20,000 genes, with random values in all columns. Wall seconds."""
    from grnflow.outputs.report import write_report
    from tests.outputs.made import crowded_result
    from tests.outputs.report.browsers import Chromium, Firefox

    result, report = crowded_result(), folder / "report.html"
    write_report(result, folder)
    written = seconds(lambda: write_report(result, folder))[1]
    for kind in Chromium, Firefox:
        browser = kind(folder)
        opens = [seconds(lambda b=browser: (b.open(report), b.settle()))[0] for _ in range(3)]
        sorts = [browser.js(SORT % column) for column in (0, 1, 4, 5, 8)]
        yield {
            "browser": kind.__name__,
            "written in CPU s": written,
            "MB": report.stat().st_size / 1e6,
            "opens first": opens[0],
            "opens again": min(opens),
            "slowest sort": max(sorts),
            "requests or errors": len(browser.complaints()),
        }
        browser.close()


def tiny(folder):
    """recipes/example.yaml: the least of five runs each, taken in turn."""
    jobs = {"this": [COMMAND], "bare": [COMMAND, "--set=report=false", "--set=figures=false"]}
    if baseline := os.environ.get("GRNFLOW_BASELINE"):
        jobs["baseline"] = [baseline]
    times, recipe = {name: [] for name in jobs}, ROOT / "recipes/example.yaml"
    for _ in range(5):
        for name, (command, *options) in jobs.items():
            times[name].append(run(command, recipe, folder / name, *options))
    for name, runs in times.items():
        wall, cpu = map(min, zip(*runs, strict=True))
        yield {"command": name, "wall s": wall, "CPU s": cpu}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (page, tiny)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            harness.show(parts[name].__doc__, list(parts[name](Path(scratch))))
