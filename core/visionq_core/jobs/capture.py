"""Pictures of the screen."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field

from visionq_core.errors import OverLimit
from visionq_core.jobs.base import Picture, Result, Spec
from visionq_core.jobs.fields import Region
from visionq_core.jobs.sequence import Frame
from visionq_core.settings import Settings

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging


class CaptureResult(Result):
    frames: list[Frame] = []
    interval_ms: float | None = None
    dropped: int = 0
    changes: list[Any] = []
    contact_sheet: Picture | None = None

    def pictures(self) -> list[Picture]:
        return [frame.image for frame in self.frames]


class Capture(Spec[CaptureResult]):
    """Capture the screen: one frame or many."""

    mode: Literal["screen", "region"] = "screen"
    region: Region | None = Field(None, description="x,y,w,h from the main display's top left.")
    frames: int = Field(1, ge=1)
    interval_ms: float = Field(200, ge=0)
    timeout_ms: int = Field(300_000, gt=0)

    def stage(self, staging: "Staging") -> Self:
        if self.frames > (limit := staging.settings.max_frames):
            raise OverLimit(f"A capture may have at most {limit} frames (setting max_frames).")
        return self

    def deadline_s(self, settings: Settings) -> float:
        return self.timeout_ms / 1000

    def repeatable(self) -> bool:
        return False
