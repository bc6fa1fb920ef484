"""One run of one job, from its claim to its outcome."""

import json
import threading
import time
from typing import Any

import structlog
from pydantic import ValidationError
from rq.exceptions import DeserializationError
from rq.executions import Execution

from visionq_core import __version__
from visionq_core.errors import ExpiredJob, Interrupted, TimedOut, UnreadableJob, VisionqError
from visionq_core.jobs.base import Result, Spec
from visionq_core.jobs.kinds import KINDS
from visionq_core.jobs.order import FORMAT, Order, Private
from visionq_core.jobs.record import Archive
from visionq_core.jobs.state import Progress
from visionq_core.queue.connection import FOREVER, patiently
from visionq_core.queue.engine import Job
from visionq_core.queue.ledger import RETRIES, Ledger
from visionq_core.queue.transaction import owner_of
from visionq_core.settings import Settings
from visionq_core.store import Store
from visionq_workers.runtime.context import Context
from visionq_workers.runtime.handlers import Handlers
from visionq_workers.runtime.limits import Limits

GRACE_S = 3
"""How long an interrupted handler gets to save its work and return."""

log = structlog.get_logger()


class Run:
    def __init__(self, job: Job, execution: Execution, ledger: Ledger, store: Store, limits: Limits) -> None:
        self.job = job
        self.execution = execution
        self.owner = owner_of(execution)
        self.context = Context(ledger.home, store, job.id, submitted=job.created_at.timestamp(), limits=limits)
        self._ledger = ledger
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
            except VisionqError as error:
                outcome = error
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
            private = Private.model_validate_json(self._ledger.private_file(self.job.id).read_bytes())
            self.context.settings = Settings.model_validate(order.settings | private.settings)
        except (DeserializationError, ValidationError, LookupError):
            raise UnreadableJob(f"The worker does not understand this job. {advice}") from None
        except FileNotFoundError:
            raise UnreadableJob("The file with this job's keys and environment is gone. Submit it again.") from None
        self.context.caller = order.caller
        self.context.environ = private.environ
        self.context.parent = self._result_of(order.parent) if order.parent else None
        self._deadline_s = order.deadline_s
        self.context.deadline = time.monotonic() + order.deadline_s
        return order.kind, spec

    def _result_of(self, job_id: str) -> Result:
        record = patiently(lambda: self._ledger.read(job_id), FOREVER)
        if record is None:
            raise ExpiredJob(f"Job {job_id} expired before it could be followed up.")
        return KINDS[record.kind].result.model_validate(record.result)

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
        if record and isinstance(outcome, str):
            done = {"status": "done", "owner": "", "progress": progress, "result": json.loads(outcome)}
            Archive(self.context.store).put(record.model_copy(update=done))
        return record is not None
