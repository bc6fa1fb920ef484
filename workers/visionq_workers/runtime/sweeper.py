"""Chores that any worker may do, at any time, and may die in the middle of."""

import time
from contextlib import suppress

import rq

from visionq_core.jobs.record import Archive
from visionq_core.queue import keys
from visionq_core.queue.engine import open_queue
from visionq_core.settings import Settings
from visionq_core.stack.link import Link
from visionq_core.stack.processes import MAX_LOG_BYTES
from visionq_core.store import SAFE_S, Store

UNCLAIMED_S = 3
"""A popped job is claimed within milliseconds, unless its worker died in between."""
EXPIRE_EVERY_S = 300

_PUT_BACK = "if redis.call('LREM', KEYS[1], 1, ARGV[1]) > 0 then redis.call('LPUSH', KEYS[2], ARGV[1]) end"


class Sweeper:
    def __init__(self, link: Link, queue: rq.Queue, store: Store) -> None:
        self._link = link
        self._queue = queue
        self._store = store
        self._first_seen: dict[str, float] = {}
        self._expire_at = time.monotonic() + 5  # not while the first job runs

    def sweep(self) -> None:
        now = time.monotonic()
        self._first_seen = {
            each: self._first_seen.get(each, now) for each in self._queue.intermediate_queue.get_job_ids()
        }
        for job_id, seen in list(self._first_seen.items()):
            if now - seen >= UNCLAIMED_S:
                self.put_back(self._queue, job_id)
                del self._first_seen[job_id]
        if now >= self._expire_at:
            self._expire_at = now + EXPIRE_EVERY_S
            if self._link.redis.set(keys.expiring(self._link.home.host), 1, nx=True, ex=EXPIRE_EVERY_S - 10):
                expire(self._link, self._store)

    @staticmethod
    def put_back(queue: rq.Queue, job_id: str) -> None:
        """Harmless if the worker that popped it is alive after all: only one of the two can claim it."""
        queue.connection.eval(_PUT_BACK, 2, queue.intermediate_queue_key, queue.key, job_id)


def expire(link: Link, store: Store) -> None:
    """Drop the oldest jobs, then the files that only they can have listed."""
    now = time.time()
    limits = link.redis.hgetall(keys.retention(link.home.host))  # a worker's own settings are not its callers'
    settings = Settings.model_validate({name.decode(): float(value) for name, value in limits.items()})
    full_at = _when_full(store, settings)
    cutoff = min(max(now - settings.keep_hours * 3600, full_at), now - SAFE_S)
    index = keys.submitted(link.home.host)
    for raw_id, submitted in link.redis.zrangebyscore(index, "-inf", cutoff, withscores=True):
        record = link.ledger.read(job_id := raw_id.decode())
        if record and (not record.ended or submitted > max(full_at, now - record.keep_s)):
            link.roster.is_served(record.queue)  # fails it if it is stranded, so that it cannot hold up the next round
            cutoff = submitted
            break
        Archive(store).drop(job_id)
        if record:
            link.ledger.forget(record)
        link.redis.zrem(index, job_id)
    store.drop_before(cutoff - 120)  # a job's inputs are stored just before it is submitted

    for name in link.roster.queues():
        queue = open_queue(name, link.redis)
        for registry in (queue.finished_job_registry, queue.failed_job_registry, queue.canceled_job_registry):
            link.redis.zremrangebyscore(registry.key, 0, now)
    _drop_stray_private_files(link, now)
    _trim_logs(link)


def _when_full(store: Store, settings: Settings) -> float:
    """The moment before which files no longer fit under the cap."""
    room = settings.max_store_gib * 2**30
    for used, size in store.ages():
        room -= size
        if room < 0:
            return used + 121
    return 0


def _drop_stray_private_files(link: Link, now: float) -> None:
    """Left by a process that died between writing one and submitting, or between ending a job and deleting it."""
    for file in link.ledger.private_folder.iterdir():
        with suppress(FileNotFoundError):
            record = link.ledger.read(file.name)
            if record.ended if record else file.stat().st_mtime < now - SAFE_S:
                file.unlink()


def _trim_logs(link: Link) -> None:
    for log in link.home.folder("logs").glob("*.log"):
        if log.stat().st_size > MAX_LOG_BYTES:
            log.with_suffix(".old").write_bytes(log.read_bytes())
            log.write_bytes(b"")  # its writers append, so they carry on from the new end
