"""The window's keyboard shortcuts."""

import functools
from typing import TYPE_CHECKING

from feedback_ui.widgets.layout import shortcut
from feedback_ui.widgets.text import is_composing

if TYPE_CHECKING:
    from feedback_ui.window import Window


def bind(window: "Window") -> None:
    pane, area = window.pane, window.pane.area
    for keys, action in {
        "Ctrl+Return Ctrl+Enter": area.send,
        "Ctrl+Shift+Return Ctrl+Shift+Enter": lambda: area.send("done"),
        "Ctrl+Tab Meta+Tab": lambda: window.step(1),  # Qt calls the Control key of a Mac Meta
        "Ctrl+Shift+Tab Ctrl+Shift+Backtab Meta+Shift+Tab": lambda: window.step(-1),
        "Ctrl+Shift+S": area.composer.capture,
        "Ctrl+O": area.composer.choose_files,
        "Ctrl+V": area.composer.paste,  # a field that has the focus takes the key itself
        "Ctrl+Shift+C": pane.copy_message,
        "Ctrl+M": pane.message.comment_on_selection,
        "Ctrl+F": pane.start_find,
        "Ctrl+U": pane.message.toggle_source,
        "Ctrl+Shift+H": pane.header.history.click,
        "Ctrl+0": lambda: pane.zoom(0),
        "Ctrl++ Ctrl+=": lambda: pane.zoom(1),
        "Ctrl+-": lambda: pane.zoom(-1),
        "F6": pane.swap_focus,
        "F10": window.show_menu,
        "Ctrl+B": window.toggle_list,
        "Ctrl+,": window.open_settings,
        "F1": window.open_manual,
        "Ctrl+W": window.close,
        "Esc": lambda: _escape(window),
    }.items():
        shortcut(window, keys, lambda action=action: action())  # type: ignore[misc]
    for number in range(1, 10):
        shortcut(window, f"Alt+{number}", functools.partial(area.tick, number))


def _escape(window: "Window") -> None:
    if is_composing() or window.pane.area.composer.box.end_search():
        return
    if window.pane.find_bar.isVisible():
        window.pane.find_bar.dismiss()
        window.pane.focus_reply()
    else:
        window.showMinimized()
