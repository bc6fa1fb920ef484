"""A picture of a page or a component, with its elements and its problems."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, model_validator

from visionq_core.errors import BadInput, NotAllowed, OverLimit
from visionq_core.files import write_privately
from visionq_core.geometry import Box
from visionq_core.guard import is_loopback
from visionq_core.jobs.base import Picture, Spec
from visionq_core.jobs.fields import split_list
from visionq_core.jobs.review import Review, ReviewResult
from visionq_core.jobs.sequence import Sequence
from visionq_core.model import Form, Model
from visionq_core.paths import locate, unwrap
from visionq_core.project import Project
from visionq_core.settings import Settings
from visionq_core.store import Store

if TYPE_CHECKING:
    from visionq_core.jobs.staging import Staging

ProblemKind = Literal[
    "http",
    "compile",
    "exception",
    "blank",
    "missing",
    "console",
    "request",
    "dialog",
    "unsettled",
    "overflow",
    "clipped",
]
"""In the order that they are listed."""

_HOST = re.compile(
    r"(localhost|[\w.-]+\.localhost|\d+(\.\d+){3}|\[[0-9a-f:]+\]|[\w.-]{2,}(?=:\d))(:\d+)?([/?#]|$)", re.IGNORECASE
)


class PageElement(Model):
    id: str
    role: str
    text: str
    box: Box
    states: list[str] = []
    style: dict[str, str] | None = None
    """Computed values in CSS pixels, for a demo or a selector."""


class Problem(Model):
    kind: str
    message: str


class Change(Model):
    since: str
    """The ID of the last preview of the same view."""
    share: float = 0
    boxes: list[Box] = []
    size_before: tuple[int, int] | None = None
    appeared: list[str] = []
    vanished: list[str] = []
    restyled: list[str] = []
    """Such as `e3 radius 4px -> 16px`."""


class Shot(Model):
    width: int = 0
    """The viewport's."""
    scale: float = 1
    image: Picture | None = None
    url: str = ""
    title: str = ""
    elements: list[PageElement] = []
    problems: list[Problem] = []
    http_status: int | None = None
    change: Change | None = None


class PreviewResult(Sequence, ReviewResult, Shot):
    other_widths: list[Shot] = []
    latest: Path | None = None
    """The copy in `.preview/shots`, which the next preview of this target replaces."""

    def pictures(self) -> list[Picture]:
        return super().pictures() or [shot.image for shot in (self, *self.other_widths) if shot.image]


class _Elements(Model):
    elements: list[PageElement]


def remember_elements(store: Store, image: Picture, elements: list[PageElement]) -> None:
    """Beside the picture, so that they are found however it is later named: by ID, by path or as a copy."""
    write_privately(store.folder / f"{image.path.stem}.dom", _Elements(elements=elements).model_dump_json().encode())


def elements_of(image: Path) -> list[PageElement] | None:
    try:
        return _Elements.model_validate_json(image.with_suffix(".dom").read_bytes()).elements
    except (FileNotFoundError, ValueError):
        return None


