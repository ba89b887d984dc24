"""The commands, as real processes."""

import contextlib
import csv
import datetime
import io
import json
import sqlite3
import subprocess
import sys
import time

import pytest
from PIL import Image

from clients import timing
from clients.table import by_label
from connectors import note_delivery
from connectors.turn_state import Turn
from inbox import answers, calls, handovers, history, notes
from inbox.models import Caller, Reply, Request, Scope
from inbox.processes import Registration
from settings import file, log, paths
from settings.product import VERSION, own_command
from tests.harness.inbox import pid_of, question_titled
from tests.harness.waiting import until


def listing(handraise, *arguments):
    return json.loads(handraise(*arguments, "--json").stdout)


def test_version_and_help(handraise):
    assert VERSION in handraise("--version").stdout
    assert all(name in handraise("--help").stdout for name in ("demo", "install", "history", "serve"))


def test_ask_pending_and_reply_need_no_mcp(handraise, unseen, store, project):
    Image.new("RGB", (9, 9)).save(project / "dot.bmp")
    command, pipes = own_command("ask", "-o", "R&D", "-o", "否"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project, encoding="utf-8", **pipes) as ask:
        ask.stdin.write("\ufeff# 标题\n\nbody\n")
        ask.stdin.close()
        question_titled(store, "标题")
        (entry,) = listing(handraise, "pending")
        assert (entry["project"], entry["message"], entry["options"]) == (str(project), "# 标题\n\nbody", ["R&D", "否"])
        assert "[2] 否" in handraise("pending").stdout
        for bad, cause in (
            (["-o", 3], "no option with that number"),
            ([], "empty"),
            (["--image", "none.png"], "not a file"),
        ):
            assert cause in handraise("reply", entry["id"], *bad, check=False).stderr
        handraise("reply", entry["id"], "好", "-o", 2, "--image", "dot.bmp")
        printed = ask.stdout.read()
    assert printed.startswith(
        "[answered] Given in a terminal, with `handraise reply`.\nChosen:\n- 否\n\nText:\n好\n\nImage 1"
    )
    assert "already been answered" in handraise("reply", entry["id"], "again", check=False).stderr
    assert "no question 99" in handraise("reply", 99, "x", check=False).stderr
    assert listing(handraise, "pending") == []


def test_a_reply_that_nobody_waits_for_says_so_and_can_be_queued(handraise, unseen, store, connect):
    wire = connect()
    call = wire.ask("Gone?")
    question = question_titled(store, "Gone?")
    wire.cancel(call)
    question_titled(store, "Gone?", "unawaited")
    assert "No agent is waiting" in handraise("reply", question.id, "late").stdout
    handraise("reply", question.id, "--queue")
    call = wire.ask("Next")
    following = question_titled(store, "Next")
    assert "“Gone?” with “late”" in handraise("pending").stdout and not call.done()
    handraise("reply", following.id, "--send-kept")
    assert call.text().endswith("> Gone?\n\nText:\nlate")


@pytest.fixture
def past(store):
    from content import images

    server = Registration(store, "server")
    picture = images.attach(Image.new("RGB", (9, 9)), "dot")
    for days, project, request, reply, by in (
        (40, "/w/shop", Request("旧的缓存问题", original_task="Fix tax"), Reply("=1+1", images=(picture,)), "window"),
        (2, "/w/shop", Request("Use C++ here?", files=("a.py",), original_task="Fix tax"), Reply("Größe"), "terminal"),
        (0, "/w/billing", Request('```\nopen "fence"', files=("a.py", "b.py")), Reply("carry on"), "reviewer"),
    ):
        call = calls.open_question(store, server.id, Caller(timing.terminal(), project, remote=True), request)
        answers.answer(store, call.question, reply, by)
        handovers.confirm(store, handovers.collect(store, call))
        at = time.time() - days * 86_400
        store.db.update("questions", call.question, asked_at=at - 0.1, answered_at=at)
    server.leave()
    return picture


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("缓", [1]),
        ("缓存", [1]),
        ("缓问", []),
        ("c++", [2]),
        ("GRÖ", [2]),
        ("tax her", [2]),
        ('"', [3]),
        ("NOT OR", []),
        ("*", []),
    ],
)
def test_search(store, past, words, found):
    assert [each.question.id for each in history.page(store, Scope(), words)] == found


