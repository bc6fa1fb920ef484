"""Making a new job from one that has ended."""

from typing import Any

from rq.exceptions import NoSuchJobError

from visionq.client import Client
from visionq.job import Job
from visionq_core.bucket import ACCESS
from visionq_core.errors import BadInput, ExpiredJob, NotAllowed
from visionq_core.jobs.base import Result
from visionq_core.jobs.capture import Capture
from visionq_core.jobs.kinds import KINDS
from visionq_core.jobs.order import Order
from visionq_core.providers.choice import LOCAL
from visionq_core.queue import engine


def resubmit(client: Client, job_id: str) -> Job[Result]:
    """The same request, with its caller's rights and settings. Keys never outlive a job, so they are `client`'s."""
    state = client.job(job_id).state()
    kind, link = KINDS[state.kind], client.link()
    if kind.spec is Capture:
        raise NotAllowed("A capture is never run again: the screen is no longer the one that was asked for.")
    if not state.ended:
        raise BadInput(f"Job {state.id} is still {state.status}. Wait for it, or cancel it first.")
    try:
        old = link.call(lambda: engine.Job.fetch(state.id, link.redis))
    except NoSuchJobError:
        raise ExpiredJob(f"The request of job {state.id} has expired.") from None
    order = Order.model_validate(old.args[0])
    if order.parent:
        raise BadInput(f"This job is a part of {order.parent}. Requeue that one.")
    if not order.shared and old.origin != link.ledger.queue_for(order.kind).name:
        raise NotAllowed("This job needs the machine that submitted it. Submit it again there.")

    caller = order.caller
    if kind.worker == "model":  # its pictures were moved into the store, which a tool may not otherwise name
        caller = caller.model_copy(update={"folders": (*caller.folders, client.store.folder)})
    spec = client.bucket().fetch(order.spec) if order.shared else order.spec
    return client.acting_for(caller, **_settings_of(order)).submit(kind.spec.parse(spec))


def _settings_of(order: Order) -> dict[str, Any]:
    dropped = {"autostart", *ACCESS}  # this client's store key belongs to its own store
    if order.shared:  # its worker chooses the vendor and holds the key, unless local OCR was asked for
        dropped |= {name for name in ("provider", "annotate_provider") if order.settings.get(name) not in LOCAL}
        dropped.add("failover")
    return {name: value for name, value in order.settings.items() if name not in dropped}
