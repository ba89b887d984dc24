"""Finding and deleting past exchanges."""

import contextlib
import itertools
import time
from datetime import date, timedelta

from inbox import projects
from inbox.models import Exchange, Refused, Scope
from inbox.store import Store
from settings import file, paths
from settings.i18n import _

PAGE = 30
_DAY = 24 * 3600


def projects_named(store: Store, part: str) -> tuple[str, ...]:
    """The projects at that path, else with that name, else with that in their name."""
    known, path, wanted = list(store.agents.projects()), projects.canonical(part), part.casefold()
    found = (
        [each for each in known if each and each in (part, path)]
        or [each for each in known if projects.name(each).casefold() == wanted]
        or [each for each in known if wanted in projects.name(each).casefold()]
    )
    if not found:
        raise Refused(_("No project's name contains “{part}”.").format(part=part))
    return tuple(found)


def page(store: Store, scope: Scope, words: str = "", size: int = PAGE) -> list[Exchange]:
    """The newest exchanges that hold all the words."""
    return list(itertools.islice(store.history.exchanges(scope, words), size))


def delete(store: Store, scope: Scope, *, finished_only: bool = False) -> int:
    """Delete exchanges with their drafts, sent notes, images and search entries. One that an agent waits on stays."""
    with store.write():
        unfinished = [each for each in store.questions.listed() if not each.status.is_finished]
        kept = [each.id for each in unfinished if finished_only or each.status in ("waiting", "handing_over", "queued")]
        files_before = store.history.image_files()
        deleted = store.history.delete(scope, kept)
        files_now = store.history.image_files()
    _delete_files(files_before - files_now, files_now)
    store.db.checkpoint()
    return deleted


def apply_retention(store: Store) -> None:
    """Delete what is older than the setting allows, at most once a day for each value of it."""
    days, today = file.current().history.retention_days, date.today()
    if store.recall("retention_applied") != [days, today.isoformat()]:
        store.remember("retention_applied", [days, today.isoformat()])
        store.drafts.forget_old_saves()
        if days:
            delete(store, Scope(last_day=today - timedelta(days=days + 1)), finished_only=True)


def _delete_files(unwanted: set[str], in_use: set[str]) -> None:
    """Delete these images, and all that nothing refers to. A new one stays: it may be about to join a draft."""
    for path in itertools.chain(paths.data_dir("images").iterdir(), paths.data_dir("originals").iterdir()):
        with contextlib.suppress(OSError):
            if path.name in unwanted or (path.name not in in_use and time.time() - path.stat().st_mtime > _DAY):
                path.unlink()
