"""Migrations, and databases that cannot be used."""

import contextlib
import json
import platform
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from inbox import history, notes
from inbox.models import Reply, Scope
from inbox.store import Store, StoreError, database
from inbox.store.database import MIGRATIONS
from settings import file, paths
from settings.product import own_command

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_sample_of_each_released_version_opens_whole(version):
    paths.database_file().write_bytes((SAMPLES / f"inbox-{version}.db").read_bytes())
    with Store() as store:
        assert store.db.value("PRAGMA user_version") == len(MIGRATIONS)
        unanswered, answered = history.page(store, Scope())
        assert (answered.request.options, answered.reply.ticked, answered.reply.text) == (("A", "B"), (1,), "是的 🔧")
        assert answered.request.prompts[0].options[0].recommended and answered.reply.images[0].pins == ("here",)
        assert answered.question.by_person and all(note.by_person for note in notes.queued(store))
        assert store.questions.get(unanswered.question.id).status == "unawaited"
        assert store.drafts.get(unanswered.question.id).comments[0].place == "a.py:1"
        assert [note.reply.text for note in notes.queued(store)] == ["a note"]
        assert history.page(store, Scope(), "是") == [answered]


def test_many_processes_can_be_the_first():
    starts = [subprocess.Popen(own_command("pending", "--json"), stdout=subprocess.PIPE) for _each in range(10)]
    assert [(each.communicate()[0].strip(), each.returncode) for each in starts] == [(b"[]", 0)] * 10


def test_an_older_process_keeps_working_after_a_newer_one_has_migrated(store, tmp_path, monkeypatch, handraise):
    (added := tmp_path / "next.sql").write_text("ALTER TABLE notes ADD COLUMN colour TEXT;")
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, added])
    Store().close()
    handraise("send", "still works")
    assert store.db.value("PRAGMA user_version") == len(MIGRATIONS) + 1
    assert [note.reply.text for note in notes.queued(store)] == ["still works"]


def test_a_migration_that_fails_changes_nothing(store, tmp_path, monkeypatch):
    (broken := tmp_path / "next.sql").write_text("CREATE TABLE half (a); NOT SQL;")
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, broken])
    with pytest.raises(StoreError):
        Store()
    assert store.db.value("SELECT count(*) FROM sqlite_master WHERE name = 'half'") == 0


def corrupt(path):
    path.write_bytes(b"not a database " * 500)


def foreign(path):
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE recipes (name)")


def too_new(path):
    with Store() as store:
        store.remember("oldest_usable_schema", 999)


@pytest.mark.parametrize(("spoil", "cause"), [(corrupt, "damaged"), (foreign, "not a Handraise"), (too_new, "newer")])
def test_an_unusable_database_is_named_and_left_as_it_is(spoil, cause, connect, handraise):
    spoil(path := paths.database_file())
    before = path.read_bytes()
    call, command = connect().ask("Go?"), handraise("pending", check=False)
    assert call.result(30)["isError"] and cause in call.text() and str(path) in call.text()
    assert command.returncode == 1 and cause in command.stderr and "Traceback" not in command.stderr
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="the profile's own permissions hold there")
def test_the_data_folder_is_owner_only():
    assert stat.S_IMODE(paths.data_dir().stat().st_mode) == 0o700


def test_an_sqlite_that_is_too_old_is_refused_with_the_fix(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35 or newer.*--managed-python"):
        Store()


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be moved there")
@pytest.mark.parametrize("moved", [("",), ("", "-wal")], ids=["the file", "with its log"])
def test_a_server_follows_when_the_database_is_moved_away(connect, handraise, tmp_path, moved):
    wire, path = connect(), paths.database_file()
    file.put(("window", "surface"), "desktop")  # with no display, each call ends at once and leaves its question
    wire.ask("Before").result(30)
    for suffix in moved:
        Path(f"{path}{suffix}").rename(tmp_path / f"old.db{suffix}")
    wire.ask("After").result(30)
    assert [each["message"] for each in json.loads(handraise("pending", "--json").stdout)] == ["After"]
    with contextlib.closing(sqlite3.connect(tmp_path / "old.db")) as old:
        assert old.execute("SELECT title FROM questions").fetchall() == [("Before",)]


@pytest.mark.skipif(sys.platform != "linux", reason="the others always have an id")
def test_without_a_machine_id_the_history_outlives_the_host_name(tmp_path, monkeypatch):
    def start_as(host_name):
        monkeypatch.setattr(platform, "node", lambda: host_name)
        paths._host_folder.cache_clear()
        return Store()

    monkeypatch.setattr(paths, "_host_id", lambda: None)
    monkeypatch.setenv("HANDRAISE_HOME", str(tmp_path / "container"))
    with start_as("first") as store:
        notes.queue(store, "/shop", Reply("kept"), "terminal")
    with start_as("second") as store:
        assert [note.reply.text for note in notes.queued(store)] == ["kept"]
    monkeypatch.setattr(paths, "_LOCAL_DISKS", ())  # on a network disk, the other folder may be another machine's
    with start_as("third") as store:
        assert notes.queued(store) == []
