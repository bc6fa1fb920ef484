"""Words about an image."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from visionq_core.jobs.base import Picture, Result, Spec
from visionq_core.jobs.fields import Region
from visionq_core.model import Model
from visionq_core.providers.choice import choose, is_on_this_machine
from visionq_core.settings import Settings

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging

Task = Literal["auto", "general", "ocr", "ui", "debug", "describe"]


class Attempt(Model):
    provider: str
    model: str
    status: int | None = None
    error: str | None = None
    ms: float = 0


class Usage(Model):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Consulted(Result):
    """Who was asked, and what it took."""

    provider: str = ""
    model: str = ""
    truncated: bool = False
    cached: bool = False
    attempts: list[Attempt] = []
    usage: Usage | None = None


class DescribeResult(Consulted):
    text: str = ""
    task: str = ""
    image: Picture | None = None
    """What was read, so that this job's ID serves for further questions."""

    def pictures(self) -> list[Picture]:
        return [self.image] if self.image else []


class Describe(Spec[DescribeResult]):
    """Answer a question about an image, or read its text."""

    image: str = Field(min_length=1, description="Path, URL or job ID (ID#N for a frame).")
    prompt: str = Field("", max_length=50_000)
    task: Task = "auto"
    images: list[str] = Field([], max_length=15, description="More, to compare.")
    region: Region | None = Field(None, description="x,y,w,h to zoom in on.")
    fresh: bool = Field(False, description="Skip the cache.")

    @model_validator(mode="before")
    @classmethod
    def _several(cls, values: Any) -> Any:
        image = values.get("image")
        return (
            values | {"image": image[0], "images": [*image[1:]]}
            if image and isinstance(image, list | tuple)
            else values
        )

    def stage(self, staging: "Staging") -> Self:
        choose(staging.settings)
        return self.model_copy(
            update={"image": staging.image(self.image), "images": [*map(staging.image, self.images)]}
        )

    def needs_this_machine(self, settings: Settings) -> bool:
        return is_on_this_machine(settings)
