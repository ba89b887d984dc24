"""Rules of the core that need no process: who gets a note, what a machine may say, what a project is."""

import sys
import time

import pytest

from clients import table, timing
from clients.facts import Client
from inbox import actions, answers, calls, handovers, notes, projects
from inbox.models import Refused, Reply


def test_a_minute_without_a_resume_ends_the_waiting(store, server, pass_time):
    handovers.time_out(store, call := server().ask(), 10)
    assert store.questions.get(call.question).status == "waiting"
    pass_time(61)
    assert store.questions.get(call.question).status == "unawaited"


def test_a_note_goes_to_the_agent_that_it_was_written_for(store, server):
    (mine := server()).ask()
    notes.queue(store, "/shop", Reply("for you"), "window")
    assert server().get() is None
    assert mine.get("Mine").body == "Text:\nfor you"


def test_with_several_agents_the_person_confirms_who_gets_a_note(store, server):
    first, second = server(), server()
    first.ask("1")
    chosen = second.ask("2").conversation
    note = notes.queue(store, "/shop", Reply("whose?"), "window")
    assert first.get("3") is None and second.get("4") is None and notes.queued(store)[0].held
    notes.confirm(store, note, chosen)
    assert first.get("5") is None and second.get("6").status == "note"


def test_after_a_day_the_person_confirms_a_note(store, server, monkeypatch):
    note = notes.queue(store, "/shop", Reply("old"), "window")
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert (agent := server()).get() is None
    notes.confirm(store, note, None)
    assert agent.get("Again").status == "note"


def test_the_queue_is_edited_emptied_and_sent_again(store, server):
    agent, note = server(), notes.queue(store, "/shop", Reply("tpyo"), "window")
    notes.edit(store, note, "typo")
    assert agent.get("1").body == "Text:\ntypo"
    with pytest.raises(Refused, match="already gone"):
        notes.edit(store, note, "too late")
    notes.send_again(store, note)
    assert agent.get("2").body == "Text:\ntypo"
    notes.send_again(store, note)
    notes.empty(store, notes.queued(store, "/shop"))
    assert agent.get("3") is None


def test_a_handed_over_answer_can_be_queued_again(store, server):
    answers.answer(store, (call := (agent := server()).ask(chat="a")).question, Reply("do it"), "window")
    handovers.confirm(store, handovers.collect(store, call))
    actions.take(store, call.question, "queue_answer", "window")
    assert agent.get(chat="a").body.endswith("> Go?\n\nText:\ndo it")


def test_a_machine_never_ticks_and_never_speaks_beside_the_person(store, server):
    call = (agent := server()).ask(options=("Yes",))
    with pytest.raises(Refused):
        answers.answer(store, call.question, Reply("ok", (0,)), "reviewer")
    notes.queue(store, "/shop", Reply("script"), "api")
    notes.queue(store, "/shop", Reply("person"), "window")
    assert [agent.get(title).status for title in "12"] == ["automatic", "note"]


def test_images_beyond_a_clients_budget_follow_in_parts(store, server):
    from PIL import Image

    from content import images

    pictures = tuple(images.attach(Image.effect_noise((600, 600), 90).convert("RGB"), "noise") for _each in range(3))
    agent = server(image_bytes=700_000)
    answers.answer(store, (call := agent.ask()).question, Reply(images=pictures), "window")
    got = []
    while True:
        handovers.confirm(store, handover := handovers.collect(store, call))
        got.append(handover.result.images)
        if handover.is_last:
            break
        call = calls.resume(store, agent.process.id, call.caller, handover.result.remark)
    assert len(got) > 1 and sum(got, ()) == tuple(picture.files[0] for picture in pictures)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_one_folder_is_one_project_and_home_is_none(project, tmp_path, home, store):
    (tmp_path / "link").symlink_to(project)
    spellings = [
        f"{project}/",
        f"{project}/./x/..",
        project.as_uri(),
        str(tmp_path / "link"),
        "~/../shop",
        f" {project}\n",
    ]
    assert (
        {projects.canonical(each) for each in spellings}
        == {projects.canonical("shop", str(tmp_path))}
        == {str(project)}
    )
    assert projects.canonical(str(home)) == projects.canonical("/") == ""
    assert projects.as_named("/c%3A/work/shop/") == projects.as_named("C:\\work\\shop") == "C:\\work\\shop"
    with pytest.raises(Refused, match="needs a project"):
        notes.queue(store, "", Reply("x"), "terminal")


@pytest.mark.parametrize(
    ("name", "variables", "stdio", "seconds"),
    [
        ("unknown", {}, True, 50),
        ("codex-mcp-client", {}, True, 290),
        ("codex-mcp-client", {"HANDRAISE_SOFT_TIMEOUT": "0"}, True, 0),
        ("codex-mcp-client", {"HANDRAISE_SOFT_TIMEOUT": "soon"}, True, 290),
        ("cursor-vscode", {}, True, 50),
        ("cursor-vscode", {"WORKSPACE_FOLDER_PATHS": "/a"}, True, 3500),
        ("cursor-vscode", {"WORKSPACE_FOLDER_PATHS": "/a"}, False, 50),
        ("claude-code", {}, True, 110),
        ("claude-code", {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0"}, True, 86_000),
    ],
)
def test_the_soft_timeout_is_the_clients(name, variables, stdio, seconds, monkeypatch):
    monkeypatch.delenv("WORKSPACE_FOLDER_PATHS", raising=False)
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert timing.for_call(name, stdio=stdio, sends_progress=True).soft_timeout == seconds


def test_heartbeats_slow_down_but_stay_inside_an_idle_limit():
    assert [timing.heartbeat_interval(Client("a"), waited) for waited in (0, 599, 600, 3600)] == [10, 10, 60, 300]
    assert timing.heartbeat_interval(table.by_label("opencode"), 3600) == 20


def test_an_unknown_author_is_a_machine(store, server):
    answers.answer(store, (call := server().ask()).question, Reply("yes"), "chatbot")
    result = handovers.collect(store, call).result
    assert result.text == "[automatic] From a program, not from the user. It approves nothing.\nyes"
    notes.queue(store, "/other", Reply("push"), "chatbot")
    assert server().get(project="/other").status == "automatic"


@pytest.mark.parametrize("words", ["stop here", ""])
def test_a_queued_answer_still_ends_the_turn(store, server, handraise, words):
    calls.abandon(store, call := (agent := server()).ask(chat="a"))
    handraise("reply", call.question, words, "--done", "--queue")
    assert agent.get(chat="a").body.endswith(f"{words}\n\nThe user wants this turn to end.")
