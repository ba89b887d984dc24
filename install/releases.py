"""Asking the source that this copy came from whether it has something newer."""

import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from packaging.version import InvalidVersion, Version

from install import origin, programs
from install.origin import NAME, VERSION_FILE, Source
from settings.errors import HandraiseError
from settings.i18n import _

_SECONDS = 30
_FILE_NAME = re.compile(rf"{NAME}-([^-]+)(?:-.+\.whl|\.tar\.gz)")


def newer(source: Source) -> str | None:
    """The newer version. New commits that keep the version number give `VERSION+COMMIT`."""
    installed = Version(origin.version_on_disk())
    try:
        match source.kind:
            case "index":
                offered = _in_index(installed)
            case "git":
                offered = _in_repository(source, installed)
            case "checkout":
                offered = _upstream_of(source.folder, installed)
            case "folder":
                offered = Version(origin.version_in((source.folder / VERSION_FILE).read_text("utf-8")))
            case "archive":
                return None
    except (OSError, InvalidVersion) as error:
        raise HandraiseError(_("The source cannot be read: {reason}").format(reason=error)) from error
    return str(offered) if offered > installed else None


def _git(*arguments: str | Path) -> str:
    return programs.run(programs.find("git"), *arguments, seconds=_SECONDS * 4).strip()


def _in_repository(source: Source, installed: Version) -> Version:
    ref = source.ref or "HEAD"
    if source.commit.startswith(ref):
        return installed  # pinned to a commit
    # The pattern also matches refs/remotes/origin/HEAD, which in a clone lags behind.
    listed = _git("ls-remote", "--", source.url, ref, f"{ref}^{{}}").splitlines()
    if any(line.startswith(source.commit) and "\trefs/remotes/" not in line for line in listed):
        return installed
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _git("init", "--bare", scratch)
        _git("-C", scratch, "fetch", "--depth=1", "--", source.url, ref)
        return _fetched(Path(scratch), source.subdirectory, installed)


def _upstream_of(checkout: Path, installed: Version) -> Version:
    if not (checkout / ".git").exists():
        raise HandraiseError(_("{path} is not a git clone, so it has no source to ask.").format(path=checkout))
    _git("-C", checkout, "fetch")
    is_behind = _git("-C", checkout, "rev-list", "--count", "HEAD..@{upstream}") != "0"
    return _fetched(checkout, "", installed, "@{upstream}") if is_behind else installed


def _fetched(repository: Path, below: str, installed: Version, ref: str = "FETCH_HEAD") -> Version:
    product_file = _git("-C", repository, "show", f"{ref}:{Path(below, VERSION_FILE).as_posix()}")
    version = Version(origin.version_in(product_file))
    commit = _git("-C", repository, "rev-parse", f"{ref}^{{commit}}")
    return Version(f"{version.public}+g{commit[:7]}") if version == installed else version


def _in_index(installed: Version) -> Version:
    index = _index_url()
    files = _files_in(index)
    # Nothing records a one-off `pip install --index-url`, and the name may be a stranger's on another index.
    if installed not in (version for version, _yanked in files):
        message = _("{index} does not have the installed version, so this copy did not come from there.")
        raise HandraiseError(message.format(index=urlsplit(index).hostname))
    stable = (each for each, yanked in files if not yanked and (installed.is_prerelease or not each.is_prerelease))
    return max(stable, default=installed)


def _files_in(index: str) -> list[tuple[Version, bool]]:
    """Each file's version and whether it was yanked, from either form of the simple repository API."""
    import httpx

    accept = {"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}
    try:
        page = httpx.get(f"{index.rstrip('/')}/{NAME}/", headers=accept, follow_redirects=True, timeout=_SECONDS)
        if page.status_code == httpx.codes.NOT_FOUND:
            return []
        if "json" in page.raise_for_status().headers.get("content-type", ""):
            listed = [(file["filename"], bool(file.get("yanked"))) for file in page.json()["files"]]
        else:
            links = re.findall(r"<a\b(.*?)>\s*([^<>\s]+)\s*</a>", page.text, re.DOTALL)
            listed = [(name, "data-yanked" in attributes) for attributes, name in links]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
        # The error's own text would show a password in the address.
        reason = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        message = _("{index} could not be asked for new versions ({reason}).")
        raise HandraiseError(message.format(index=urlsplit(index).hostname, reason=reason)) from error
    return [(Version(match[1]), yanked) for name, yanked in listed if (match := _FILE_NAME.fullmatch(name))]


def _index_url() -> str:
    """The index that the installer recorded, else the one that it is set to use."""
    if origin.manager() in ("pip", "pipx"):
        given = re.search(r"(?:--index-url|-i)[ =](\S+)", " ".join(origin.pipx_receipt().get("pip_args", ())))
        known = [given and given[1], os.environ.get("PIP_INDEX_URL")]
        with contextlib.suppress(HandraiseError):
            configured = programs.run(sys.executable, "-m", "pip", "config", "list")
            known += re.findall(r"^(?:install|global)\.index-url='(.+)'", configured, re.MULTILINE)[::-1]
    else:
        options = origin.uv_receipt(Path(sys.prefix)).get("options", {})
        known = [*(index["url"] for index in options.get("index", ())), options.get("index-url")]
        known += [os.environ.get("UV_DEFAULT_INDEX"), os.environ.get("UV_INDEX_URL")]
    return next(filter(None, known), "https://pypi.org/simple")
