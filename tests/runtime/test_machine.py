from grnflow.recipe.compute import Compute
from grnflow.runtime import machine


def test_a_limit_on_the_job_above_this_process_counts(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/memory.max").write_text("123456789\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "membership").write_text("0::/job/step\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    assert machine.available_memory.__wrapped__() == 123456789


def test_little_memory_means_one_worker():
    assert Compute(memory="600MB").worker_count == 1
    assert Compute(memory="600MB", workers=3).worker_count == 3
