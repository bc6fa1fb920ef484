"""What the DSH plugin says of each call, and the rules that follow from it."""

from pathlib import Path

from visionq.client import Client
from visionq.show import look
from visionq.text.reply import Reply, lines
from visionq_core.errors import NeedsApproval
from visionq_core.jobs.capture import Capture
from visionq_core.jobs.describe import Describe
from visionq_core.jobs.order import Caller
from visionq_core.model import Form, Model
from visionq_core.providers.tasks import pick_task
from visionq_core.settings import ProviderSettings

FULL_ACCESS = "danger-full-access"
"""In this mode DSH never asks, and answers a request for approval with a refusal."""
SCREEN = "screen"


class Relay(Model):
    url: str = ""
    token: str = ""
    models: list[str] = []


class DshCaller(Caller):
    mode: str | None = None
    granted: list[str] = []
    """What the user has approved for this call: `screen`, or a file."""
    relay: Relay | None = None

    def client(self, base: Client) -> Client:
        files = tuple(Path(each) for each in self.granted if each != SCREEN)
        own = {name: getattr(self, name) for name in Caller.model_fields}
        rights = {
            "workspace": self.workspace.resolve(),
            "trusted": False,
            "folders": files,
            "reads_anywhere": self.mode == FULL_ACCESS,
        }
        caller = Caller.model_validate(own | rights | {"host_models": self.relay.models if self.relay else ()})
        if not self.relay:
            return base.acting_for(caller)
        chosen = base.settings().providers.get("dsh", ProviderSettings()).model or next(iter(self.relay.models), "")
        relay = {"base_url": self.relay.url, "api_key": self.relay.token, "model": chosen} if self.relay.models else {}
        return base.acting_for(caller, providers={"dsh": relay})

    def check(self, client: Client, form: Form) -> Reply | None:
        """Raises if the user must be asked first. Gives a reply if there is a better way than running the tool."""
        if isinstance(form, Capture) and form.mode != "displays":
            if not (SCREEN in self.granted or self.mode == FULL_ACCESS or client.settings().unattended_capture):
                frames = form.schedule()[0]
                what = f"{form.title or form.region or form.mode}{f', {frames} frames' * (frames > 1)}"
                raise NeedsApproval(
                    "The user did not approve a screen capture. To allow it without asking, they can run: "
                    "visionq config unattended_capture true",
                    reason=f"Capture the screen / 截取屏幕 ({what})",
                    grant=SCREEN,
                )
        elif isinstance(form, Describe) and self.sees and pick_task(form.task, form.prompt) != "ocr":
            pictures = [look(client, each, form.region) for each in (form.image, *form.images)]
            advice = "You can see images, so here it is. Next time use read_image, or task_type ocr for exact text."
            return Reply(lines(advice, *(str(each.path) for each in pictures)), pictures)
        return None
