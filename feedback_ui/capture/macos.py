"""What macOS needs before a capture."""

import ctypes

from feedback_ui.capture.grab import CaptureError
from settings.i18n import _


def prepare() -> None:
    """Ask for the permission to record the screen.

    Without the permission, a capture succeeds and shows only the wallpaper.
    """
    from mss import darwin

    graphics = ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
    graphics.CGPreflightScreenCaptureAccess.restype = graphics.CGRequestScreenCaptureAccess.restype = ctypes.c_bool
    if not graphics.CGPreflightScreenCaptureAccess() and not graphics.CGRequestScreenCaptureAccess():
        raise CaptureError(
            _(
                "Allow Screen Recording for the app that runs your agent, in System Settings › Privacy & Security."
                " Then run `handraise stop` and restart that app."
            )
        )
    darwin.IMAGE_OPTIONS &= ~darwin.kCGWindowImageNominalResolution  # every pixel of a Retina screen
