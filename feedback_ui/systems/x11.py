"""X11: the server's idle counters, which tell when a device was last used and nothing of what it did."""

import ctypes
import functools
import math

_CORE_KEYBOARD = b"DEVICEIDLETIME 3"  # every keyboard's keys pass through this device
_SAME_MOMENT_SECONDS = 0.02
_BETWEEN_KEYS_SECONDS = 0.5


class _Value(ctypes.Structure):
    _fields_ = (("high", ctypes.c_int), ("low", ctypes.c_uint))


class _Counter(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("id", ctypes.c_ulong), ("resolution", _Value))


def seconds_since_key() -> float:
    """The time since a key was last pressed or released. Raises OSError if the server does not tell."""
    idle = _idle_seconds()
    if _CORE_KEYBOARD not in idle:
        raise OSError("the X server has no idle counter for its keyboard")
    # The server's start, or a video player that holds off the screen saver, resets all devices at once.
    was_reset = max(idle.values()) - idle[_CORE_KEYBOARD] < _SAME_MOMENT_SECONDS
    return math.inf if was_reset and idle[_CORE_KEYBOARD] > _BETWEEN_KEYS_SECONDS else idle[_CORE_KEYBOARD]


def _idle_seconds() -> dict[bytes, float]:
    library, display, counters = _connection()
    idle, value = {}, _Value()
    for name, counter in counters.items():
        if library.XSyncQueryCounter(display, ctypes.c_ulong(counter), ctypes.byref(value)):
            idle[name] = (value.high << 32 | value.low) / 1000
    return idle


@functools.cache
def _connection() -> tuple[ctypes.CDLL, ctypes.c_void_p, dict[bytes, int]]:
    """A connection of our own, with the counters of the four core devices, which cannot be unplugged."""
    library, count, version = ctypes.CDLL("libXext.so.6"), ctypes.c_int(), ctypes.c_int()
    library.XOpenDisplay.restype = ctypes.c_void_p
    library.XSyncListSystemCounters.restype = ctypes.POINTER(_Counter)
    display = ctypes.c_void_p(library.XOpenDisplay(None))
    if not (display and library.XSyncInitialize(display, ctypes.byref(version), ctypes.byref(version))):
        raise OSError("the X server has no SYNC extension")
    listed = library.XSyncListSystemCounters(display, ctypes.byref(count))
    core = [b"DEVICEIDLETIME %d" % device for device in range(2, 6)]
    counters = {each.name: each.id for each in listed[: count.value] if each.name in core}
    library.XSyncFreeSystemCounterList(listed)
    return library, display, counters
