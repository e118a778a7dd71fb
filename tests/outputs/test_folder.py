import errno
import os
from pathlib import Path

import pytest

from grnflow.core.audit import Audit
from grnflow.errors import GrnflowError, UserError
from grnflow.outputs.folder import Destination
from grnflow.outputs.manifest import Maker

MAKER = Maker(command="run", file="r.yaml", place="here", settings="these")


def result_folder(folder):
    return Destination(folder, MAKER).draft(Audit())


def write(folder, **files):
    with result_folder(folder) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.suffix != ".json"}


def test_a_result_replaces_the_last_and_keeps_the_user_s_files(tmp_path):
    write(tmp_path / "out", edges="old", paths="old")
    (tmp_path / "out/notes").write_text("mine")
    (tmp_path / "out/nodes").write_text("also mine")
    write(tmp_path / "out", edges="new", nodes="new")
    expected = {"edges": "new", "nodes": "new", "notes": "mine", "nodes.yours": "also mine"}
    assert contents(tmp_path / "out") == expected
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_full_disk_leaves_the_earlier_result_whole(tmp_path):
    write(tmp_path / "out", edges="old")
    with pytest.raises(GrnflowError, match="No space left"), result_folder(tmp_path / "out"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert contents(tmp_path / "out") == {"edges": "old"}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("is_made_again", [False, True])
def test_a_kill_between_the_renames_loses_nothing(tmp_path, is_made_again):
    write(tmp_path / "out", edges="old")
    (tmp_path / "out").rename(tmp_path / ".out.grnflow-previous")
    if is_made_again:
        (tmp_path / "out").mkdir()
    with pytest.raises(KeyboardInterrupt), result_folder(tmp_path / "out"):
        raise KeyboardInterrupt
    assert contents(tmp_path / "out") == {"edges": "old"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with result_folder(tmp_path / "out") as draft:
        (draft / "edges").write_text("first")
        with pytest.raises(UserError, match="Another run"):
            write(tmp_path / "out", edges="second")
    assert contents(tmp_path / "out") == {"edges": "first"}


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json"])
def test_another_folder_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for folder in (tmp_path, tmp_path / name):
        with pytest.raises(UserError, match="not a grnflow result"):
            write(folder)
    assert (tmp_path / name).read_text() == "{}"


def test_a_result_never_replaces_its_own_input(tmp_path):
    write(tmp_path / "out", edges="old")
    with pytest.raises(UserError, match="would lose the input edges"):
        Destination(tmp_path / "out", MAKER, inputs=[tmp_path / "out/edges"]).check()


def test_hidden_neighbours_empty_folders_and_privacy_survive(tmp_path):
    (tmp_path / ".out.lock").write_text("mine")
    (tmp_path / ".out.previous").mkdir()
    (tmp_path / "out").mkdir(mode=0o700)
    mode = (tmp_path / "out").stat().st_mode
    write(tmp_path / "out", edges="old")
    (tmp_path / "out/.git/refs").mkdir(parents=True)
    write(tmp_path / "out", edges="new")
    assert {path.name for path in tmp_path.iterdir()} == {".out.lock", ".out.previous", "out"}
    assert (tmp_path / "out/.git/refs").is_dir()
    assert (tmp_path / "out").stat().st_mode == mode


def test_a_write_protected_result_is_not_replaced(tmp_path, monkeypatch):
    write(tmp_path / "out", edges="old")
    monkeypatch.setattr("os.access", lambda path, _: path != tmp_path / "out")  # root may write all
    with pytest.raises(UserError, match="not a folder that you can write to"):
        write(tmp_path / "out", edges="new")


def test_edited_files_are_kept_however_often(tmp_path):
    out = tmp_path / "out"
    for note in ("first note", "second note"):
        write(out, edges="made", paths="made")
        (out / "edges").write_text(note)
    (out / "paths").write_text("third note")
    for _ in range(2):
        write(out, edges="new")
        assert contents(out) == {
            "edges": "new",
            "edges.yours": "first note",
            "edges.yours.yours": "second note",
            "paths": "third note",
        }


def test_links_stay_links_and_nothing_is_written_through_them(tmp_path):
    out, mine = tmp_path / "out", tmp_path / "mine"
    write(mine, edges="old")
    write(out, edges="old")
    (out / "edges").unlink()
    (out / "edges").symlink_to(mine / "edges")
    (out / "figures").symlink_to(mine)
    write(out, edges="new", **{"figures/edges": "new"})
    assert (out / "edges.yours").readlink() == mine / "edges"
    assert (out / "figures.yours").readlink() == mine
    assert contents(mine) == {"edges": "old"}


@pytest.mark.skipif(os.name != "posix", reason="there are no modes here")
def test_no_permission_is_loosened(tmp_path):
    out, files = tmp_path / "out", {"edges": "made", "figures/network": "made"}
    write(out, **files)
    (out / "notes/old").mkdir(parents=True)
    (out / "notes/old/a").write_text("mine")
    modes = {"edges": 0o600, "figures": 0o710, "notes/old/a": 0o400, "notes/old": 0o500}
    for name, mode in modes.items():
        (out / name).chmod(mode)
    for _ in range(2):
        write(out, **files)
    assert {name: (out / name).stat().st_mode & 0o777 for name in modes} == modes
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_folder_that_the_new_result_does_not_need_goes(tmp_path):
    write(tmp_path / "out", **{"figures/network": "made"})
    write(tmp_path / "out", edges="new")
    assert contents(tmp_path / "out") == {"edges": "new"}


def test_windows_has_no_is_mount_before_python_3_12(tmp_path, monkeypatch):
    monkeypatch.delattr(Path, "is_mount")
    write(tmp_path / "out", edges="new")
    assert contents(tmp_path / "out") == {"edges": "new"}
