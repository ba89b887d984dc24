"""The core's states under any order of events: nothing is lost, misrouted, delivered twice or falsely called so."""

import itertools
import os
import re
import tempfile

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from clients.facts import Client
from inbox import actions, calls, notes, processes
from inbox.models import Caller, Refused, Reply, Request, Status
from inbox.processes import Registration
from inbox.store import Store

PROJECTS = ("/a", "/b")
pick = st.integers(0, 50)
MARK = re.compile(r"<\w+>")


def one_of(items, index):
    return list(items)[index % len(items)]


class Inbox(RuleBasedStateMachine):
    """Each thing that the person writes holds a mark of its own, by which it is followed."""

    def __init__(self):
        super().__init__()
        self.home = tempfile.TemporaryDirectory()
        os.environ["HANDRAISE_HOME"] = self.home.name
        self.store = Store()
        self.servers = [Registration(self.store, "server") for _each in range(2)]
        self.waiting = {}  # call -> its server
        self.tokens = []
        self.marks = (f"<m{number}>" for number in itertools.count())
        self.written_for = {}  # mark -> a question's id, or a project
        self.sent = set()  # marks that the person sent, and that did not turn back into a draft
        self.received = []

    def teardown(self):
        for server in self.servers:
            server.leave()
        self.store.close()
        self.home.cleanup()

    def open_questions(self):
        return [each for each in self.store.questions.listed() if each.status.is_open]

    def write(self, target):
        mark = next(self.marks)
        self.written_for[mark] = target
        return mark

    @rule(server=pick, project=st.sampled_from(PROJECTS), words=st.sampled_from("xy"))
    def ask(self, server, project, words):
        server = one_of(self.servers, server)
        call = calls.open_question(self.store, server.id, Caller(Client("Agent", 0), project), Request(words))
        assert call.question not in {other.question for other in self.waiting}
        assert self.store.questions.reply(call.question) is None
        self.sent -= {mark for mark, target in self.written_for.items() if target == call.question}
        self.waiting[call] = server

    @precondition(lambda self: self.tokens)
    @rule(token=pick, server=pick)
    def resume(self, token, server):
        (token, question), server = one_of(self.tokens, token), one_of(self.servers, server)
        try:
            call = calls.resume(self.store, server.id, Caller(Client("Agent", 0), ""), token)
        except Refused:
            return
        assert call.question == question
        self.waiting = {other: its for other, its in self.waiting.items() if other.question != question} | {
            call: server
        }

    @precondition(lambda self: self.waiting)
    @rule(
        call=pick,
        ending=st.sampled_from(["written", "written", "written", "not written", "crash before", "crash after"]),
    )
    def collect(self, call, ending):
        call = one_of(self.waiting, call)
        try:
            handover = calls.collect(self.store, call, with_notes=True) or calls.time_out(self.store, call, 0)
        except Refused:
            handover, ending = None, "not written"
        server = self.waiting.pop(call)
        if ending in ("written", "crash after"):
            self.receive(call, handover.result)
        if ending == "written":
            calls.confirm(self.store, handover)
        elif ending == "not written":
            calls.abandon(self.store, call)
        else:
            self.crash(self.servers.index(server))

    def receive(self, call, result):
        for mark in MARK.findall(result.text):
            target = self.written_for[mark]
            assert mark in self.sent and mark not in self.received
            if result.status == "answered":
                assert target == call.question
            else:
                project = target if target in PROJECTS else self.store.questions.get(target).project
                assert result.status == "note" and project == call.caller.project
            self.received.append(mark)
        if result.status == "answered":  # an agent that has its answer does not ask for it again
            self.tokens = [each for each in self.tokens if each[1] != call.question]
        self.tokens += [(token, call.question) for token in re.findall(r'resume="(.+?)"', result.text)]

    @precondition(lambda self: self.waiting)
    @rule(call=pick)
    def cancel(self, call):
        del self.waiting[call := one_of(self.waiting, call)]
        calls.abandon(self.store, call)

    @rule(server=pick)
    def crash(self, server):
        dead = self.servers.pop(server % 2)
        dead._let_go()  # as the system does: the lock goes, the row stays
        self.waiting = {call: its for call, its in self.waiting.items() if its is not dead}
        self.servers.append(Registration(self.store, "server"))
        processes.forget_dead(self.store)

    @precondition(open_questions)
    @rule(question=pick, then=st.sampled_from(["keep", "send", "send", "queue", "dismiss"]))
    def type(self, question, then):
        question = one_of(self.open_questions(), question)
        draft = Reply(self.store.drafts.get(question.id).text + self.write(question.id))
        self.store.drafts.put(question.id, draft)
        marks = set(MARK.findall(draft.text))
        if then == "dismiss":
            actions.take(self.store, question.id, "dismiss", "window")
        elif then != "keep":
            if then == "send":
                actions.take(self.store, question.id, "send", "window", draft)
            else:
                actions.take(self.store, question.id, "queue_reply", "window", draft)
            # The person has seen these words under this question, and sends them, perhaps once more.
            self.written_for |= dict.fromkeys(marks, question.id)
            self.received = [mark for mark in self.received if mark not in marks]
            self.sent |= marks

    @rule(project=st.sampled_from(PROJECTS))
    def note(self, project):
        notes.queue(self.store, project, Reply(mark := self.write(project)), "terminal")
        self.sent.add(mark)

    @invariant()
    def nothing_is_lost(self):
        """Whatever has not arrived is somewhere the person can see it, and is not called delivered."""
        kept = [note.reply.text for note in notes.queued(self.store)]
        kept += [row["reply"] for row in self.store.db.rows("SELECT reply FROM drafts")]
        for question in self.store.questions.listed():
            reply = self.store.questions.reply(question.id) or Reply()
            if question.status is Status.DELIVERED:
                assert set(MARK.findall(reply.text)) <= set(self.received)
            else:
                kept.append(reply.text)
        assert set(self.written_for) <= {*self.received, *MARK.findall(" ".join(kept))}

    @invariant()
    def a_waiting_call_shows_as_listening(self):
        for call in self.waiting:
            assert self.store.questions.get(call.question).status not in (Status.UNAWAITED, Status.UNCOLLECTED)


def test_the_promises_hold_in_any_order_of_events():
    run_state_machine_as_test(Inbox, settings=hypothesis.settings(max_examples=150, stateful_step_count=40))
