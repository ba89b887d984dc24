"""Drafts that several surfaces edit, over a line that drops, repeats and delays: nothing is lost, doubled or back."""

import itertools
from dataclasses import replace

import hypothesis
import pytest
from hypothesis import strategies as st

from clients.facts import Client
from content.picture import Picture
from inbox import actions, calls, drafts, merging
from inbox.models import Caller, Choice, Comment, Option, Prompt, Reply, Request
from inbox.processes import Registration

PROMPTS = (Prompt("Which?", tuple(map(Option, "ABC"))), Prompt("Why?"))
NAMES = itertools.count()


class Surface:
    """Keeps a draft as the page does: it numbers its edits, and takes a new name with each copy from the server."""

    def __init__(self, store, target):
        self.store, self.target, self.sequence, self.delayed = store, target, 0, []
        self.start_from(Reply())

    def start_from(self, stored):
        self.value = self.base = stored
        self.writer, self.unsaved = str(next(NAMES)), False

    def edit(self, **fields):
        self.value, self.unsaved, self.sequence = replace(self.value, **fields), True, self.sequence + 1

    def sync(self, line):
        request = self.target, self.value, self.base, self.writer, self.sequence
        if line == "delayed":
            self.delayed += [request] * self.unsaved
        elif line == "old requests arrive":
            while self.delayed:
                drafts.save(self.store, *self.delayed.pop())
        elif line != "request lost":
            stored = drafts.save(self.store, *request) if self.unsaved else self.store.drafts.get(self.target)
            self.unsaved &= line == "response lost"
            if line == "good" and stored != self.value:
                self.start_from(stored)


def marks(reply):
    """Each word, comment and picture, which are all unique."""
    texts = [reply.text, *(choice.text for choice in reply.choices), *(each.text for each in reply.comments)]
    return [*" ".join(texts).split(), *(each.quote for each in reply.comments), *(each.name for each in reply.images)]


def change(surface, field, adds, place, mark):
    def changed(items, new):
        at = place % (len(items) + 1)
        return (*items[:at], new, *items[at:]) if adds else (*items[:at], *items[at + 1 :])

    value = surface.value
    first, second = (*value.choices, Choice(), Choice())[:2]
    if field == "text":
        surface.edit(text=" ".join(changed(value.text.split(), mark)))
    elif field == "answer":
        surface.edit(choices=(first, Choice((), " ".join(changed(second.text.split(), mark)))))
    elif field == "comment":
        surface.edit(comments=changed(value.comments, Comment(mark, f"on-{mark}")))
    elif field == "picture":
        surface.edit(images=changed(value.images, Picture(mark, (), original=mark)))
    else:
        surface.edit(choices=(Choice((place % 3,)), second))


@pytest.fixture
def ask(store):
    server = Registration(store, "server")
    yield (
        lambda: (
            calls.open_question(
                store, server.id, Caller(Client("Agent", 0), "/shop"), Request(str(next(NAMES)), ("X", "Y"), PROMPTS)
            ).question
        )
    )
    server.leave()


_FIELDS = st.sampled_from(["text", "text", "text", "answer", "comment", "picture", "choice"])
_EDIT = st.tuples(_FIELDS, st.sampled_from([True, True, False]), st.integers(0, 6))
_LINE = st.sampled_from(["good", "good", "request lost", "response lost", "delayed", "old requests arrive"])


@hypothesis.settings(max_examples=250, suppress_health_check=[hypothesis.HealthCheck.function_scoped_fixture])
@hypothesis.given(steps=st.lists(st.tuples(st.integers(0, 2), _EDIT, _LINE), min_size=8, max_size=30))
def test_nothing_is_lost_doubled_or_brought_back(store, ask, steps):
    question = ask()
    surfaces, typed, deleted, choosers = [Surface(store, question) for _each in range(3)], set(), set(), {}
    for number, (who, edit, line) in enumerate(steps):
        before = set(marks((surface := surfaces[who]).value))
        change(surface, *edit, f"w{number}")
        typed |= set(marks(surface.value)) - before
        deleted |= before - set(marks(surface.value))
        if edit[0] == "choice":
            choosers[who] = surface.value.choices[0].ticked
        surface.sync(line)
    for line, surface in itertools.product(("good", "old requests arrive", "good"), surfaces):
        surface.sync(line)
    final = store.drafts.get(question)
    assert sorted(marks(final)) == sorted(typed - deleted)
    assert all(marks(surface.value) == marks(final) for surface in surfaces)
    if len(choosers) == 1:
        assert [final.choices[0].ticked] == list(choosers.values())
    elif choosers:
        assert len(final.choices[0].ticked) == 1


@pytest.mark.parametrize(
    ("base", "stored", "edited", "merged"),
    [
        ("", "on the page", "x", "on the page\n\nx"),
        ("keep the old plan", "keep the plan", "keep the old plan please", "keep the plan please"),
        ("one\n  two", "zero\none\n  two", "one\n  two\n  three\n", "zero\none\n  two\n  three\n"),
        ("删除日志", "不要删除日志", "删除日志文件", "不要删除日志文件"),
        ("sent words", "", "sent words and more", "and more"),
        ("a", "a same", "a same", "a same"),
    ],
)
def test_text_is_merged_by_words(base, stored, edited, merged):
    assert merging.merge_text(base, stored, edited) == merged


def test_a_choice_that_is_changed_offline_wins_and_an_untick_holds(store, ask):
    page, window = Surface(store, question := ask()), Surface(store, question)
    page.edit(ticked=(0,), choices=(Choice((0,)), Choice((), "because")))
    page.sync("response lost")
    window.edit(text="from the window", ticked=(1,))
    window.sync("good")
    page.edit(ticked=(), choices=(Choice((1,)), Choice((), "because")))
    page.sync("good")
    assert page.value == Reply("from the window", (1,), (Choice((1,)), Choice((), "because")))


def test_sending_leaves_what_the_sender_had_not_seen(store, ask):
    store.drafts.put(question := ask(), Reply("yes\n\nbut not on Friday", (0, 1)))
    actions.submit(store, question, Reply("yes", (0,)), "window")
    assert store.drafts.get(question) == Reply("but not on Friday", (1,))


def test_a_long_text_that_both_sides_changed_at_both_ends_keeps_all_that_they_wrote():
    body = "the same few words " * 50_000
    merged = merging.merge_text(body, f"one {body} two", f"three {body} four")
    assert {"one", "two", "three", "four"} <= set(merged.split())
