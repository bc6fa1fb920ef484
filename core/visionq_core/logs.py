"""Logging for long-lived processes: one line an event, on standard error."""

import logging
import sys

import structlog


def configure_logging(**fixed: str) -> None:
    """Send structlog's and the libraries' records through one format, with `fixed` and any bound job ID on each."""

    def add_fixed(_logger: object, _method: str, event: structlog.typing.EventDict) -> structlog.typing.EventDict:
        return {**fixed, **event}

    processors: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        add_fixed,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,
    ]
    # repr() keeps a traceback on its job's line, and page text from steering a terminal.
    render = structlog.processors.KeyValueRenderer(key_order=["timestamp", "level", "job", "event"], drop_missing=True)
    structlog.configure(
        [*processors, render], logger_factory=structlog.WriteLoggerFactory(sys.stderr), cache_logger_on_first_use=True
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setLevel(logging.WARNING)  # below this, libraries log URLs, which can hold keys
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=processors))
    logging.basicConfig(handlers=[handler], force=True)
