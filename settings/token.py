"""The secret that the web server asks of every caller."""

import os
import re
import secrets

from settings import paths
from settings.atomic_write import write_atomically
from settings.errors import HandraiseError
from settings.i18n import _

_USABLE = re.compile(r"[A-Za-z0-9._~+/=-]+")  # what a Bearer header can carry


def current() -> str:
    """HANDRAISE_TOKEN, else the stored token, which is made on first use."""
    if not (given := os.environ.get("HANDRAISE_TOKEN", "").strip()):
        return _stored()
    if not _USABLE.fullmatch(given):
        raise HandraiseError(_("HANDRAISE_TOKEN may hold only letters, digits and . _ ~ + / = -"))
    return given


def _stored() -> str:
    import filelock

    try:
        path = paths.data_dir() / "token"
        with filelock.FileLock(paths.data_dir("locks") / "token.lock", timeout=10):
            if not (path.exists() and path.read_bytes().strip()):
                path.unlink(missing_ok=True)  # so that the new file is owner-only, whatever the empty one was
                write_atomically(path, secrets.token_urlsafe(32).encode())
            stored = path.read_text("ascii", "replace").strip()
    except OSError as error:
        raise HandraiseError(_("The token cannot be stored: {reason}").format(reason=error)) from error
    if not _USABLE.fullmatch(stored):
        raise HandraiseError(_("{path} holds no usable token. Delete it to get a new one.").format(path=path))
    return stored
