"""One run of one job, from its claim to its outcome."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import structlog
from pydantic import ValidationError
from rq.exceptions import DeserializationError
from rq.executions import Execution

from visionq_core import __version__, environment
from visionq_core.bucket import Bucket
from visionq_core.errors import ExpiredJob, Interrupted, StoreFull, TimedOut, UnreadableJob, VisionqError
from visionq_core.jobs.base import Result, Spec
from visionq_core.jobs.kinds import KINDS
from visionq_core.jobs.order import FORMAT, Caller, Order, Private
from visionq_core.jobs.record import Archive
from visionq_core.jobs.state import Progress
from visionq_core.providers.choice import LOCAL
from visionq_core.queue.connection import FOREVER, patiently
from visionq_core.queue.engine import Job
from visionq_core.queue.ledger import RETRIES, Ledger
from visionq_core.queue.transaction import owner_of
from visionq_core.settings import Settings
from visionq_core.store import Store
from visionq_workers.runtime.context import Context
from visionq_workers.runtime.handlers import Handlers
from visionq_workers.runtime.limits import Limits

CALLERS_SAY = {
    "max_tokens",
    "temperature",
    "thinking",
    "timeout_s",
    "multi_crop",
    "max_tiles",
    "primitives",
    "annotate",
    "language",
}
"""The settings of a caller that a shared worker follows."""
GRACE_S = 3
"""How long an interrupted handler gets to save its work and return."""

log = structlog.get_logger()


class Run:
    def __init__(
        self,
        job: Job,
        execution: Execution,
        ledger: Ledger,
        store: Store,
        limits: Limits,
        own: Callable[[], Settings] | None,
    ) -> None:
        """`own` gives a shared worker's settings."""
        self.job = job
        self.execution = execution
        self.owner = owner_of(execution)
        self.context = Context(ledger.home, store, job.id, submitted=job.created_at.timestamp(), limits=limits)
        self._ledger = ledger
        self._own = own
        self._bucket: Bucket | None = None
        self._give_up_at = FOREVER
        self._settled = False
        self._deadline_s = FOREVER
        self._reported: tuple[Progress | None, int] = (None, 0)
        self._reporting = threading.Lock()

    def may_run_beside(self, other: "Run") -> bool:
        """A job that has seen a worker die may be the cause, so it is kept from jobs that cannot survive another."""
        return not (self._suspect and other._last_try) and not (other._suspect and self._last_try)

    @property
    def _suspect(self) -> bool:
        return self.job.retries_left is not None and self.job.retries_left < RETRIES

    @property
    def _last_try(self) -> bool:
        return not self.job.retries_left

    def perform(self, handlers: Handlers) -> None:
        started = time.perf_counter()
        outcome: str | VisionqError
        with structlog.contextvars.bound_contextvars(job=self.job.id):
            try:
                kind, spec = self._unpack(handlers)
                outcome = handlers.call(kind, spec, self.context).model_dump_json()
                if self._bucket:
                    self._bucket.send(json.loads(outcome))
            except VisionqError as error:
                outcome = error
                if self._bucket:
                    with suppress(VisionqError):
                        self._bucket.send([json.loads(part) for part in self.context.news(0)[1]])
            except BaseException as error:  # whatever a handler does, the job ends
                log.exception("handler crashed")
                outcome = VisionqError(f"visionq hit a bug: {type(error).__name__}. The worker's log has the details.")
            self._settled = True
            accepted = self.end(outcome)
            log.info(
                "ended" if accepted else "late outcome discarded",
                outcome="done" if isinstance(outcome, str) else outcome.code,
                ms=round((time.perf_counter() - started) * 1000, 1),
            )

    def _unpack(self, handlers: Handlers) -> tuple[str, Spec[Any]]:
        advice = f"This worker is visionq {__version__}. Upgrade it, or restart it with `visionq down`."
        try:
            order = Order.model_validate(self.job.args[0])
            if order.format > FORMAT or order.kind not in handlers:
                raise UnreadableJob(f"The worker cannot run {order.kind} jobs of format {order.format}. {advice}")
            spec = KINDS[order.kind].spec.model_validate(order.spec)
            if self._own is None:
                private = Private.model_validate_json(self._ledger.private_file(self.job.id).read_bytes())
                self.context.settings = Settings.model_validate(order.settings | private.settings)
                self.context.caller, self.context.environ = order.caller, private.environ
            else:
                spec = self._adopt(order, spec, self._own())
        except (DeserializationError, ValidationError, LookupError):
            raise UnreadableJob(f"The worker does not understand this job. {advice}") from None
        except FileNotFoundError:
            raise UnreadableJob("The file with this job's keys and environment is gone. Submit it again.") from None
        self.context.parent = self._result_of(order.parent) if order.parent else None
        self._deadline_s = order.deadline_s
        self.context.deadline = time.monotonic() + order.deadline_s
        return order.kind, spec

    def _adopt(self, order: Order, spec: Spec[Any], own: Settings) -> Spec[Any]:
        """A shared job runs on this worker's settings and keys, and may touch nothing of this machine."""
        if spec.needs_this_machine(Settings()):
            raise UnreadableJob("This job needs its caller's machine, so a shared worker does not run it.")
        asked = Settings.model_validate(order.settings)
        wishes = asked.model_dump(include=CALLERS_SAY, exclude_unset=True)
        if asked.provider in LOCAL:  # whoever chose local OCR wants no vendor to see their pixels
            wishes |= {"provider": LOCAL[0], "annotate_provider": LOCAL[0]}
        if asked.annotate_provider in LOCAL:
            wishes["annotate_provider"] = LOCAL[0]
        self.context.settings = own.model_copy(update=wishes)
        self.context.caller = Caller(
            workspace=order.caller.workspace, sees=order.caller.sees, trusted=False, read_only=True
        )
        self.context.environ = environment.pick(("PATH", *environment.PROXY))
        self._bucket = Bucket(own, self.context.store, patience_s=60)
        return type(spec).model_validate(self._bucket.fetch(order.spec))

    def _result_of(self, job_id: str) -> Result:
        record = patiently(lambda: self._ledger.read(job_id), FOREVER)
        if record is None:
            raise ExpiredJob(f"Job {job_id} expired before it could be followed up.")
        result = (
            Bucket(self.context.settings, self.context.store).fetch(record.result) if record.shared else record.result
        )
        return KINDS[record.kind].result.model_validate(result)

    def interrupt(self, why: Interrupted) -> None:
        self._give_up_at = min(self._give_up_at, time.monotonic() + GRACE_S)
        self.context.interrupt(why)

    def is_stuck(self, slept_s: float) -> bool:
        """Keep the deadline, not counting `slept_s` during which the whole process stood still."""
        self.context.deadline += slept_s
        self._give_up_at += slept_s
        if self.context.remaining_s() <= 0:
            self.interrupt(TimedOut(f"The job passed its deadline of {self._deadline_s:g} s and was stopped."))
        stuck = time.monotonic() > self._give_up_at and not self._settled
        self._settled |= stuck
        return stuck

    def report(self) -> None:
        """Pass on the progress and saved parts that are new."""
        with self._reporting:
            last_progress, count = self._reported
            progress, parts = self.context.news(count)
            if parts or progress != last_progress:
                numbered = {str(count + offset): part for offset, part in enumerate(parts)}
                self._ledger.report(self.job.id, self.owner, progress, numbered)
                self._reported = (progress, count + len(parts))

    def end(self, outcome: str | VisionqError) -> bool:
        """False if the job is no longer this run's to end."""
        if not isinstance(outcome, str):
            patiently(self.report, FOREVER)
        progress = self.context.news(0)[0]
        record = patiently(lambda: self._ledger.end(self.job.id, self.owner, outcome, progress), FOREVER)
        if record and isinstance(outcome, str) and not record.shared:
            done = {"status": "done", "owner": "", "progress": progress, "result": json.loads(outcome)}
            with suppress(StoreFull):  # it is only a copy
                Archive(self.context.store).put(record.model_copy(update=done))
        return record is not None
