"""Migrations, and databases that cannot be used."""

import contextlib
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from inbox import drafts, history, notes, questions
from inbox import store as store_module
from inbox.history import Scope
from inbox.store import MIGRATIONS, Store, StoreError
from settings import paths
from settings.product import own_command

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_stored_sample_of_each_version_opens_whole(version):
    paths.database_file().write_bytes((SAMPLES / f"inbox-{version}.db").read_bytes())
    with Store() as store:
        assert store.value("PRAGMA user_version") == len(MIGRATIONS)
        unanswered, answered = history.page(store, Scope())
        assert (answered.request.options, answered.reply.ticked, answered.reply.text) == (("A", "B"), (1,), "是的 🔧")
        assert answered.request.prompts[0].options[0].recommended and answered.reply.images[0].pins == ("here",)
        assert questions.get(store, unanswered.question.id).status == "unawaited"
        assert drafts.load(store, unanswered.question.id).comments[0].place == "a.py:1"
        assert [note.reply.text for note in notes.queued(store)] == ["a note"]
        assert history.page(store, Scope(), "是") == [answered]


def test_many_processes_can_be_the_first():
    starts = [subprocess.Popen(own_command("pending", "--json"), stdout=subprocess.PIPE) for _each in range(10)]
    assert [(each.communicate()[0].strip(), each.returncode) for each in starts] == [(b"[]", 0)] * 10


def test_an_older_process_keeps_working_after_a_newer_one_has_migrated(store, tmp_path, monkeypatch, handraise):
    (added := tmp_path / "next.sql").write_text("ALTER TABLE notes ADD COLUMN colour TEXT;")
    monkeypatch.setattr(store_module, "MIGRATIONS", [*MIGRATIONS, added])
    Store().close()
    handraise("send", "still works")
    assert store.value("PRAGMA user_version") == len(MIGRATIONS) + 1
    assert [note.reply.text for note in notes.queued(store)] == ["still works"]


def test_a_migration_that_fails_changes_nothing(store, tmp_path, monkeypatch):
    (broken := tmp_path / "next.sql").write_text("CREATE TABLE half (a); NOT SQL;")
    monkeypatch.setattr(store_module, "MIGRATIONS", [*MIGRATIONS, broken])
    with pytest.raises(StoreError):
        Store()
    assert store.value("SELECT count(*) FROM sqlite_master WHERE name = 'half'") == 0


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
