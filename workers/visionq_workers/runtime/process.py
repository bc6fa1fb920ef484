"""A worker as a process: signals, its supervisor, and starting afresh."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from visionq_core.bucket import Bucket
from visionq_core.errors import BadSetting
from visionq_core.home import Home
from visionq_core.logs import configure_logging
from visionq_core.queue.engine import queue_name
from visionq_core.settings import load_settings
from visionq_core.stack import processes
from visionq_core.stack.link import Link
from visionq_core.store import Store
from visionq_workers.runtime.handlers import Handlers
from visionq_workers.runtime.worker import Worker

SUPERVISOR = "VISIONQ_SUPERVISOR"
"""Names the supervisor's process file. A worker drains once its supervisor has gone."""
DRAINING = b"visionq: draining"
"""On standard output, asks the supervisor for a replacement now, not once the drain is over."""
SLOTS = {"browser": 8, "capture": 64, "model": 64}
"""Jobs at once. Pages compete for the processor; captures and provider calls mostly wait."""


def on_stop_signal(stop: Callable[[], object]) -> None:
    for name in ("SIGTERM", "SIGINT", "SIGBREAK", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # under nohup
            signal.signal(number, lambda *_: stop())


def run_worker(kind: str, slots: int | None = None, shared: bool = False) -> NoReturn:
    configure_logging(worker=f"{kind}.{os.getpid()}")
    home = Home()
    supervised = SUPERVISOR in os.environ
    supervisor = processes.Registered.read(Path(os.environ[SUPERVISOR])) if supervised else None
    if supervised and not supervisor:
        sys.exit(0)
    me = processes.register(home, "worker")

    def dismissed() -> bool:
        return me.asked_to_stop() or bool(supervisor and (supervisor.asked_to_stop() or not supervisor.process()))

    link = Link(home, load_settings(home), starts_stack=not supervised)
    if shared:
        if not (link.settings.redis_url and link.settings.store):
            raise BadSetting("A shared worker needs VISIONQ_REDIS_URL, and a bucket in VISIONQ_STORE.")
        Bucket(link.settings, Store(home)).check()
    handlers = Handlers(kind)
    worker = link.call(
        lambda: Worker(
            link, queue_name(kind, None if shared else home.host), handlers, slots or SLOTS.get(kind, 8), dismissed
        )
    )
    on_stop_signal(worker.draining.set)
    worker.serve()
    if supervised:
        with suppress(OSError):  # the supervisor may be gone
            os.write(1, DRAINING + b"\n")
    worker.drain()
    try:
        handlers.close()
    finally:
        restart = worker.has_stuck_handler and not supervised and not dismissed()
        me.unregister()
        sys.stderr.flush()
        if restart:
            os.execv(sys.executable, sys.orig_argv)
        os._exit(0)  # a stuck thread would hold up a normal exit
