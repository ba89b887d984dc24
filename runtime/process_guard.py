"""Runs one command, and ends its whole tree when the command ends or when our own standard input closes.

The system closes that pipe however the starter dies, even by SIGKILL. This is a script: it imports nothing of ours.
The first line of input is JSON: the command, the text for its input, and whether its two outputs are merged.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

CANNOT_START = 127
_LAST_WORDS_SECONDS = 2

if sys.platform == "win32":

    def adopt_descendants() -> None:
        """Join a job that ends its members when its last handle, which is ours, closes."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
        limits, extended_limit_information = (ctypes.c_uint32 * 36)(), 9  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        if not (
            kernel.SetInformationJobObject(job, extended_limit_information, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, this_process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())

    def end_tree(leader: int) -> None:
        """Our exit does it."""

else:

    def adopt_descendants() -> None:
        """On Linux, one that left the process group becomes our child when its parent ends."""
        if sys.platform == "linux":
            set_child_subreaper = 36
            ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)

    def end_tree(leader: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
        while children := _children():
            for pid in children:
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)

    def _children() -> list[int]:
        found = []
        for status in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_ours = int((status / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid()
                if is_ours:
                    os.kill(int(status.name), 0)  # one that sudo started is beyond us
                    found.append(int(status.name))
        return found


def relay(source: IO[bytes], target: int) -> None:
    """Copy output through us, so that a process which escaped cannot keep the starter's pipes open."""
    with contextlib.suppress(OSError), open(target, "wb", closefd=False) as sink:
        while data := os.read(source.fileno(), 65_536):
            sink.write(data)
            sink.flush()


def main() -> None:
    command, text, is_merged = json.loads(sys.stdin.buffer.readline())
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_details: over.set())
    try:
        adopt_descendants()
        with tempfile.TemporaryFile() as given:
            given.write(text.encode(errors="replace"))
            given.seek(0)
            errors = subprocess.STDOUT if is_merged else subprocess.PIPE
            child = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
            )
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(CANNOT_START)

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    pipes = ((child.stdout, 1), (child.stderr, 2))
    relays = [threading.Thread(target=relay, args=pair) for pair in pipes if pair[0]]
    waits = [threading.Thread(target=end_after, args=[wait]) for wait in (child.wait, lambda: os.read(0, 1))]
    for thread in relays + waits:
        thread.start()
    over.wait()
    code = -signal.SIGTERM if child.returncode is None else child.returncode
    end_tree(child.pid)
    for thread in relays:
        thread.join(_LAST_WORDS_SECONDS)
    os._exit(128 - code if code < 0 else min(code, 2**31 - 1))


if __name__ == "__main__":
    main()
