"""A picture of a page."""

import re
from typing import TYPE_CHECKING, Self

from pydantic import Field

from visionq_core.errors import BadInput, OverLimit
from visionq_core.geometry import Box
from visionq_core.jobs.base import Picture, Result, Spec
from visionq_core.model import Model
from visionq_core.paths import locate
from visionq_core.settings import Settings

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging


class PageElement(Model):
    id: str
    role: str
    text: str
    box: Box


class Problem(Model):
    kind: str
    message: str


class PreviewResult(Result):
    image: Picture | None = None
    elements: list[PageElement] = []
    problems: list[Problem] = []
    http_status: int | None = None

    def pictures(self) -> list[Picture]:
        return [self.image] if self.image else []


class Preview(Spec[PreviewResult]):
    """Screenshot a web page, with its elements and any errors."""

    target: str = Field(min_length=1, description="URL or HTML file.")
    width: int = Field(1000, ge=1)
    height: int = Field(800, ge=1)

    def stage(self, staging: "Staging") -> Self:
        if max(self.width, self.height) > (limit := staging.settings.max_viewport_px):
            raise OverLimit(f"A viewport side may be at most {limit} px (setting max_viewport_px).")
        if re.match(r"https?://", self.target, re.IGNORECASE):
            return self
        path = locate(self.target, staging.caller.workspace)
        staging.caller.check_readable(path, staging.settings)
        if not path.is_file():
            raise BadInput(f"There is no file {path}. Give a URL or an HTML file.")
        return self.model_copy(update={"target": path.as_uri()})

    def deadline_s(self, settings: Settings) -> float:
        return settings.preview_timeout_s
