"""Windows: the time of the last input."""

import ctypes
import sys

if sys.platform == "win32":

    def seconds_since_key() -> float:
        """The time since the last key or move of the pointer: only a hook that sees each key tells them apart."""
        last = (ctypes.c_uint32 * 2)(8, 0)  # LASTINPUTINFO: its size, and the tick count
        if not ctypes.windll.user32.GetLastInputInfo(last):
            raise ctypes.WinError()
        return float((ctypes.windll.kernel32.GetTickCount() - last[1]) % 2**32) / 1000