def test_listing_by_project_dates_and_pattern(handraise, past):
    def ids(*arguments):
        return [entry["id"] for entry in listing(handraise, "history", *arguments)]

    day = datetime.date.fromtimestamp(time.time() - 2 * 86_400)
    assert ids("list") == [3, 2, 1] and ids("list", "--project", "SHO") == [2, 1]
    assert ids("list", "--today") == [3] and ids("list", "--days", 7) == [3, 2]
    assert ids("list", "--from", day, "--to", day) == [2]
    assert ids("search", "--regex", r"C\+{2}|缓.问") == [2, 1]
    assert "not a regular expression" in handraise("history", "search", "--regex", "(", check=False).stderr
    assert "No project" in handraise("history", "list", "--project", "nope", check=False).stderr


def test_exports(handraise, past, project):
    def export(*arguments):
        return handraise("history", "export", *arguments).stdout

    assert [entry["answer"] for entry in json.loads(export("--format", "json"))][1:] == ["Größe", "carry on"]
    assert [entry["original_task"] for entry in json.loads(export("--format", "json", "--side", "tasks"))] == [
        "Fix tax"
    ]
    assert "Größe" in (mine := export("--side", "person")) and "carry on" not in mine and "C++" not in mine
    assert "C++" in (theirs := export("--format", "markdown", "--side", "agent")) and "Größe" not in theirs
    handraise("history", "export", "--format", "csv", "-o", "out.csv")
    rows = list(csv.DictReader(io.StringIO((project / "out.csv").read_bytes().decode("utf-8-sig"), newline="")))
    assert [row["message"] for row in rows] == ["旧的缓存问题", "Use C++ here?", '```\nopen "fence"']


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@A1", "\t=1", " =1"])
def test_csv_cells_stay_text(cell):
    from cli.export import FORMATS

    assert list(FORMATS["csv"]([{"message": cell}], "agent"))[1] == f'"\'{cell}"\r\n'


def test_stats(handraise, past):
    figures = {(each["group"], each["name"]): each["value"] for each in listing(handraise, "history", "stats")}
    assert (figures["project", "/w/shop"], figures["answered_by", "reviewer"], figures["file", "a.py"]) == (2, 1, 2)
    assert figures["time_to_answer", "median"] == 0.1 and sum(group == "day" for group, _name in figures) == 3
    assert "█" in handraise("history", "stats").stdout


def test_delete_asks_first_and_leaves_no_trace(handraise, past, store):
    assert history.page(store, Scope(), "größe")
    assert handraise("history", "delete", "--project", "shop", input="n\n", check=False).returncode == 1
    assert past.paths[0].exists()
    assert "Deleted 2" in handraise("history", "delete", "--project", "shop", input="y\n").stdout
    assert [each.question.id for each in history.page(store, Scope())] == [3] and not past.paths[0].exists()
    stored = b"".join(path.read_bytes() for path in paths.data_dir().glob("inbox.db*"))
    assert b"carry" in stored and "größe".encode() not in stored.lower() and b"Fix tax" not in stored


def test_delete_takes_the_notes_that_a_hook_delivered(store):
    for project in ("/w/shop", "/w/billing"):
        notes.queue(store, project, Reply("sent"), "terminal")
        note_delivery.deliver(Turn(store, by_label("Codex"), project[3:], "", [project]), print)
    notes.queue(store, "/w/shop", Reply("still to go"), "terminal")
    history.delete(store, Scope(last_day=datetime.date.today() - datetime.timedelta(days=2)))
    assert len(store.notes.sent("/w/shop")) == 1
    history.delete(store, Scope(("/w/shop",)))
    assert [len(store.notes.sent(project)) for project in ("/w/shop", "/w/billing")] == [0, 1]
    assert [note.reply.text for note in notes.queued(store)] == ["still to go"]


def test_history_is_kept_until_a_retention_is_set(handraise, past):
    assert len(listing(handraise, "history", "list")) == 3
    file.put(("history", "retention_days"), 30)
    assert [entry["id"] for entry in listing(handraise, "history", "list")] == [3, 2]


