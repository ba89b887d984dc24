"""The real server process, as clients treat it."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from inbox import answers, drafts, notes
from inbox.models import Reply
from settings import file, log, paths
from settings.product import ROOT, own_command
from tests.harness.inbox import question_titled
from tests.harness.waiting import until

pytestmark = pytest.mark.usefixtures("unseen")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
SOON = {"HANDRAISE_SOFT_TIMEOUT": "0.2"}


def answer(store, title, text, **fields):
    question = question_titled(store, title)
    answers.answer(store, question.id, Reply(text, **fields), "window")
    return question


@pytest.mark.parametrize("mode", ["manual", "auto"])
def test_the_listing_is_small_and_plain(connect, mode):
    file.put(("supervisor", "mode"), mode)
    listing = connect().request("tools/list").result(30)
    text = json.dumps(listing, separators=(",", ":"))
    assert [tool["name"] for tool in listing["tools"]] == ["interactive_feedback", "get_system_info"]
    assert len(text) < 2500
    assert "anyOf" not in text and "outputSchema" not in text
    assert ("task_complete" in text) == (mode == "auto")


@pytest.mark.parametrize("era", ["legacy", "2026-07-28"])
def test_the_sdk_client_gets_the_answer_in_both_eras(store, project, era):
    async def run():
        command, *arguments = own_command()
        server = StdioServerParameters(command=command, args=arguments, env=dict(os.environ), cwd=project)
        async with Client(server, mode=era) as client:
            info = await client.call_tool("get_system_info", {})
            call = asyncio.create_task(client.call_tool("interactive_feedback", {"summary": "Ready?"}))
            while not store.questions.listed():
                await asyncio.sleep(0.01)
            answer(store, "Ready?", "yes")
            return info, await call

    info, result = asyncio.run(run())
    assert json.loads(info.content[0].text)["surface"] == "desktop"
    assert [block.text for block in result.content] == ["[answered]\nText:\nyes"]
    assert result.structured_content is None


def test_server_py_runs_as_a_script(connect):
    assert connect(command=[sys.executable, ROOT / "server.py"]).introduction["serverInfo"]["name"] == "handraise"


def test_words_come_back_identical_under_a_legacy_encoding(connect, store):
    words = "  🔧 👩‍💻 𠮷 ⚠ 中文\r\n\ttail "
    wire = connect(command=[sys.executable, "-m", "handraise"], env={"PYTHONIOENCODING": "gbk"})
    call = wire.ask("--force", predefined_options=["R&D", "unchosen", "<b>x</b>"])
    answer(store, "--force", words, ticked=(0, 2))
    assert call.text() == f"[answered]\nChosen:\n- R&D\n- <b>x</b>\n\nText:\n{words}"


@pytest.mark.parametrize(("given", "options"), [(None, ()), ('["A","B"]', ("A", "B")), ("A", ("A",)), ([1], ("1",))])
def test_options_as_models_write_them(connect, store, given, options):
    connect().ask("Pick", predefined_options=given, mode="auto", resume=None)
    assert store.questions.request(question_titled(store, "Pick").id).options == options


def test_a_model_cannot_shorten_the_wait(connect, store):
    call = connect().ask("Wait", timeout=1)
    question_titled(store, "Wait")
    with pytest.raises(TimeoutError):
        call.result(1.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "`message` is missing"),
        ({"message": ["a"]}, "must be text"),
        ({"message": "x" * 2_000_001}, "2,000,000"),
        ({"message": "x", "predefined_options": list(map(str, range(201)))}, "200"),
        ({"message": "x", "questions": [{"options": ["a"]}]}, "no `question`"),
        ({"resume": "1-abc-1"}, "unknown"),
    ],
)
def test_bad_input_names_its_cause_and_the_server_stays_up(connect, store, arguments, cause):
    wire = connect()
    call = wire.ask(**arguments)
    assert call.result(30)["isError"] and cause in call.text() and "ask in your chat" in call.text()
    assert store.questions.listed() == []
    assert wire.request("ping").result(30) == {}


def test_answers_in_reverse_order_reach_their_own_calls(connect, store):
    first, second = connect(), connect()
    calls = {"one": first.ask("one"), "two": first.ask("two"), "three": second.ask("three")}
    for title in calls:
        store.drafts.put(question_titled(store, title).id, Reply(f"draft {title}"))
    for title in reversed(calls):
        assert store.drafts.get(question_titled(store, title).id).text == f"draft {title}"
        answer(store, title, f"for {title}")
        assert calls[title].text().endswith(f"for {title}")


def test_two_calls_with_the_same_words_never_share_an_answer(connect, store):
    wire = connect()
    older, newer = wire.ask("Same?"), wire.ask("Same?")
    first, second = until(lambda: len(found := store.questions.listed()) == 2 and found)
    assert (second.repeat_of, first.perhaps_abandoned, second.perhaps_abandoned) == (first.id, True, False)
    answers.answer(store, second.id, Reply("second"), "window")
    answers.answer(store, first.id, Reply("first"), "window")
    assert older.text().endswith("first") and newer.text().endswith("second")


def test_a_soft_timeout_keeps_the_question_and_resume_collects_once(connect, store):
    wire = connect(env=SOON)
    first = wire.ask("Slow?")
    second = wire.ask(resume=first.token())
    assert first.text().startswith("[waiting]") and second.token() != first.token()
    question = answer(store, "Slow?", "late")
    assert store.questions.get(question.id).status == "handing_over"
    assert wire.ask(resume=second.token()).text() == "[answered]\nText:\nlate"
    question_titled(store, "Slow?", "delivered")
    again = wire.ask(resume=second.token())
    assert again.result(30)["isError"] and "late" not in again.text()


def test_another_chat_with_the_same_words_does_not_get_a_late_answer(connect, store):
    wire = connect(env=SOON)
    token = wire.ask("Delete it?").token()
    answer(store, "Delete it?", "yes, delete")
    assert wire.ask("Delete it?").text().startswith("[waiting]")
    assert wire.ask(resume=token).text() == "[answered]\nText:\nyes, delete"


def test_the_agent_is_told_to_end_its_turn_unless_the_person_shows_up(connect, store):
    file.put(("waiting", "max_timeouts"), 2)
    wire = connect(env=SOON)
    call = wire.ask("There?")
    token = call.token()
    drafts.save(store, question_titled(store, "There?").id, Reply("typ"), Reply())
    assert "end your turn" not in (call := wire.ask(resume=token)).text()
    assert "end your turn" in wire.ask(resume=call.token()).text()
    question_titled(store, "There?", "unawaited")


def test_a_question_cut_and_repeated_five_times_is_one_entry(connect, store):
    wire = connect()
    call = wire.ask("Again?", predefined_options=["a"])
    question = question_titled(store, "Again?")
    store.drafts.put(question.id, draft := Reply("a long reply", (0,)))
    for times in range(2, 7):
        wire.cancel(call)
        call = wire.ask("Again?", predefined_options=["a"])
        until(lambda times=times: sum(each.times_asked for each in store.questions.listed()) == times)
    assert [each.id for each in store.questions.listed()] == [question.id]
    assert store.drafts.get(question.id) == draft
    answers.answer(store, question.id, draft, "window")
    assert call.text().endswith("a long reply")


@pytest.mark.parametrize("ending", ["cancel", "end of input", "terminate", "kill"])
def test_an_answer_after_the_call_ended_is_kept_and_not_called_delivered(connect, store, ending):
    wire = connect()
    call = wire.ask("Going?")
    store.drafts.put(question_titled(store, "Going?").id, Reply("half a th"))
    {
        "cancel": lambda: wire.cancel(call),
        "end of input": wire.process.stdin.close,
        "terminate": wire.process.terminate,
        "kill": wire.process.kill,
    }[ending]()
    question = question_titled(store, "Going?", "unawaited")
    assert store.drafts.get(question.id).text == "half a th"
    answers.answer(store, question.id, Reply("half a thought"), "window")
    assert store.questions.get(question.id).status == "uncollected"
    if ending != "cancel":
        wire.process.wait(10)


def test_a_result_that_cannot_be_written_is_not_called_delivered(store, project):
    with subprocess.Popen(own_command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=project) as server:
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": "interactive_feedback", "arguments": {"message": "Deaf?"}, "_meta": meta}
        server.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode() + b"\n"
        )
        server.stdin.flush()
        server.stdout.close()
        answer(store, "Deaf?", "secret words")
        question_titled(store, "Deaf?", "uncollected")
    logged = "\n".join(log.stored_lines())
    assert "was not handed over: the client has gone" in logged


@posix_only
def test_after_sleeping_past_the_timeout_the_answer_waits_for_the_resume(connect, store):
    wire = connect(env={"HANDRAISE_SOFT_TIMEOUT": "1"})
    call = wire.ask("Asleep?")
    question = question_titled(store, "Asleep?")
    wire.process.send_signal(signal.SIGSTOP)
    question_titled(store, "Asleep?", "unawaited")
    answers.answer(store, question.id, Reply("awake"), "window")
    wire.process.send_signal(signal.SIGCONT)
    assert call.text().startswith("[waiting]")
    assert store.questions.get(question.id).status == "uncollected"
    assert wire.ask(resume=call.token()).text().endswith("awake")


def test_heartbeats_go_to_a_call_with_a_progress_token(connect):
    wire = connect()
    wire.ask("No token")
    wire.ask("Token", meta={"progressToken": 0})
    beat = wire.notifications.get(timeout=20)
    assert (beat["method"], beat["params"]["progressToken"]) == ("notifications/progress", 0)
    assert wire.notifications.empty()


def test_a_note_goes_once_and_only_to_its_project(connect, store, project, tmp_path, handraise):
    handraise("send", "use tabs")
    wire = connect(env=SOON)
    assert wire.ask("B?", project_directory=str(tmp_path)).text().startswith("[waiting]")
    call = wire.ask("A?")
    assert call.text().startswith("[note]") and call.text().endswith("Text:\nuse tabs")
    assert wire.ask(resume=call.token()).text().startswith("[waiting]")
    assert notes.queued(store) == []


def test_a_long_reply_comes_whole_in_parts(connect, store):
    wire = connect(name="codex-mcp-client")
    words = "".join(f"第{number}行 🔧\n" for number in range(2000))
    calls = [wire.ask("Long?")]
    question = answer(store, "Long?", words)
    while "more follows" in calls[-1].text().partition("\n")[0]:
        assert store.questions.get(question.id).status == "handing_over"
        calls.append(wire.ask(resume=calls[-1].token()))
    assert len(calls) > 2 and all(len(call.text().encode()) < 10_000 for call in calls)
    assert "".join(call.text().partition("\n")[2] for call in calls) == f"Text:\n{words}"
    question_titled(store, "Long?", "delivered")


def test_the_project_comes_from_the_argument_the_roots_or_the_variables(connect, store, project, tmp_path):
    (other := tmp_path / "other one").mkdir()
    connect(roots=[other.as_uri()]).ask("roots")
    connect(env={"CLAUDE_PROJECT_DIR": str(other)}).ask("variable")
    wire = connect()
    wire.ask("argument", project_directory=f"{project}/../other one/")
    wire.ask("folder")
    found = {title: question_titled(store, title).project for title in ("roots", "variable", "argument", "folder")}
    assert found == dict.fromkeys(found, str(other.resolve())) | {"folder": str(project)}


def test_the_log_tells_outcomes_and_no_words(connect, store):
    call = connect(env={"MCP_DEBUG": "1"}).ask("private question")
    answer(store, "private", "private answer")
    call.result(30)
    logged = until(lambda: "[answered] handed to" in (text := "\n".join(log.stored_lines())) and text)
    assert "DEBUG" in logged and "private" not in logged


def test_a_locked_database_is_named_and_the_next_call_works(connect, store):
    wire = connect()
    wire.ask("Before")
    question_titled(store, "Before")
    other = sqlite3.connect(paths.database_file(), isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    started = time.monotonic()
    assert "has locked" in wire.ask("During").text() and time.monotonic() - started < 20
    other.close()
    call = wire.ask("After")
    answer(store, "After", "fine")
    assert call.text().endswith("fine")


def test_half_an_emoji_in_a_message_is_shown(unseen, connect, store):
    connect().ask("Cut \ud83d, whole 🔧, written \\ud83d")
    assert question_titled(store, "Cut").title == "Cut \ufffd, whole 🔧, written \\ud83d"


@pytest.mark.parametrize(("name", "is_given_again"), [("codex-mcp-client", True), ("opencode", False)])
def test_a_cancel_that_crosses_the_result_leaves_it_to_a_resume(connect, store, name, is_given_again):
    wire = connect(name=name, env={"HANDRAISE_SOFT_TIMEOUT": "1"})
    call = wire.ask(resume=(token := wire.ask("Go?").token()))
    answer(store, "Go?", "yes")
    if call.text().startswith("[waiting]"):
        call = wire.ask(resume=token)
    call.result(30)
    wire.cancel(call)  # it had left the client before the result came in
    assert wire.ask(resume=token).text().endswith("Text:\nyes") == is_given_again


@posix_only
def test_a_signal_just_after_the_result_finds_it_recorded(connect, store):
    for number in range(6):
        call = (wire := connect()).ask(f"Go {number}?")
        call.add_done_callback(lambda _call, process=wire.process: process.terminate())
        question = answer(store, f"Go {number}?", "yes")
        wire.process.wait(30)
        assert call.text().endswith("yes") and store.questions.get(question.id).status == "delivered"


def test_setting_the_clock_back_delays_no_soft_timeout_and_no_heartbeat(connect, store, tmp_path):
    script = (
        "import os, time; from clients import timing; import handraise; real = time.time;"
        f"time.time = lambda: real() - 3600 * os.path.exists({str(tmp_path / 'back')!r});"
        "timing.heartbeat_interval = lambda client, waited: 0.5; handraise.main()"
    )
    wire = connect(command=[sys.executable, "-c", script], env={"HANDRAISE_SOFT_TIMEOUT": "3"})
    call = wire.ask("Go?", meta={"progressToken": 1})
    question_titled(store, "Go?")
    (tmp_path / "back").touch()
    assert call.text(20).startswith("[waiting]") and wire.notifications.qsize() >= 2


def test_two_chats_on_one_server_keep_their_own_words(connect, store, handraise):
    wire = connect(name="codex-mcp-client")
    first, second = (wire.ask("Deploy?", meta={"threadId": chat}) for chat in "ab")
    until(lambda: len(store.questions.unfinished()) == 2)
    listed = json.loads(handraise("agents", "--json").stdout)
    assert [(each["client"], each["state"], each["title"]) for each in listed] == [("Codex", "waiting", "Deploy?")] * 2
    handraise("send", "--to", store.conversations.of_chat("Codex", "b").id, "only for b")
    assert second.text().endswith("only for b") and not first.done()
    wire.close()
    assert json.loads(handraise("agents", "--json").stdout) == []
    assert len(json.loads(handraise("agents", "--all", "--json").stdout)) == 2
