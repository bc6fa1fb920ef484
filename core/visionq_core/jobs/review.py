"""The follow-up to a preview or a capture: a model's answer about its pictures, and the text in them."""

from visionq_core.jobs.base import Result, Spec
from visionq_core.jobs.state import Failure
from visionq_core.model import Model
from visionq_core.providers.choice import is_on_this_machine
from visionq_core.settings import Settings


class TextChange(Model):
    frame: int
    appeared: list[str]
    vanished: list[str]


class ReviewResult(Result):
    answer: str | None = None
    text: str | None = None
    """What the first frame says, read locally."""
    text_changes: list[TextChange] = []
    """From each key frame to the next."""
    answer_error: Failure | None = None


class Review(Spec[ReviewResult]):
    question: str = ""
    read_text: bool = False

    def needs_this_machine(self, settings: Settings) -> bool:
        return is_on_this_machine(settings)
