"""A result on its way: in the order written, in parts, and across cancels."""

import pytest

from inbox import actions, calls, handovers, notes, overview
from inbox.models import Refused, Reply


def test_words_arrive_in_the_order_in_which_they_were_written(store, server):
    agent = server()
    agent.pause(first := agent.ask("Which database?", chat="a", options=("Postgres", "SQLite")))
    actions.submit(store, first.question, Reply("first", (1,)), "window")
    second = agent.ask("Which port?", chat="a")
    actions.submit(store, second.question, Reply("second"), "window")
    notes.queue(store, "/shop", Reply("third"), "window")
    late = agent.take(second)
    assert late.status == "note" and late.body.endswith("> Which database?\n\nChosen:\n- SQLite\n\nText:\nfirst")
    assert "The answer was written after this" in late.remark
    assert agent.take(agent.resume(late, "a")).text == "[answered]\nText:\nsecond"
    assert agent.get(chat="a").body == "Text:\nthird"


def test_the_rest_of_a_removed_note_never_takes_the_answers_place(store, server, pass_time):
    agent = server(text_bytes=8_000)
    note = notes.queue(store, "/shop", Reply("n" * 10_800), "window")
    part = agent.take(call := agent.ask(chat="a"))
    assert "Part 1" in part.remark
    pass_time(62)
    notes.remove(store, note)
    actions.submit(store, call.question, Reply("the answer"), "window")
    assert agent.take(agent.resume(part, "a")).text == "[answered]\nText:\nthe answer"


def test_a_long_reply_writes_no_more_than_a_few_times_its_size(store, server):
    def written(size):
        call = (agent := server(text_bytes=8_000)).ask(f"{size}?")
        actions.submit(store, call.question, Reply("word " * (size // 5)), "window")
        statements, bodies = [], []
        store.db._connection.set_trace_callback(statements.append)
        while "more follows" in (result := agent.take(call)).remark:
            bodies.append(result.body)
            call = agent.resume(result)
        store.db._connection.set_trace_callback(None)
        assert "".join([*bodies, result.body]) == "Text:\n" + "word " * (size // 5)
        return sum(map(len, statements))

    assert written(400_000) < 5 * written(100_000)


@pytest.mark.parametrize("what", ["answer", "note"])
def test_a_result_that_crossed_a_cancel_goes_to_a_resume_once(store, server, what):
    waiting = (agent := server()).pause(agent.ask(chat="a"))
    call = agent.resume(waiting, "a")
    if what == "answer":
        actions.submit(store, call.question, Reply("words"), "window")
    else:
        notes.queue(store, "/shop", Reply("words"), "window")
    handovers.confirm(store, crossed := handovers.collect(store, call))
    handovers.take_back(store, crossed)
    assert overview.listing(store).entries[0].group == "waiting"
    assert agent.take(agent.resume(waiting, "a")).body == "Text:\nwords"
    handovers.take_back(store, crossed)  # a cancel for the older call, which says nothing about this one
    assert agent.get(chat="a") is None
    if what == "answer":
        with pytest.raises(Refused, match="not given twice"):
            agent.resume(waiting, "a")


def test_an_answer_that_may_have_arrived_is_not_sent_again_unasked(store, server):
    call = (agent := server()).ask(chat="a")
    actions.submit(store, call.question, Reply("yes"), "window")
    handovers.confirm(store, crossed := handovers.collect(store, call))
    handovers.take_back(store, crossed)
    calls.abandon(store, call)
    assert agent.take(following := agent.ask("Next?", chat="a")) is None
    actions.take(store, call.question, "queue_answer", "window")
    assert agent.take(following).body.endswith("Text:\nyes")
