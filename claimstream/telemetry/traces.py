"""OpenTelemetry spans, if an endpoint is set. They hold ids, and never anyone's text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from claimstream.identity import digest
from claimstream.telemetry.logs import subject

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer


@contextmanager
def span(name: str) -> Iterator[None]:
    if (tracer := _tracer()) is None:
        yield
        return
    from opentelemetry.trace import StatusCode

    # Record only an error's type, since its message may quote a claim.
    with tracer.start_as_current_span(
        name, attributes=subject.get(), record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield
        except Exception as error:
            current.set_status(StatusCode.ERROR, type(error).__name__)
            raise


@cache
def _tracer() -> "Tracer | None":
    if not any(os.environ.get(f"OTEL_EXPORTER_OTLP_{infix}ENDPOINT") for infix in ("", "TRACES_")):
        return None
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

    class CheckTraceIds(RandomIdGenerator):
        """Derives the trace id from the check's id, so that no message has to carry it."""

        def generate_trace_id(self) -> int:
            key = subject.get().get("check_id") or subject.get().get("claim_id")
            return int(digest("trace", key), 16) if key else super().generate_trace_id()

    name = os.environ.get("OTEL_SERVICE_NAME", "claimstream")
    provider = TracerProvider(
        resource=Resource.create({"service.name": name}), id_generator=CheckTraceIds()
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider.get_tracer("claimstream")
