import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grnflow import registry

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["GRNFLOW_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def threads_at_once(monkeypatch):
    """Otherwise jobs as small as the tests' would never reach a second worker."""
    monkeypatch.setattr("grnflow.runtime.tasks.SERIAL_SECONDS", 0)


@pytest.fixture(scope="session")
def data_folder():
    """The public data sets."""
    if not os.environ.get("GRNFLOW_DATA"):
        pytest.skip("GRNFLOW_DATA does not name the folder of public data sets")
    return Path(os.environ["GRNFLOW_DATA"])


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `grnflow ARGUMENTS` in this process, from `tmp_path`: its exit code and its output."""
    from grnflow.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["grnflow", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return subprocess.CompletedProcess(arguments, stop.value.code, printed.out + printed.err)

    return run


@pytest.fixture
def outside_plugin(tmp_path_factory, monkeypatch):
    """Install `tests/outside_plugin.py` as a package of its own, as pip would lay it out.

    It registers the engines `strongest` (key: `edges`) and `failing`, and the simulator `chain`
    (keys: `genes`, `samples`).
    """
    site = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).with_name("outside_plugin.py"), site)
    info = site / "outside_plugin-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside-plugin\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[grnflow.engines.v1]\n"
        "strongest = outside_plugin:Strongest\n"
        "failing = outside_plugin:Failing\n"
        "[grnflow.simulators.v1]\n"
        "chain = outside_plugin:Chain\n"
    )
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    registry._entry_points.cache_clear()
    yield info
    registry._entry_points.cache_clear()
