"""One file for each way of reaching a screen."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mss import ScreenShotError

from visionq_core.errors import NoScreen
from visionq_workers.capture.screens.base import Screen
from visionq_workers.runtime.context import Context


@contextmanager
def open_screen(context: Context, cursor: bool = False) -> Iterator[Screen]:
    try:
        with closing(_choose(context)(context, cursor)) as screen:
            yield screen
    except ScreenShotError as error:
        raise NoScreen(f"The screen cannot be captured ({error}). It may be locked, asleep or disconnected.") from None


def _choose(context: Context) -> type[Screen]:
    platform: str = sys.platform
    environ = context.environ
    if platform == "darwin":
        from visionq_workers.capture.screens.macos import MacScreen

        return MacScreen
    if platform == "win32":
        from visionq_workers.capture.screens.windows import WindowsScreen

        return WindowsScreen
    from visionq_workers.capture.screens import portal, wlroots, x11

    # XWayland also sets DISPLAY, but shows other clients' windows as black. A plain X server is fine.
    on_wayland = "WAYLAND_DISPLAY" in environ or environ.get("XDG_SESSION_TYPE") == "wayland"
    if "DISPLAY" in environ and not (on_wayland and x11.is_xwayland(environ)):
        return x11.X11Screen
    if on_wayland:
        return wlroots.GrimScreen if wlroots.grim_works(context) else portal.PortalScreen
    raise NoScreen("There is no screen: neither DISPLAY nor WAYLAND_DISPLAY is set. Run this in a desktop session.")
