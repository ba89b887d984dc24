"""Makes the desktop's input method reachable from the Qt that PySide6 ships."""

import os


def configure() -> None:
    """Before the QApplication is made."""
    if os.environ.get("QT_IM_MODULE", "").startswith("fcitx"):
        os.environ["QT_IM_MODULE"] = "ibus"  # there is no fcitx plugin, and fcitx5 also speaks ibus
