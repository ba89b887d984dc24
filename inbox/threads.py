"""A conversation's thread: its exchanges in short, with each reply as it really went out."""

from dataclasses import dataclass

from inbox import results, wording
from inbox.models import Note, Question, Reply, Scope, Status
from inbox.store import Store
from settings.i18n import _, ngettext

AT_FIRST = 2  # the exchanges above a question, until the person asks for more
STEP = 20  # the exchanges that "show earlier" adds
_LONGEST = 600


@dataclass(frozen=True)
class Said:
    words: str  # cut short if they are long
    images: tuple[str, ...]
    remark: str  # who wrote it and what became of it, unless it is the person's answer and was handed over
    by_person: bool


@dataclass(frozen=True)
class Turn:
    question: int
    asks: str
    when: str
    said: list[Said]
    may_reuse: bool


@dataclass(frozen=True)
class Thread:
    turns: list[Turn]  # oldest first
    earlier: str  # a label for the exchanges before these; empty if there are none
    later: str  # likewise, for those after the one on show


def before(store: Store, conversation: str, question_id: int | None, count: int) -> Thread:
    """The last `count` exchanges before a question, or of the whole conversation."""
    shown = store.questions.in_conversation(conversation, question_id, count)
    earlier = store.history.count(Scope(conversation=conversation, before=shown[0].id)) if shown else 0
    later = store.history.count(Scope(conversation=conversation, after=question_id)) if question_id else 0
    return Thread(
        [_turn(store, question) for question in shown],
        ngettext("{count} earlier exchange", "{count} earlier exchanges", earlier).format(count=earlier)
        * bool(earlier),
        ngettext("{count} later exchange", "{count} later exchanges", later).format(count=later) * bool(later),
    )


def words_to_reuse(store: Store, question_id: int) -> str:
    """The text that the person wrote in an exchange, whole."""
    own = [note.reply.text for note in store.notes.carried_by(question_id) if note.by_person and not note.answers]
    answer = store.questions.reply(question_id) if store.questions.get(question_id).by_person else None
    return (answer or Reply()).text or "\n\n".join(own) or store.drafts.get(question_id).text


def notes_with(store: Store, question: Question) -> list[Note]:
    """The notes that went out with an exchange. A late answer in the same thread stands under its own question."""
    carried = [(note, store.questions.find(note.answers or 0)) for note in store.notes.carried_by(question.id)]
    return [note for note, answered in carried if not (answered and answered.conversation == question.conversation)]


def _turn(store: Store, question: Question) -> Turn:
    said: list[Said] = []
    afterwards: list[Said] = []
    for note in notes_with(store, question):
        is_reply = question.kind == "turn" and note.by_person
        remark = "" if is_reply else _("Note from {who}").format(who=wording.author(note.by))
        is_later = question.delivered_at and (note.sent_at or 0) > question.delivered_at
        (afterwards if is_later else said).append(
            _said(results.note_in_words(note), note.reply, remark, note.by_person)
        )
    if (reply := store.questions.reply(question.id)) is not None:
        words = results.in_words(store.questions.request(question.id, with_message=False), reply)
        said.append(_said(words, reply, _remark(question), question.by_person))
    elif question.is_dialog and not question.status.is_open:
        said.append(Said("", (), _("Settled in its client"), by_person=False))
    elif question.status.is_open:
        said.append(Said("", (), _("Not answered"), by_person=False))
    if not question.status.is_open and (draft := store.drafts.get(question.id)).text.strip():
        afterwards.append(_said(draft.text, Reply(), _("Draft, not sent"), by_person=False))
    asks = "" if question.kind == "note" else question.asks
    return Turn(
        question.id, asks, wording.clock(question.asked_at), said + afterwards, bool(words_to_reuse(store, question.id))
    )


def _said(words: str, reply: Reply, remark: str, by_person: bool) -> Said:
    return Said(wording.shortened(words, _LONGEST), results.image_files(reply), remark, by_person)


def _remark(question: Question) -> str:
    who = wording.author(question.answered_by)
    if question.outcome == "dismissed":
        return _("Dismissed by {who}").format(who=who)
    remarks = (
        _("Turn ended by {who}").format(who=who) * (question.outcome == "done"),
        _("Answered by {who}").format(who=who) * (not question.by_person),
        _("Not handed over") * (question.status is not Status.DELIVERED),
    )
    return " · ".join(filter(None, remarks))
