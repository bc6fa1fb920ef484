"""macOS: pixels by mss, permission and windows by Quartz."""

import os
import tempfile
from pathlib import Path

import AppKit
import mss
import mss.darwin
import numpy as np
import Quartz

from visionq_core.errors import NoScreen
from visionq_core.geometry import Box
from visionq_core.imaging import decode
from visionq_workers.capture.screens.base import Monitor, MssScreen, Window, draw_pointer, to_bgra
from visionq_workers.capture.screens.programs import output_of
from visionq_workers.runtime.context import Context

SETTINGS_URL = "x-apple.systempreferences:com.apple.preference.security?Privacy_ScreenCapture"
TERMINALS = {"Apple_Terminal": "Terminal", "iTerm.app": "iTerm", "vscode": "Visual Studio Code"}

# By default mss asks for points, which halves a Retina display's resolution.
mss.darwin.IMAGE_OPTIONS &= ~mss.darwin.kCGWindowImageNominalResolution


def launching_app() -> str:
    """The permission belongs to the application that this worker descends from, not to Python."""
    bundle = os.environ.get("__CFBundleIdentifier")  # noqa: SIM112
    url = bundle and AppKit.NSWorkspace.sharedWorkspace().URLForApplicationWithBundleIdentifier_(bundle)
    terminal = os.environ.get("TERM_PROGRAM", "the application that started visionq")
    return Path(str(url.path())).stem if url else TERMINALS.get(terminal, terminal)


def guidance() -> str:
    return (
        f"In System Settings > Privacy & Security > Screen Recording, switch on {launching_app()}. "
        "Then quit and reopen it, and run `visionq down` so that the workers start afresh."
    )


def open_settings(context: Context) -> bool:
    Quartz.CGRequestScreenCaptureAccess()  # puts the application on the list
    return output_of(["/usr/bin/open", SETTINGS_URL], context) is not None


class MacScreen(MssScreen):
    name = "macOS"

    def __init__(self, context: Context, cursor: bool) -> None:
        super().__init__(context, cursor)
        session = Quartz.CGSessionCopyCurrentDictionary()
        if not session or session.get("CGSSessionScreenIsLocked"):
            raise NoScreen(
                "The screen is locked, or this is not a desktop session. Unlock it, and start visionq there."
            )
        if not Quartz.CGPreflightScreenCaptureAccess():
            raise NoScreen(f"macOS has not allowed screen recording, so it would show only the wallpaper. {guidance()}")
        self._mss = mss.MSS()

    def monitors(self) -> list[Monitor]:
        """Not from mss, which swaps the sides of a rotated display a second time."""
        _, displays, _ = Quartz.CGGetActiveDisplayList(32, None, None)  # the main one is first
        rects = map(Quartz.CGDisplayBounds, displays)
        return [
            Monitor(Box.sized(*map(int, (each.origin.x, each.origin.y, each.size.width, each.size.height))), "")
            for each in rects
        ]

    def grab(self, box: Box) -> np.ndarray:
        pixels = super().grab(box)
        if not self.cursor:
            return pixels
        pointer = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
        return draw_pointer(pixels, box, pointer.x, pointer.y)

    def windows(self) -> list[Window]:
        options = Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
        return [
            Window(
                Box.sized(*(int(each["kCGWindowBounds"][name]) for name in ("X", "Y", "Width", "Height"))),
                " - ".join(filter(None, (each.get("kCGWindowName"), each.get("kCGWindowOwnerName")))),
                (each["kCGWindowOwnerPID"], each["kCGWindowNumber"]),
            )
            for each in Quartz.CGWindowListCopyWindowInfo(options, Quartz.kCGNullWindowID) or ()
            if each["kCGWindowLayer"] == 0 and each.get("kCGWindowAlpha", 1) > 0  # not the menu bar or the Dock
        ]

    def bring_to_front(self, window: Window) -> None:
        if application := AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(window.handle[0]):
            application.activateWithOptions_(AppKit.NSApplicationActivateAllWindows)

    def select(self, seconds: float) -> np.ndarray | None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "selection.png"
            output_of(["/usr/sbin/screencapture", "-i", "-o", "-x", str(file)], self.context, seconds)
            return to_bgra(decode.pixels(file.read_bytes())) if file.exists() else None
