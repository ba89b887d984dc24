"""macOS: the time of the last key."""

import ctypes

_CORE_GRAPHICS = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"
_COMBINED_SESSION_STATE, _KEY_DOWN = 0, 10


def seconds_since_key() -> float:
    """The time since a key was last pressed. It needs no permission."""
    seconds_since = ctypes.CDLL(_CORE_GRAPHICS).CGEventSourceSecondsSinceLastEventType
    seconds_since.restype = ctypes.c_double
    return float(seconds_since(_COMBINED_SESSION_STATE, _KEY_DOWN))
