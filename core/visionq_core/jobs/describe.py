"""Words about an image."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from visionq_core.jobs.base import Result, Spec

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging


class DescribeResult(Result):
    text: str = ""
    provider: str = ""
    model: str = ""
    truncated: bool = False
    cached: bool = False
    attempts: list[Any] = []
    usage: dict[str, Any] | None = None


class Describe(Spec[DescribeResult]):
    """Answer a question about an image, or read its text."""

    image: str = Field(min_length=1, description="Path, URL or job ID (ID#N for a frame).")
    prompt: str = ""

    def stage(self, staging: "Staging") -> Self:
        return self.model_copy(update={"image": staging.image(self.image)})
