import pytest

from grnflow.recipe.compute import Compute
from grnflow.runtime import machine


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def lay(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    return lay


def test_limits_on_the_job_above_this_process_count(cgroups):
    job = {"job/memory.max": 123456789, "job/cpu.max": "250000 100000"}
    cgroups("0::/job/step", job | {"job/step/memory.max": "max", "job/step/cpu.max": "max 100000"})
    assert (machine.available_memory.__wrapped__(), machine.available_cpus()) == (123456789, 3)


def test_each_controller_of_version_1_has_its_own_group(cgroups):
    files = {"memory/a/memory.limit_in_bytes": 123456789}
    for group, quota in {"a": 1000, "b": 4000, "b/step": -1}.items():
        files |= {f"cpu/{group}/cpu.cfs_quota_us": quota, f"cpu/{group}/cpu.cfs_period_us": 1000}
    cgroups("4:memory:/a\n3:cpu,cpuacct:/b/step", files)
    assert (machine.available_memory.__wrapped__(), machine.available_cpus()) == (123456789, 4)


def test_little_memory_means_one_worker():
    assert Compute(memory="600MB").worker_count == 1
    assert Compute(memory="600MB", workers=3).worker_count == 3