class Step(Form):
    action: Literal["hover", "focus", "click", "type", "press", "scroll"]
    selector: str = ""
    text: str = Field("", description="Text to type, key to press, or pixels to scroll.", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        """`click .save`, `type #name 'Ada L'`, `press Enter`, `scroll 400`."""
        if not isinstance(value, str):
            return value
        action, _, rest = value.strip().partition(" ")
        if action == "type":
            selector, *words = shlex.split(rest) or [""]
            return {"action": action, "selector": selector, "text": " ".join(words)}
        is_text = action == "press" or (action == "scroll" and re.fullmatch(r"-?\d+", rest.strip()))
        return {"action": action, "text" if is_text else "selector": rest.strip()}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action == "scroll" and not re.fullmatch(r"-?\d+", self.text or ("0" if self.selector else "")):
            raise ValueError("scroll needs a selector, or a whole number of pixels as text")
        if self.action != "scroll" and not (self.text if self.action == "press" else self.selector):
            raise ValueError(f"{self.action} needs {'a key as text' if self.action == 'press' else 'a selector'}")
        return self


def _flatten(value: Any) -> Any:
    return (
        [each for part in value for each in split_list(str(part))]
        if isinstance(value, list | tuple)
        else split_list(value)
    )


class Preview(Spec[PreviewResult]):
    """Screenshot a page or component once it settles. Also gives its elements with exact boxes, its errors, and
    what changed since the last preview."""

    target: str = Field(min_length=1, description="demos/NAME, a URL or an HTML file.")
    source: str | None = Field(None, description="Vue SFC or React code to save as the demo first.")
    width: int = Field(1000, ge=1)
    height: int = Field(800, ge=1)
    widths: Annotated[list[Annotated[int, Field(ge=1)]], BeforeValidator(_flatten)] = Field(
        [], max_length=8, description="A shot at each."
    )
    scale: float = Field(1, ge=0.25, le=4)
    selector: str | None = Field(None, description="Crop to this CSS selector, and give styles.")
    full_page: bool = False
    dark: bool = False
    steps: list[Step] = Field([], max_length=20, description="Done before the shot.")
    wait_for: str | None = Field(None, description="A selector.")
    wait_for_text: str | None = None
    wait_ms: int = Field(0, ge=0, le=60_000)
    storage_state: str | None = Field(None, description="A login file saved by Playwright.")
    frames: int = Field(1, ge=1, le=300, description="Several, to film an animation.")
    interval_ms: float = Field(100, ge=0, le=10_000)
    question: str = Field("", description="Ask a vision model about it.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.frames > 1 and len(self.widths) > 1:
            raise ValueError("frames cannot be combined with several widths")
        if self.selector and self.full_page:
            raise ValueError("give selector or full_page, not both")
        return self

    @property
    def is_demo(self) -> bool:
        return self.target.startswith("demos/")

    @property
    def waits(self) -> bool:
        return bool(self.wait_for or self.wait_for_text or self.wait_ms)

    def stage(self, staging: "Staging") -> Self:
        caller, settings = staging.caller, staging.settings
        if max(self.width, self.height, *self.widths) > settings.max_viewport_px:
            raise OverLimit(f"A viewport side may be at most {settings.max_viewport_px} px (setting max_viewport_px).")
        if max(self.widths or [self.width]) * self.height * self.scale**2 > settings.max_image_megapixels * 1e6:
            raise OverLimit(
                f"The shot would be over {settings.max_image_megapixels:g} megapixels. Use a smaller scale."
            )
        changes: dict[str, Any] = {"source": None}
        if self.storage_state:
            changes["storage_state"] = str(_existing(self.storage_state, staging))
        target = unwrap(self.target)
        if demo := re.fullmatch(
            r"(?:\.?/)?(?:\.preview/src/)?(demos/(?!.*\.html?([?#].*)?$).+)", target.replace("\\", "/")
        ):
            changes["target"] = self._stage_demo(demo[1], Project.of(caller, settings), caller.read_only)
        elif self.source is not None:
            raise BadInput("source is a demo's code, so target must be demos/NAME.")
        else:
            changes["target"] = _url_of(target, staging)
        return self.model_copy(update=changes)

    def _stage_demo(self, target: str, project: Project, read_only: bool) -> str:
        if read_only:
            raise NotAllowed(
                "Demos need a dev server, which read-only mode does not start. Preview a URL or an HTML file."
            )
        try:
            path = project.find_demo(target) if self.source is None else project.write_demo(target, self.source)
        except OSError as error:
            raise BadInput(f"Cannot use the demo in {project.demos}: {error.strerror}.") from None
        return f"demos/{path.relative_to(project.demos).as_posix()}"

    def deadline_s(self, settings: Settings) -> float:
        return (settings.preview_timeout_s + (self.wait_ms + self.frames * self.interval_ms) / 1000) * max(
            1, len(self.widths)
        )

    def repeatable(self) -> bool:
        return not self.steps

    def needs_this_machine(self, settings: Settings) -> bool:
        url = urlsplit(self.target)
        return url.scheme not in ("http", "https") or is_loopback(url.hostname or "") or bool(self.storage_state)

    def follow_up(self, staging: "Staging") -> Review | None:
        return Review(question=self.question) if self.question else None


def _url_of(target: str, staging: "Staging") -> str:
    scheme = re.match(r"([a-z][a-z0-9+.-]+):(?!\d)", target, re.IGNORECASE)
    name = scheme[1].lower() if scheme else ""
    if name not in ("", "http", "https", "file"):
        raise NotAllowed(f"{name}: URLs are not opened. Give demos/NAME, an http(s) URL or an HTML file.")
    if name.startswith("http") or (not name and _HOST.match(target)):
        url = f"{name}{target[len(name) :]}" if name else f"http://{target}"
        try:
            if urlsplit(url).hostname and urlsplit(url).port != 0:
                return url
        except ValueError:
            pass
        raise BadInput(f"{target[:200]} is not a valid URL. Check its host and port.")
    path = locate(target, staging.caller)
    suffix = re.search(r"[?#].*", target)
    if suffix and not path.exists():
        path = locate(target[: suffix.start()], staging.caller)
    tail = suffix[0] if suffix and not path.name.endswith(Path(suffix[0]).name) else ""
    return _existing(str(path / "index.html" if path.is_dir() else path), staging).as_uri() + tail


def _existing(name: str, staging: "Staging") -> Path:
    path = locate(name, staging.caller)
    staging.caller.check_readable(path, staging.settings)
    if not path.is_file():
        raise BadInput(f"There is no file {path}. A web address needs http:// or https:// before it.")
    if path.suffix in (".vue", ".jsx", ".tsx"):
        raise BadInput(
            f"{path.name} is a component. Import it in a demo, and pass that as source with target demos/NAME."
        )
    return path
