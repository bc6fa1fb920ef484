"""A look at the server, the workers and the queues."""

from typing import Any

from visionq_core.guard import without_secrets
from visionq_core.home import Home
from visionq_core.queue.engine import open_queue
from visionq_core.settings import Settings
from visionq_core.stack import embedded
from visionq_core.stack.link import Link


def status(home: Home, settings: Settings) -> dict[str, Any]:
    link = Link(home, settings, starts_stack=False)
    server = embedded.find(home) if link.is_embedded else None
    redis = {"url": without_secrets(link.url), "embedded": link.is_embedded, "pid": server.pid if server else None}
    if link.is_embedded and not server:
        return {"redis": redis | {"running": False}, "workers": [], "queues": []}
    return link.call(
        lambda: {
            "redis": redis | {"running": True},
            "workers": [worker._asdict() for worker in link.roster.workers()],
            "queues": [_counts(link, name) for name in link.roster.queues()],
        }
    )


def _counts(link: Link, name: str) -> dict[str, Any]:
    queue = open_queue(name, link.redis)
    pipe = link.redis.pipeline(False).llen(queue.key).zcard(queue.started_job_registry.key)
    waiting, running, failed = pipe.zcard(queue.failed_job_registry.key).execute()
    return {"name": name, "waiting": waiting, "running": running, "failed": failed}
