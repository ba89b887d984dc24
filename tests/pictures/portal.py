"""A desktop portal that answers as it is told: `python portal.py FILE ANSWER...`, one answer for each request.

It is for the answers that a real one gives only to a person's clicks.
"""

import sys
from pathlib import Path

from PySide6.QtCore import ClassInfo, QCoreApplication, QObject, Signal, Slot
from PySide6.QtDBus import QDBusConnection, QDBusObjectPath

CODES = {"take": 0, "cancel": 1, "refuse": 2}
ROOT = "/org/freedesktop/portal/desktop"


@ClassInfo({"D-Bus Interface": "org.freedesktop.portal.Request"})
class Request(QObject):
    Response = Signal("uint", "QVariantMap")


@ClassInfo({"D-Bus Interface": "org.freedesktop.portal.Screenshot"})
class Portal(QObject):
    def __init__(self, bus, path, answers):
        super().__init__()
        self.bus, self.uri, self.answers = bus, Path(path).as_uri(), answers

    @Slot(str, "QVariantMap", result=QDBusObjectPath)
    def Screenshot(self, parent, options):
        print("interactive" if options["interactive"] else "silent", flush=True)
        answer = self.answers.pop(0)
        for name in self.bus.interface().registeredServiceNames().value():  # PySide does not tell who is calling
            handle = f"{ROOT}/request/{name[1:].replace('.', '_')}/{options['handle_token']}"
            if name.startswith(":") and answer in CODES:
                request = Request(self)
                self.bus.registerObject(handle, request, QDBusConnection.RegisterOption.ExportAllSignals)
                request.Response.emit(CODES[answer], {"uri": self.uri})
        return QDBusObjectPath(ROOT)


if __name__ == "__main__":
    application, bus = QCoreApplication([]), QDBusConnection.sessionBus()
    portal = Portal(bus, sys.argv[1], sys.argv[2:])
    bus.registerObject(ROOT, portal, QDBusConnection.RegisterOption.ExportAllSlots)
    bus.registerService("org.freedesktop.portal.Desktop")
    application.exec()
