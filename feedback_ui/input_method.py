"""Makes the desktop's input method reachable from the Qt that PySide6 ships, which has a plugin only for ibus."""

import os


def configure() -> None:
    """Choose the input method before the QApplication is made. The person's own choice stays first."""
    environment = os.environ
    modules = environment.get("QT_IM_MODULES") or environment.get("QT_IM_MODULE", "")
    server = environment.get("XMODIFIERS", "").removeprefix("@im=")
    if not modules and server.startswith(("fcitx", "ibus")):  # enough for GTK and Electron, but Qt has no XIM
        modules = f"wayland;{server}" if environment.get("WAYLAND_DISPLAY") else server
        environment["QT_IM_MODULES"] = modules
    if "fcitx" in modules:
        environment["QT_IM_MODULES"] = f"{modules};ibus"  # fcitx5 also speaks ibus
        # Unless it is told to use the session bus, the plugin gives up where ibus-daemon is not installed.
        environment["IBUS_USE_PORTAL"] = "1"
