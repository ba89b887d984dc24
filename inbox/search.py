"""The full-text index of history. It is brought up to date after a call or before a search, never during a call."""

import re

from inbox import drafts, notes, questions
from inbox.models import Reply, Request
from inbox.store import Store

# These scripts put no spaces between words. Each character is indexed as a word, and a word is searched as a phrase.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff])")
_BATCH = 200


def catch_up(store: Store) -> None:
    while store.value("SELECT 1 FROM questions WHERE NOT indexed LIMIT 1"):
        with store.write(sync=False):
            for (question_id,) in store.rows("SELECT id FROM questions WHERE NOT indexed LIMIT ?", [_BATCH]):
                replies = [questions.reply_of(store, question_id) or Reply(), drafts.load(store, question_id)]
                replies += [note.reply for note in notes.carried_by(store, question_id)]
                text = words_of(questions.request_of(store, question_id), replies)
                store.run("REPLACE INTO search (rowid, words) VALUES (?, ?)", [question_id, _spaced(text)])
                store.update("questions", question_id, indexed=True)


def words_of(request: Request, replies: list[Reply]) -> str:
    """All that a search looks at."""
    texts = [request.message, request.original_task, request.intention, *request.options, *request.files]
    for prompt in request.prompts:
        texts += [prompt.question, *(option.label for option in prompt.options)]
    for reply in replies:
        texts += [reply.text, *(choice.text for choice in reply.choices), *(each.text for each in reply.comments)]
        texts += [pin for picture in reply.images for pin in picture.pins]
    return "\n".join(filter(None, texts)).encode(errors="replace").decode()


def match_expression(words: str) -> str:
    """An FTS5 query for texts in which each word starts a word. Empty if the words are all punctuation."""
    phrases = (" ".join(re.findall(r"[^\W_]+", _spaced(word))) for word in words.split())
    return " ".join(f'"{phrase}"{"" if _UNSPACED.match(phrase[-1]) else "*"}' for phrase in phrases if phrase)


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", text)
