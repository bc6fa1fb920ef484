"""The table of job kinds. Commands, tools, validation and the reference pages all derive from it."""

from dataclasses import dataclass, field
from typing import Any

from visionq_core.jobs.annotate import Annotate, AnnotateResult
from visionq_core.jobs.base import Result, Spec
from visionq_core.jobs.capture import Capture, CaptureResult, Permission, PermissionResult
from visionq_core.jobs.describe import Describe, DescribeResult
from visionq_core.jobs.preview import Preview, PreviewResult
from visionq_core.jobs.review import Review, ReviewResult

WORKERS = ("browser", "capture", "model")


@dataclass(frozen=True)
class Kind:
    name: str
    """Also the command's name."""
    spec: type[Spec[Any]]
    result: type[Result]
    worker: str
    handler: str
    """A worker runs the handlers named here and nothing else, whatever a job asks for."""
    tool: str | None = None
    """None for a kind that only runs as a follow-up."""
    arguments: tuple[str, ...] = ()
    """The fields that the command takes by position."""
    parameters: dict[str, str] = field(default_factory=dict)
    """Fields that have another name in the tool."""


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "preview",
            Preview,
            PreviewResult,
            worker="browser",
            handler="visionq_workers.browser.preview.preview",
            tool="meow_preview",
            arguments=("target",),
        ),
        Kind(
            "capture",
            Capture,
            CaptureResult,
            worker="capture",
            handler="visionq_workers.capture.capture.capture",
            tool="screenshot",
        ),
        Kind(
            "permission",
            Permission,
            PermissionResult,
            worker="capture",
            handler="visionq_workers.capture.permission.permission",
            tool="screen_permission",
            arguments=("action",),
        ),
        Kind("review", Review, ReviewResult, worker="model", handler="visionq_workers.model.review.review"),
        Kind(
            "describe",
            Describe,
            DescribeResult,
            worker="model",
            handler="visionq_workers.model.describe.describe",
            tool="image_understand",
            arguments=("image", "prompt"),
            parameters={"image": "image_source", "task": "task_type"},
        ),
        Kind(
            "annotate",
            Annotate,
            AnnotateResult,
            worker="model",
            handler="visionq_workers.model.annotate.annotate",
            tool="accurate_vision",
            arguments=("image", "question"),
            parameters={"image": "image_path"},
        ),
    )
}


def kind_of(spec: Spec[Any]) -> Kind:
    return next(kind for kind in KINDS.values() if isinstance(spec, kind.spec))
