"""Frames over time, and the summary that saves a model from looking at them all."""

from visionq_core.geometry import Box
from visionq_core.jobs.base import Picture, Result
from visionq_core.model import Model


class Frame(Model):
    image: Picture
    at_ms: float


class Movement(Model):
    """One place on the screen, and when it changed."""

    kind: str
    """`flash` came and went, `blink` did so again and again, `motion` lasted, and `change` happened once."""
    box: Box
    at_ms: float
    end_ms: float
    frame: int
    """The first frame that shows it, counted from 1."""
    end_frame: int
    times: int
    """How many frames differed there from the one before."""


class Sequence(Result):
    frames: list[Frame] = []
    interval_ms: float | None = None
    """As achieved."""
    dropped: int = 0
    """Slots of the schedule that were missed."""
    changes: list[Movement] = []
    key_frames: list[int] = []
    contact_sheet: Picture | None = None

    def pictures(self) -> list[Picture]:
        return [frame.image for frame in self.frames]
