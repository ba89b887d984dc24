"""A clock for waits: all processes of a machine share it, it runs on during sleep, and nobody can set it."""

import sys
import time


def now() -> float:
    if sys.platform == "win32":
        return time.monotonic()
    elif sys.platform == "linux":  # noqa: RET505 - mypy reads each branch for its own system
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    else:  # on macOS, unlike time.monotonic(), this one counts sleep
        return time.clock_gettime(time.CLOCK_MONOTONIC)
