"""Log lines as JSON, each with the check that was being worked on."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

STAGES = "claimstream.stages"
"""The logger with a line for each batch, which would drown a terminal."""

_NOTHING: dict[str, str] = {}
subject: ContextVar[dict[str, str]] = ContextVar("subject", default=_NOTHING)


@contextmanager
def about(**fields: str | None) -> Iterator[None]:
    token = subject.set({name: value for name, value in fields.items() if value})
    try:
        yield
    finally:
        subject.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line | subject.get())
