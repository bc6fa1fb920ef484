"""What the pages read and act through."""

from dataclasses import dataclass
from typing import Protocol, cast

from flask import current_app

from visionq_core.jobs.state import JobState
from visionq_core.stack.link import Link


class Jobs(Protocol):
    """The producer's client, which the workers' package may not import."""

    def state(self, job_id: str) -> JobState: ...

    def cancel(self, job_id: str) -> JobState: ...

    def resubmit(self, job_id: str) -> str:
        """Gives the new job's ID."""


@dataclass(frozen=True)
class Backend:
    link: Link
    jobs: Jobs


def backend() -> Backend:
    return cast(Backend, current_app.extensions["visionq"])
