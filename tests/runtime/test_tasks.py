import os
import threading
import time
from unittest.mock import Mock

import numpy as np
import pytest

from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError
from grnflow.runtime import tasks
from grnflow.runtime.checkpoints import Checkpoints
from grnflow.runtime.cluster import Cluster, connect
from grnflow.runtime.context import Context
from grnflow.runtime.tasks import TaskRunner


def late_first(task, scale):
    time.sleep(0.02 * (task == 0))
    return task * scale


def fail_at(task, bad, calls):
    calls.append(task)
    if task == bad:
        raise ZeroDivisionError
    return task


def context(**options):
    return Context(runner=TaskRunner(**options))


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_in_order(workers):
    assert list(context(workers=workers).map("x", late_first, range(6), 2)) == [0, 2, 4, 6, 8, 10]
    assert list(context(workers=workers).map("x", late_first, [], 2)) == []


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failed_task_fails_the_map(workers):
    with pytest.raises(ZeroDivisionError):
        list(context(workers=workers).map("x", fail_at, range(6), 3, []))


def test_workers_never_run_far_ahead_of_the_reader():
    calls = []
    results = context(workers=2).map("x", fail_at, range(500), None, calls)
    for task in results:
        assert len(calls) <= task + 2 * tasks._WAVE_TASKS
    assert len(calls) == 500


def test_only_a_run_that_has_lasted_starts_threads(monkeypatch):
    def threads():
        return set(context(workers=2).map("x", lambda _: threading.get_ident(), range(4)))

    assert threading.get_ident() not in threads()
    monkeypatch.setattr(tasks, "SERIAL_SECONDS", np.inf)
    assert threads() == {threading.get_ident()}


def test_only_long_python_work_starts_processes(monkeypatch):
    def processes():
        return set(context(workers=2).map("x", lambda _: os.getpid(), range(4), holds_gil=True))

    assert processes() == {os.getpid()}
    monkeypatch.setattr(tasks, "_WORTH_PROCESSES_SECONDS", -1)
    assert os.getpid() not in processes()


def test_a_lost_worker_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(tasks, "_WORTH_PROCESSES_SECONDS", -1)
    with pytest.raises(GrnflowError, match="worker was lost"):
        list(context(workers=2).map("x", os._exit, [1, 1], holds_gil=True))


@pytest.mark.parametrize(("fingerprint", "repeated"), [("same", [3, 4]), ("new", [0, 1, 2, 3, 4])])
def test_saved_work_is_reused_only_under_its_fingerprint(fingerprint, repeated, tmp_path):
    first = context(checkpoints=Checkpoints(tmp_path, "same", Audit()))
    with pytest.raises(ZeroDivisionError):
        list(first.map("x", fail_at, range(5), 3, []))
    calls = []
    second = context(checkpoints=Checkpoints(tmp_path, fingerprint, Audit()))
    assert list(second.map("x", fail_at, range(5), None, calls)) == [0, 1, 2, 3, 4]
    assert calls == repeated


@pytest.mark.skipif(os.name != "posix", reason="there are no owners here")
@pytest.mark.parametrize("exposed", ["*", "*/*", "*/*/*.pickle", "another owner", "link"])
def test_work_that_others_could_have_written_is_not_loaded(exposed, tmp_path, monkeypatch):
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path))
    Checkpoints(tmp_path, "same", Audit()).save(1, 0, "planted")
    assert Checkpoints(tmp_path, "same", Audit()).saved(1) == {0}
    for path in (tmp_path / "checkpoints").glob(exposed):
        path.chmod(0o777)
    if exposed == "another owner":
        monkeypatch.setattr("os.geteuid", lambda: tmp_path.stat().st_uid + 1)
    if exposed == "link":
        file = next(tmp_path.rglob("*.pickle"))
        file.symlink_to(file.rename(tmp_path / "elsewhere"))
    runner = context(checkpoints=Checkpoints(tmp_path, "same", Audit()))
    assert list(runner.map("x", late_first, [1, 2], 1)) == [1, 2]


@pytest.mark.skipif(os.name != "posix", reason="there are no owners here")
def test_work_that_is_exposed_during_the_run_is_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path))
    checkpoints = Checkpoints(tmp_path, "same", Audit())
    checkpoints.save(1, 0, "planted")
    next(tmp_path.rglob("*.pickle")).chmod(0o666)
    with pytest.raises(GrnflowError, match="Someone else"):
        checkpoints.load(1, 0)


def test_a_run_goes_on_where_nothing_can_be_saved(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path / "file"))
    audit = Audit()
    runner = context(checkpoints=Checkpoints(tmp_path, "same", audit))
    assert list(runner.map("x", late_first, [1, 2], 1)) == [1, 2]
    assert [event["level"] for event in audit.events] == ["warning"]


def test_a_cluster_gets_the_matrix_once():
    matrix = np.arange(3000.0).reshape(3, -1)
    with connect(None, workers=1) as cluster:
        first = cluster.share((matrix, 2))
        sums = context(cluster=cluster).map("x", lambda row, m: m[row].sum(), range(3), matrix)
        assert list(sums) == list(matrix.sum(axis=1))
        assert cluster.share((matrix.copy(), 2)) == first
        assert cluster.share((matrix + 1, 2)) != first


def test_a_cluster_that_loses_its_workers_fails_the_map():
    with connect(None, workers=1) as cluster, pytest.raises(GrnflowError, match="worker was lost"):
        list(context(cluster=cluster).map("x", lambda _, __: os._exit(1), [1, 2], np.ones(9)))


def test_a_cluster_that_loses_the_matrix_is_sent_it_again():
    with connect(None, workers=1) as cluster:
        sums, matrix = [], np.arange(200.0).reshape(100, -1)
        for total in context(cluster=cluster).map(
            "x", lambda row, m: m[row].sum(), range(100), matrix
        ):
            if not sums:
                cluster.share((matrix,))[0].cancel()
            sums.append(total)
    assert sums == list(matrix.sum(axis=1))


def test_sending_outlasts_a_dying_worker_but_not_a_dead_cluster():
    client = Mock(**{"scatter.side_effect": [KeyError(), OSError(), ["sent"], *[OSError()] * 3]})
    assert Cluster(client).share((np.ones(9),)) == ("sent",)
    with pytest.raises(GrnflowError, match="no longer answers"):
        Cluster(client).share((np.ones(9),))


def test_streams_depend_on_seed_and_key_alone():
    draws = [Context(seed).rng(*key).random() for seed in (0, 1) for key in (["a", 1], ["a", 2])]
    assert len(set(draws)) == 4
    assert Context(1).rng("a", 2).random() == draws[-1]


def test_a_large_score_matrix_lies_on_disk():
    assert isinstance(context(memory=1000).score_matrix(50, 50), np.memmap)
    assert not isinstance(context().score_matrix(50, 50), np.memmap)


def test_a_score_matrix_that_the_disk_cannot_hold_is_refused():
    with pytest.raises(GrnflowError, match="lacks the room"):
        context().score_matrix(10**8, 10**8)
