"""A real X server with no monitor."""

import os
import subprocess

import numpy as np
import Xlib.display
import Xlib.threaded
import Xlib.Xutil
from PIL import Image

from tests.support.stack import until


class Xvfb:
    def __init__(self, width, height):
        reader, writer = os.pipe()
        command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp"]
        self._server = subprocess.Popen([*command, "-noreset"], pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with os.fdopen(reader) as answer:
            self.display = f":{answer.readline().strip()}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.terminate()
        self._server.wait()


class Desktop(Xvfb):
    """With a window manager, and windows whose pixels a test chooses."""

    def __init__(self, width, height, manager=True):
        super().__init__(width, height)
        self.x = Xlib.display.Display(self.display)
        self.root = self.x.screen().root
        self.root.change_attributes(background_pixel=0x203040)
        self.root.clear_area()
        self.x.sync()
        self._manager = manager and subprocess.Popen(["openbox"], env=self.env, stderr=subprocess.DEVNULL)
        if manager:
            until(lambda: self.root.get_full_property(self.x.get_atom("_NET_CLIENT_LIST_STACKING"), 0) is not None)

    @property
    def env(self):
        return os.environ | {"DISPLAY": self.display}

    def run(self, *command):
        subprocess.run(list(map(str, command)), env=self.env, check=True, stdout=subprocess.DEVNULL)

    def window(self, x, y, pixels, title=None):
        """Untitled, it is a bare rectangle that the manager leaves alone. The server repaints it by itself."""
        height, width = pixels.shape[:2]
        background = self.root.create_pixmap(width, height, 24)
        background.put_pil_image(background.create_gc(), 0, 0, Image.fromarray(pixels))
        window = self.root.create_window(
            x, y, width, height, 0, 24, background_pixmap=background, override_redirect=not title
        )
        if title:
            window.change_property(self.x.get_atom("_NET_WM_NAME"), self.x.get_atom("UTF8_STRING"), 8, title.encode())
            window.set_wm_normal_hints(
                flags=Xlib.Xutil.USPosition | Xlib.Xutil.PWinGravity, win_gravity=Xlib.X.StaticGravity
            )
        # Asked again each time, since a manager that is still starting can drop the request.
        until(lambda: window.map() or window.get_attributes().map_state == Xlib.X.IsViewable)
        return window

    def show(self, window, shown=True):
        window.map() if shown else window.unmap()
        self.x.sync()

    def __exit__(self, *_):
        self.x.close()
        if self._manager:
            self._manager.kill()
            self._manager.wait()
        super().__exit__()


def noise(width, height, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def solid(width, height, colour):
    return np.full((height, width, 3), colour, np.uint8)
