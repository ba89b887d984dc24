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

from inbox import history, notes, processes, threads
from inbox.models import Reply, Result, Scope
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


def test_a_released_store_in_use_opens_as_conversations(server):
    """The sample was written by version 0.1.0's own servers, hooks and commands, which were then killed."""
    with Store() as store, contextlib.closing(sqlite3.connect(SAMPLES / "inbox-4-in-use.db")) as sample:
        sample.backup(store.db._connection)
    with Store() as store:
        processes.forget_dead(store)
        by_title = {each.title: each for each in store.conversations.ended()}
        said = {
            title: [each.words[-16:] for turn in threads.before(store, its.id, None, 9).turns for each in turn.said]
            for title, its in by_title.items()
        }
        assert said == {
            "Codex one, first?": ["a1", "a3"],
            "Codex two, first?": ["a2", "Text:\nlate words"],
            "Codex three, long?": [" long long long…"],
            "Claude, first?": ["b1", "by a hook", "with a call", ""],
            "to no known agent": ["o no known agent"],
        }
        assert len(store.questions.reply(by_title["Codex one, first?"].last_exchange).images) == 1
        assert store.drafts.get(by_title["Claude, first?"].last_exchange).text == "half typed"
        assert store.drafts.get("/tmp/sample/docs").text == "project draft"
        assert [note.fate for note in notes.queued(store)][1:] in (["ended", "first to come"], ["old", "old"])
        assert [each.request.message for each in history.page(store, Scope(), "hook")] == ["Claude, first?"]

        codex = server(text_bytes=8_000)
        long = by_title["Codex three, long?"].last_exchange
        token = Result("", f'resume="{long}-{store.questions.call_record(long).ticket}-1"')
        assert "Part 2, the last" in codex.take(codex.resume(token, "three")).remark
        late = notes.queued(store)[0]
        notes.confirm(store, late.id, late.recipient)  # the sample is more than a day old
        assert codex.get(project="/tmp/sample/shop", chat="one") is None
        assert codex.get(project="/tmp/sample/shop", chat="two").body.endswith("- B\n\nText:\nlate words")


def test_a_released_server_that_still_runs_is_told_to_restart(store):
    with pytest.raises(sqlite3.OperationalError, match="upgraded, so this client has to be restarted"):
        store.db._connection.execute("INSERT INTO agents DEFAULT VALUES")


def test_many_processes_can_be_the_first():
    starts = [subprocess.Popen(own_command("pending", "--json"), stdout=subprocess.PIPE) for _each in range(10)]
    assert [(each.communicate()[0].strip(), each.returncode) for each in starts] == [(b"[]", 0)] * 10


def test_an_older_process_keeps_working_after_a_newer_one_has_migrated(
    store, tmp_path, monkeypatch, handraise, connect
):
    (added := tmp_path / "next.sql").write_text(
        "".join(
            f"ALTER TABLE {table} ADD COLUMN colour TEXT;" for table in ("notes", "conversations", "questions", "parts")
        )
    )
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, added])
    Store().close()
    handraise("send", "still works")
    assert store.db.value("PRAGMA user_version") == len(MIGRATIONS) + 1
    assert [note.reply.text for note in notes.queued(store)] == ["still works"]
    assert connect().ask("Go?").text().endswith("still works")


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
