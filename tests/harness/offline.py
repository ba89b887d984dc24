"""Runs a command in a network namespace that has only loopback. Linux only.

Run as a script, this is the part inside: it hands a listening socket out to the test, and becomes the command.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys

PORT = 8000


def start(command, **options):
    """The process, and a socket that listens on PORT inside its namespace."""
    unshare = shutil.which("unshare")
    assert unshare, "needs unshare, from util-linux"
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            inside = [sys.executable, "-I", __file__, str(theirs.fileno()), *map(str, command)]
            isolated = [unshare, "--net", *(["--map-root-user"] if os.geteuid() else []), *inside]
            process = subprocess.Popen(isolated, pass_fds=[theirs.fileno()], start_new_session=True, **options)
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    assert descriptors, "needs the right to make a network namespace (`unshare --net`)"
    return process, socket.socket(fileno=descriptors[0])


def _inside(channel, *command):
    import fcntl

    assert [name for _index, name in socket.if_nameindex()] == ["lo"]
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as listener, socket.socket(fileno=int(channel)) as test:
        fcntl.ioctl(listener, set_interface_flags, struct.pack("16sH22x", b"lo", up))
        listener.bind(("127.0.0.1", PORT))
        listener.listen()
        socket.send_fds(test, [b"!"], [listener.fileno()])
    os.execvp(command[0], command)


if __name__ == "__main__":
    _inside(*sys.argv[1:])
