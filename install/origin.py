"""How this copy was installed, and where from."""

import json
import re
import sys
import tomllib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from settings.errors import HandraiseError
from settings.i18n import _
from settings.product import ROOT

NAME = "handraise"
VERSION_FILE = "settings/product.py"
Manager = Literal["uv tool", "pipx", "uv pip", "pip", "throwaway"]


@dataclass(frozen=True)
class Source:
    kind: Literal["index", "git", "folder", "archive", "checkout"]
    url: str = ""
    ref: str = ""  # the branch or tag that was asked for
    commit: str = ""
    subdirectory: str = ""

    @property
    def folder(self) -> Path:
        parts = urlsplit(self.url)
        return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))

    @property
    def requirement(self) -> str:
        """The bare name only for an index: elsewhere it could be a stranger's package."""
        if self.kind == "index":
            return NAME
        url = f"git+{self.url}{self.ref and '@'}{self.ref}" if self.kind == "git" else self.url
        url = url.replace(" ", "%20")  # pip records a local repository's address unescaped
        return f"{NAME} @ {url}{self.subdirectory and '#subdirectory='}{self.subdirectory}"


def distribution() -> metadata.Distribution:
    try:
        return metadata.distribution(NAME)
    except metadata.PackageNotFoundError as error:
        raise HandraiseError(_("This copy was not installed by uv, pipx or pip.")) from error


def source() -> Source:
    if not (recorded := distribution().read_text("direct_url.json")):
        return Source("index")
    direct = json.loads(recorded)
    url, below = direct["url"], direct.get("subdirectory", "")
    if git := direct.get("vcs_info"):
        return Source("git", url, git.get("requested_revision", ""), git["commit_id"], below)
    if "dir_info" in direct:
        return Source("checkout" if direct["dir_info"].get("editable") else "folder", url)
    return Source("archive", url, subdirectory=below)


def manager() -> Manager:
    prefix = Path(sys.prefix)
    if uv_receipt(prefix):
        return "uv tool"
    if any((folder / "CACHEDIR.TAG").exists() for folder in prefix.resolve().parents):
        return "throwaway"  # uvx and `pipx run` keep their environments in a cache
    if pipx_receipt():
        return "pipx"
    return "uv pip" if (distribution().read_text("INSTALLER") or "").strip() == "uv" else "pip"


def uv_receipt(prefix: Path) -> dict[str, Any]:
    receipt = prefix / "uv-receipt.toml"
    return dict(tomllib.loads(receipt.read_text("utf-8"))["tool"]) if receipt.exists() else {}


def pipx_receipt() -> dict[str, Any]:
    receipt = Path(sys.prefix, "pipx_metadata.json")
    return dict(json.loads(receipt.read_bytes())["main_package"]) if receipt.exists() else {}


def version_in(product_file: str) -> str:
    if not (match := re.search(r'^VERSION = "(.+)"', product_file, re.MULTILINE)):
        raise HandraiseError(_("The source no longer holds Handraise."))
    return match[1]


def version_on_disk() -> str:
    """The installed version, which after an upgrade is ahead of this process's VERSION."""
    return version_in((ROOT / VERSION_FILE).read_text("utf-8"))
