"""Finding and calling handlers. An async one runs on the worker's single long-lived event loop."""

import asyncio
import inspect
import pkgutil
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from visionq_core.jobs.base import Result, Spec
from visionq_core.jobs.kinds import KINDS
from visionq_workers.runtime.context import Context


class Handlers:
    def __init__(self, worker: str) -> None:
        self._by_kind: dict[str, Callable[..., Any]] = {
            kind.name: pkgutil.resolve_name(kind.handler) for kind in KINDS.values() if kind.worker == worker
        }
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="loop", daemon=True).start()

    def __contains__(self, kind: str) -> bool:
        return kind in self._by_kind

    def call(self, kind: str, spec: Spec[Any], context: Context) -> Result:
        handler = self._by_kind[kind]
        if inspect.iscoroutinefunction(handler):
            return asyncio.run_coroutine_threadsafe(_cancellable(handler, spec, context), self._loop).result()
        result: Result = handler(spec, context)
        return result

    def close(self) -> None:
        """A handler's module may define `async def close()`, to let go of what it keeps warm."""
        for module in {sys.modules[handler.__module__] for handler in self._by_kind.values()}:
            if close := getattr(module, "close", None):
                asyncio.run_coroutine_threadsafe(close(), self._loop).result(10)


async def _cancellable(handler: Callable[..., Awaitable[Result]], spec: Spec[Any], context: Context) -> Result:
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task
    context.on_interrupt = lambda: loop.call_soon_threadsafe(task.cancel)
    context.check()
    try:
        return await handler(spec, context)
    except asyncio.CancelledError:
        context.check()
        raise
