"""Running a command under the guard, and keeping a bounded part of what it prints."""

import asyncio
import json
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from settings.errors import HandraiseError
from settings.i18n import _
from settings.product import NO_CONSOLE

MAX_PRINTED_BYTES = 50_000_000
_GUARD = Path(__file__).with_name("process_guard.py")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|[\x00-\x08\x0b-\x0c\x0e-\x1f]")


class CannotStart(HandraiseError):
    pass


class Flood(HandraiseError):
    pass


class Output:
    """The start and the end, which is where a command says what it does and how it went."""

    def __init__(self, kept_bytes: int) -> None:
        self.size, self._kept, self._head_size = 0, kept_bytes, kept_bytes // 8
        self._data = bytearray()

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._data += data
        del self._data[self._head_size : self._head_size + max(0, len(self._data) - self._kept)]
        if self.size > MAX_PRINTED_BYTES:
            raise Flood(_("It printed more than {count} MB.").format(count=MAX_PRINTED_BYTES // 1_000_000))

    @property
    def text(self) -> str:
        gap = f"\n[… {self.size - self._kept:,} bytes left out …]\n".encode() if self.size > self._kept else b""
        text = (self._data[: self._head_size] + gap + self._data[self._head_size :]).decode(errors="replace")
        # A progress bar writes over its own line.
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_CODES.sub("", text).split("\n"))


async def run(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    output: Output,
    errors: Output | None = None,
    given: str = "",
) -> int:
    """The exit code. No shell is involved. Once this returns or is cancelled, the command's tree has ended."""
    order = json.dumps([[_locate(command, folder, variables), *command[1:]], given, errors is None])
    pipe = asyncio.subprocess.PIPE
    guard = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", _GUARD),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe if errors else asyncio.subprocess.STDOUT,
        cwd=folder,
        env=variables,
        start_new_session=True,  # a signal to our group must leave it alive to clean up
        creationflags=NO_CONSOLE,
    )
    assert guard.stdin
    guard.stdin.write(order.encode() + b"\n")
    readers = [asyncio.create_task(_read(*pair)) for pair in ((guard.stdout, output), (guard.stderr, errors))]
    try:
        await asyncio.gather(*readers)
        return await guard.wait()
    finally:
        for reader in readers:
            reader.cancel()
        guard.stdin.close()
        await asyncio.gather(*readers, return_exceptions=True)
        await guard.communicate()


async def _read(stream: asyncio.StreamReader | None, output: Output | None) -> None:
    while stream and output and (data := await stream.read(65_536)):
        output.add(data)


def _locate(command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> str:
    """Find a command's program, also among the .cmd files that npm installs on Windows."""
    if not folder.is_dir():
        raise CannotStart(_("The folder {path} does not exist.").format(path=folder))
    if not command or not command[0]:
        raise CannotStart(_("The command is empty."))
    name = os.path.expanduser(command[0])  # noqa: PTH111 - Path would drop the ./ of ./run-tests
    is_path = "/" in name or os.sep in name
    if found := shutil.which(str(folder / name) if is_path else name, path=variables["PATH"]):
        return str(Path(found).absolute())
    message = _("{program} was not found, or cannot be run. Give its full path, and each argument on its own.")
    raise CannotStart(message.format(program=name))
