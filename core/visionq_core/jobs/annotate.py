"""Boxes around what an image shows."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from visionq_core.geometry import Box
from visionq_core.jobs.base import Result, Spec
from visionq_core.model import Model

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging


class Element(Model):
    id: str
    text: str
    box: Box
    box_1000: Box
    source: Literal["dom", "ocr", "model"]
    confidence: float


class AnnotateResult(Result):
    elements: list[Element] = []
    context: str = ""
    svg: Path | None = None


class Annotate(Spec[AnnotateResult]):
    """Locate the text and objects in an image, as boxes."""

    image: str = Field(min_length=1, description="Path, URL or job ID (ID#N for a frame).")
    question: str = ""

    def stage(self, staging: "Staging") -> Self:
        return self.model_copy(update={"image": staging.image(self.image)})
