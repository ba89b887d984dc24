"""A relay between the browser and the server that delays, and can be cut."""

import contextlib
import socket
import threading
import time


class Line:
    def __init__(self, served, delay=0.1):
        self._port, self._delay, self._open = served.port, delay, set()
        self._is_cut, self._cuts_after, self._doomed = False, None, None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.link = served.link.replace(f":{served.port}", f":{self._listener.getsockname()[1]}")
        self.was_cut = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut = True
        for each in list(self._open):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.was_cut.set()

    def cut_after(self, words):
        """Lets the request that holds these bytes arrive, and drops its response."""
        self._cuts_after = words

    def restore(self):
        self._is_cut, self._cuts_after = False, None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.cut()
        for each in (self._listener, *self._open):
            each.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._open |= {near, far}
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                time.sleep(self._delay / 2)
                if source is self._doomed:
                    self.cut()
                if self._cuts_after and self._cuts_after in data:
                    self._doomed = sink
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
