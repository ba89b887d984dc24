"""The core's states under any order of events: nothing is lost, misrouted, delivered twice or falsely called so."""

import itertools
import os
import re
import tempfile
from dataclasses import dataclass, field

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from clients.table import by_label
from connectors import note_delivery
from connectors.turn_state import Turn
from inbox import actions, calls, handovers, notes, overview, processes, views
from inbox.models import Caller, Refused, Reply, Request, Status
from inbox.processes import Registration
from inbox.store import Store

pick = st.integers(0, 59)
MARK = re.compile(r"<\w+>")
ENDINGS = ["written"] * 5 + ["not written", "crossed", "crash before", "crash after"]


def one_of(items, index):
    return list(items)[index % len(items)]


@dataclass(eq=False)
class Chat:
    """A chat as it really is. Handraise is told its `id` only if it has one."""

    client: str
    project: str
    server: str
    id: str = ""
    call: calls.Call | None = None
    tokens: list = field(default_factory=list)
    received: list = field(default_factory=list)

    @property
    def caller(self):
        return Caller(by_label(self.client), self.project, self.id, is_certain=bool(self.id))


class Inbox(RuleBasedStateMachine):
    """Each thing that the person writes holds a mark of its own, by which it is followed."""

    def __init__(self):
        super().__init__()
        self.home = tempfile.TemporaryDirectory()
        os.environ["HANDRAISE_HOME"] = self.home.name
        self.store = Store()
        self.chats = [
            Chat("Codex", "/a", "codex", "one"),
            Chat("Codex", "/a", "codex", "two"),
            Chat("Claude Code", "/a", "claude", "one"),
            Chat("Cursor", "/a", "cursor"),
            Chat("Cursor", "/a", "cursor"),
            Chat("Codex", "/b", "codex", "three"),
        ]
        self.servers = {chat.server: Registration(self.store, "server") for chat in self.chats[1:4]}
        self.asker = {}  # a question's id -> the chat that asked it last
        self.on_conversation = {}  # a conversation's id -> the chats that have called in it
        self.marks = (f"<m{number}>" for number in itertools.count())
        self.typed = set()
        self.written_for = {}  # a mark that was sent -> the chats that may get it
        self.answers = {}  # a mark that was sent -> its question's id
        self.in_order = []  # the marks sent, except those that a fault or the person has since held up

    def teardown(self):
        for server in self.servers.values():
            server.leave()
        self.store.close()
        self.home.cleanup()

    def open_questions(self):
        return [each for each in self.store.questions.listed() if each.status.is_open]

    def calling(self):
        return [chat for chat in self.chats if chat.call]

    def free(self):
        return [chat for chat in self.chats if not chat.call]

    def new_mark(self):
        self.typed.add(mark := next(self.marks))
        return mark

    def hold(self, chat, call):
        chat.call, self.asker[call.question] = call, chat
        self.on_conversation.setdefault(call.conversation, set()).add(chat)

    @precondition(free)
    @rule(chat=pick, words=st.sampled_from("xxyz"))
    def ask(self, chat, words):
        chat = one_of(self.free(), chat)
        call = calls.open_question(self.store, self.servers[chat.server].id, chat.caller, Request(words))
        assert call.question not in {other.call.question for other in self.calling()}
        assert self.store.questions.reply(call.question) is None
        for mark in [mark for mark, question in self.answers.items() if question == call.question]:
            del self.answers[mark], self.written_for[mark]  # it is a draft again
        self.hold(chat, call)

    @precondition(lambda self: any(chat.tokens for chat in self.free()))
    @rule(chat=pick, token=pick)
    def resume(self, chat, token):
        chat = one_of([each for each in self.free() if each.tokens], chat)
        token, question = one_of(chat.tokens, token)
        try:
            call = calls.resume(self.store, self.servers[chat.server].id, chat.caller, token)
        except Refused:
            return
        assert call.question == question and self.asker[question] is chat
        self.hold(chat, call)

    @precondition(calling)
    @rule(chat=pick, ending=st.sampled_from(ENDINGS), gives_up=st.booleans())
    def collect(self, chat, ending, gives_up):
        chat = one_of(self.calling(), chat)
        call, chat.call = chat.call, None
        try:
            handover = handovers.collect(self.store, call) or handovers.time_out(self.store, call, int(gives_up))
        except Refused:
            return calls.abandon(self.store, call)
        result = handover.result
        if ending != "written":
            self.in_order = [mark for mark in self.in_order if mark not in result.text]
        if ending in ("written", "crash after"):
            for mark in self.receive(chat, result.text):
                assert result.status == "note" or (result.status, self.answers[mark]) == ("answered", call.question)
            chat.tokens += [(token, call.question) for token in re.findall(r'resume="(.+?)"', result.text)]
            # An agent that has its words does not ask for them again.
            has_answer = {self.answers.get(mark) for mark in MARK.findall(result.text)}
            chat.tokens = [each for each in chat.tokens if each[1] not in has_answer]
        if ending in ("written", "crossed"):
            handovers.confirm(self.store, handover)
        if ending == "crossed":
            handovers.take_back(self.store, handover)
        elif ending == "not written":
            calls.abandon(self.store, call)
        elif ending != "written":
            self.restart(list(self.servers).index(chat.server))
        return None

    @precondition(lambda self: any(chat.id for chat in self.free()))
    @rule(chat=pick)
    def run_a_hook(self, chat):
        chat = one_of([each for each in self.free() if each.id], chat)
        turn = Turn(self.store, by_label(chat.client), chat.id, "", [chat.project])
        note_delivery.deliver(turn, lambda text: self.receive(chat, text))
        if found := self.store.conversations.of_chat(chat.client, chat.id):
            self.on_conversation.setdefault(found.id, set()).add(chat)

    def receive(self, chat, text):
        for mark in (marks := MARK.findall(text)):
            assert chat in self.written_for[mark], "misrouted"
            assert not any(mark in each.received for each in self.chats), "doubled"
            chat.received.append(mark)
        if chat.id:
            arrived = [mark for mark in chat.received if mark in self.in_order]
            assert arrived == sorted(arrived, key=self.in_order.index), "out of order"
        return marks

    @precondition(calling)
    @rule(chat=pick)
    def cancel(self, chat):
        chat = one_of(self.calling(), chat)
        calls.abandon(self.store, chat.call)
        chat.call = None

    @rule(server=pick)
    def restart(self, server):
        name = one_of(self.servers, server)
        self.servers[name]._let_go()  # as the system does: the lock goes, the row stays
        self.servers[name] = Registration(self.store, "server")
        for chat in self.chats:
            chat.call = None if chat.server == name else chat.call
        processes.forget_dead(self.store)

    @precondition(open_questions)
    @rule(question=pick, then=st.sampled_from(["keep", "send", "send", "send", "queue_reply", "dismiss"]))
    def type(self, question, then):
        question = one_of(self.open_questions(), question)
        draft = Reply(self.store.drafts.get(question.id).text + self.new_mark())
        self.store.drafts.put(question.id, draft)
        if then != "keep":
            actions.take(self.store, question.id, then, "window", draft)
        if then in ("send", "queue_reply"):
            # The person has seen these words under this question, and sends them, perhaps once more.
            for mark in MARK.findall(draft.text):
                self.written_for[mark], self.answers[mark] = {self.asker[question.id]}, question.id
                self.in_order = [*(each for each in self.in_order if each != mark), mark]
                for chat in self.chats:
                    chat.received = [each for each in chat.received if each != mark]

    def offers(self):
        items = [views.item(self.store, each.id) for each in self.open_questions()]
        return [(each.question.id, each.offer.note) for each in items if each.offer]

    @precondition(lambda self: self.store.notes.unsent() and self.offers())
    @rule(offer=pick)
    def send_what_is_offered(self, offer):
        question, note = one_of(self.offers(), offer)
        for mark in MARK.findall(self.store.notes.find(note).reply.text):
            self.written_for[mark] |= {self.asker[question]}
            self.in_order = [each for each in self.in_order if each != mark]
        actions.send_offered(self.store, question, note)

    @precondition(lambda self: self.store.conversations.among(self.on_conversation))
    @rule(conversation=pick)
    def write_to_a_conversation(self, conversation):
        known = {each.id: each for each in self.store.conversations.among(self.on_conversation)}
        conversation = one_of([known[each] for each in self.on_conversation if each in known], conversation)
        actions.queue_note(self.store, conversation.target, Reply(mark := self.new_mark()), "window")
        self.written_for[mark] = self.chats_of(conversation)
        self.in_order.append(mark)

    def chats_of(self, conversation):
        """Without ids, a conversation is all of one server's chats in a project."""
        facts = conversation.client, conversation.project, conversation.chat
        return {chat for chat in self.chats if (chat.client, chat.project, chat.id) == facts}

    @rule(project=st.sampled_from(["/a", "/b"]))
    def write_to_a_project(self, project):
        present = self.store.conversations.connected(project)
        notes.queue(self.store, project, Reply(mark := self.new_mark()), "terminal")
        anyone = {chat for chat in self.chats if chat.project == project}
        # With several there, it waits for the person, who never picks here.
        self.written_for[mark] = set() if present[1:] else self.chats_of(present[0]) if present else anyone

    @invariant()
    def nothing_is_lost(self):
        """Whatever has not arrived is somewhere the person can see it, and is not called delivered."""
        received = {mark for chat in self.chats for mark in chat.received}
        kept = [note.reply.text for note in self.store.notes.unsent()]
        kept += [row["reply"] for row in self.store.db.rows("SELECT reply FROM drafts")]
        for question in self.store.questions.listed():
            reply = self.store.questions.reply(question.id) or Reply()
            if question.status is Status.DELIVERED:
                assert set(MARK.findall(reply.text)) <= received
            else:
                kept.append(reply.text)
        assert self.typed <= {*received, *MARK.findall(" ".join(kept))}

    @invariant()
    def a_waiting_call_shows_as_listening(self):
        rows = {entry.target for entry in overview.listing(self.store).entries if entry.is_awaited}
        for chat in self.calling():
            question = self.store.questions.get(chat.call.question)
            assert question.status not in (Status.UNAWAITED, Status.UNCOLLECTED)
            assert question.id in rows or not question.status.is_open


def test_the_promises_hold_in_any_order_of_events():
    examples = int(os.environ.get("PROMISE_EXAMPLES", "50"))
    run_state_machine_as_test(Inbox, settings=hypothesis.settings(max_examples=examples, stateful_step_count=50))