def test_logs_are_filtered_followed_and_rotated(handraise, monkeypatch):
    log.start("test")
    log.log.info("plain")
    log.log.error("bad thing")
    assert [entry["text"] for entry in listing(handraise, "logs", "--level", "warning")] == ["bad thing"]
    with subprocess.Popen(
        own_command("logs", "-f", "--search", "THING"), stdout=subprocess.PIPE, text=True
    ) as follower:
        assert "bad thing" in follower.stdout.readline()
        monkeypatch.setattr(log, "MAX_BYTES", 10)
        log.log.info("next thing")
        assert "next thing" in follower.stdout.readline()
        follower.terminate()
    assert not paths.log_file().exists() and len(log.stored_lines()) == 3


def test_with_no_display_the_demo_prints_the_link_and_waits(store, handraise):
    with subprocess.Popen(own_command("demo"), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as demo:
        assert "#token=" in demo.stdout.readline() + demo.stdout.readline()
        question = question_titled(store, "")
        until(lambda: store.questions.call_record(question.id).timeouts)  # it has been told that no page is open
        handraise("reply", question.id, "works")
        rest = demo.stdout.read()
    assert demo.returncode == 0 and rest.endswith("Text:\nworks\n") and "[waiting]" not in rest


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_read_only_disk_with_stale_locks_gives_a_clear_message(store, connect):
    wire = connect()
    pid_of(store, "server")
    wire.process.kill()
    mounted = ["unshare", "--mount", "--map-root-user", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"']
    done = subprocess.run(
        [*mounted, paths.data_dir(), *own_command("pending")], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and "cannot be used" in done.stderr and "Traceback" not in done.stderr


def test_a_note_from_a_subfolder_goes_to_the_project(handraise, unseen, connect, store, project):
    (project / "src").mkdir()
    wire = connect()
    until(store.conversations.connected)
    assert "Queued for test-client in shop" in handraise("send", "use tabs", cwd=project / "src").stdout
    assert wire.ask("Go?").text().endswith("use tabs")


def test_a_scripts_late_answer_reaches_no_later_script(handraise, unseen, store, monkeypatch):
    monkeypatch.setenv("HANDRAISE_SOFT_TIMEOUT", "0.3")
    handraise("ask", "Force-push main?")
    handraise("reply", question_titled(store, "Force-push main?", "unawaited").id, "yes", "--queue")
    assert handraise("ask", "Delete the backups?").stdout.startswith("[waiting]")
    assert [note.reply.text for note in notes.queued(store)] == ["yes"]


def test_several_questions_are_listed_in_short_and_answered(handraise, unseen, connect, store):
    prompts = [
        {"question": "Which store?", "options": ["Postgres", "SQLite"]},
        {"question": "Port?", "options": ["80"]},
    ]
    call = connect().ask("# Plan\n\n" + "A long report.\n\n" * 300 + "Shall we decide?", questions=prompts)
    question = until(store.questions.unfinished)[0]
    listed = handraise("pending").stdout
    assert len(listed.splitlines()) < 12 and all(
        part in listed for part in ("Shall we decide?", "[2] SQLite", "[3] 80")
    )
    assert "cannot be made" in handraise("reply", question.id, "-o", 1, "-o", 2, check=False).stderr
    handraise("reply", question.id, "-o", 2, "-a", 2, "8080")
    assert call.text().endswith("Which store?\nChosen: SQLite\n\nQuestion 2: Port?\nText: 8080")
    question_titled(store, "", "delivered")
    shown = handraise("history", "show", question.id).stdout
    assert shown.count("A long report.") >= 300 and "8080" in shown
    handraise("history", "delete", "--id", question.id, input="y\n")
    assert "no question" in handraise("history", "show", question.id, check=False).stderr


def test_a_refused_reply_leaves_no_image(handraise, past, tmp_path):
    before = set(paths.data_dir("images").iterdir())
    assert "already" in handraise("reply", 1, "--image", past.paths[0], check=False).stderr
    assert set(paths.data_dir("images").iterdir()) == before


def test_words_deleted_while_an_export_reads_leave_the_log_afterwards(past, store):
    def is_stored():
        return any(b"Fix tax" in path.read_bytes() for path in paths.data_dir().glob("inbox.db*"))

    with contextlib.closing(sqlite3.connect(paths.database_file())) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM questions").fetchone()
        store.db.run("PRAGMA busy_timeout = 20")
        history.delete(store, Scope())
        assert is_stored()
    history.apply_retention(store)
    assert not is_stored()
