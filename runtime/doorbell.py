"""Wakes the other processes after a commit. A ring carries no data, so it needs no secret and has no version."""

import contextlib
import socket
from collections.abc import Iterable

_LOOPBACK = "127.0.0.1"


def listen() -> socket.socket:
    bell = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    bell.bind((_LOOPBACK, 0))
    bell.setblocking(False)
    return bell


def ring(ports: Iterable[int]) -> None:
    # From a socket of its own: Windows reports a ring at a dead port as an error on the sender's next read.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for port in ports:
            with contextlib.suppress(OSError):  # the listeners also poll
                sender.sendto(b"!", (_LOOPBACK, port))


def silence(bell: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while True:
            bell.recv(1)
