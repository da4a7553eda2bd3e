"""OpenTelemetry spans and counters, for a host that has set its SDK up. They carry no content."""

import sys
import time

from ._result.view import Event
from ._text.tokens import Encoding, count_tokens

_NANOSECONDS = 10**9


def record(event: Event, program: str, encoding: Encoding) -> None:
    """`program` stands for the call, whose arguments are content. So may a fault's message be."""
    if "opentelemetry.sdk" not in sys.modules:
        return
    from opentelemetry import metrics, trace

    end, view = time.time_ns(), event.view
    labels: dict[str, str | bool] = {"tuckaway.tool": program, "tuckaway.fault": event.error is not None}
    if view:
        labels |= {"tuckaway.kind": view.kind, "tuckaway.fidelity": view.fidelity}
        tokens = {"tokens_before": view.tokens_before, "tokens_after": view.tokens_after}
    else:
        tokens = {"tokens": count_tokens(event.text, encoding)}
    name = f"tuckaway.{event.action}"
    span = trace.get_tracer("tuckaway").start_span(
        name,
        attributes={**labels, **{f"tuckaway.{figure}": count for figure, count in tokens.items()}},
        start_time=end - int(event.seconds * _NANOSECONDS),
    )
    if event.error is not None:
        span.set_status(trace.StatusCode.ERROR)
    span.end(end)
    meter = metrics.get_meter("tuckaway")  # which hands back the instruments that it has already made
    meter.create_counter(f"{name}.calls", "{call}").add(1, labels)
    meter.create_histogram(f"{name}.duration", "s").record(event.seconds, labels)
    for figure, count in tokens.items():
        meter.create_counter(f"{name}.{figure}", "{token}").add(count, labels)
