"""The capture handler."""

import sys
import time

import mss
import numpy as np

from visionq_core.errors import NoScreen
from visionq_core.imaging import png
from visionq_core.jobs.capture import Capture, CaptureResult
from visionq_core.jobs.fields import region_box
from visionq_core.jobs.sequence import Frame
from visionq_workers.runtime.context import Context


def capture(spec: Capture, context: Context) -> CaptureResult:
    display = context.environ.get("DISPLAY")
    if sys.platform == "linux" and not display:
        raise NoScreen("There is no screen: DISPLAY is not set. Run this in a desktop session, or under xvfb-run.")
    frames = []
    try:
        with mss.MSS(display=display) if display else mss.MSS() as screen:
            main = screen.primary_monitor
            area = region_box(spec.region).moved(main["left"], main["top"]) if spec.region else main
            start = time.monotonic()
            for number in range(spec.frames):
                context.sleep(start + number * spec.interval_ms / 1000 - time.monotonic())
                at_ms = (time.monotonic() - start) * 1000
                frames.append(
                    Frame(image=png.save(context.store, np.asarray(screen.grab(area))[..., 2::-1]), at_ms=at_ms)
                )
                context.save(frames=frames[-1:])
                context.progress(len(frames), spec.frames)
    except mss.ScreenShotError as error:
        raise NoScreen(f"Cannot capture the screen: {error}.") from None
    return CaptureResult(frames=frames, interval_ms=frames[-1].at_ms / (len(frames) - 1) if len(frames) > 1 else None)
