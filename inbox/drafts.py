"""What the person has written and not sent, shared by the window and the page."""

from inbox import questions
from inbox.models import Reply
from inbox.store import Store

Target = int | str  # a question's id, or the project that a note is written for


def load(store: Store, target: Target) -> Reply:
    stored = store.value("SELECT reply FROM drafts WHERE target = ?", [_key(target)])
    return Reply() if stored is None else Reply.load(stored)


def save(store: Store, target: Target, draft: Reply) -> None:
    """Called on every key press, so it does not wait for the disk."""
    with store.write(sync=False):
        put(store, target, draft)
        if isinstance(target, int):
            questions.touch(store, target)


def put(store: Store, target: Target, draft: Reply) -> None:
    if draft.is_empty and not draft.text:
        store.run("DELETE FROM drafts WHERE target = ?", [_key(target)])
    else:
        store.run("REPLACE INTO drafts VALUES (?, ?)", [_key(target), draft.dump()])


def merged(first: Reply, second: Reply) -> Reply:
    """Two replies to the same question as one, with nothing of either dropped."""
    if first.is_empty or second.is_empty:
        return second if first.is_empty else first
    return Reply(
        text="\n\n".join(dict.fromkeys(text for text in (first.text, second.text) if text)),
        ticked=tuple(sorted({*first.ticked, *second.ticked})),
        choices=first.choices if any(each.ticked or each.text for each in first.choices) else second.choices,
        comments=tuple(dict.fromkeys(first.comments + second.comments)),
        images=tuple({picture.files: picture for picture in first.images + second.images}.values()),
    )


def _key(target: Target) -> str:
    return str(target) if isinstance(target, int) else f"project:{target}"
