"""The command to register: absolute, and in no need of a PATH, a cache or the network."""

import sys
from importlib import metadata
from pathlib import Path

from install import in_use, origin, programs
from install.origin import NAME
from settings.errors import HandraiseError
from settings.i18n import _
from settings.product import own_command


def command() -> list[str]:
    """What starts the server, once `provide` has run."""
    if origin.manager() != "throwaway":
        return own_command()
    python = _tool_folder() / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    return [str(python), "-I", "-m", NAME]


def is_missing() -> bool:
    """Whether this is a throwaway copy, with no lasting one just like it."""
    if origin.manager() != "throwaway":
        return False
    libraries = [str(folder) for folder in _tool_folder().glob("[Ll]ib/**/site-packages")]
    lasting = next(iter(metadata.distributions(name=NAME, path=libraries)), None)
    return not (lasting and Path(command()[0]).exists() and _contents(lasting) == _contents(origin.distribution()))


def provide() -> None:
    """Install this copy's source as a uv tool."""
    source = origin.source()
    # Copies, because links into the cache would not outlive it.
    options = ["--compile-bytecode", "--link-mode", "copy"]
    if not _tool_folder().exists():
        options += ["--python", vars(sys)["_base_executable"]]  # by version, uv might not find it and download one
    if source.kind == "index":
        # An index that was named only on uvx's command line is unknown here, and the default one may hold a
        # stranger's package of this name. Offline, uv takes what uvx has just fetched from the same index, or nothing.
        options += ["--offline", f"{NAME}>={origin.version_on_disk()}"]
    else:
        options += ["--reinstall-package", NAME, source.requirement]
    in_use.release(_tool_folder())
    try:
        programs.run(programs.find("uv"), "tool", "install", *options)
    except HandraiseError as error:
        raise _not_made(error) from error


def _tool_folder() -> Path:
    try:
        return Path(programs.run(programs.find("uv"), "tool", "dir").strip(), NAME)
    except HandraiseError as error:
        raise _not_made(error) from error


def _not_made(cause: HandraiseError) -> HandraiseError:
    message = _(
        "This is a temporary copy, and no lasting one could be made. {cause}\n"
        "Install the same source with `uv tool install` or `pipx install`, then run `handraise install`."
    )
    return HandraiseError(message.format(cause=cause))


def _contents(installed: metadata.Distribution) -> tuple[object, ...]:
    hashes = {str(file): file.hash.value for file in installed.files or () if file.hash and file.parts[0] == NAME}
    return installed.read_text("direct_url.json"), installed.read_text("METADATA"), hashes
