"""The hub's log: JSON lines, rotated, with the libraries' warnings in the same form."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import Processor

from herdsman.model.fixed_limits import MIB


def configure_logging(path: Path) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # as text, so with no local variables, which may be tokens
    ]
    formatter = structlog.stdlib.ProcessorFormatter
    structlog.configure(
        processors=[*shared, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = RotatingFileHandler(path, maxBytes=10 * MIB, backupCount=3, encoding="utf-8")
    rendering: list[Processor] = [formatter.remove_processors_meta, structlog.processors.JSONRenderer()]
    handler.setFormatter(formatter(foreign_pre_chain=shared, processors=rendering))
    logging.raiseExceptions = False  # or each line that a full disk refuses becomes a traceback on standard error
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("herdsman").setLevel(logging.INFO)
