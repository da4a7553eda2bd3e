"""Spans and counters, read back through the OpenTelemetry SDK's own in-memory exporters."""

import asyncio

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from support.tool_results import service_log
from tuckaway import Compressor
from tuckaway._text.tokens import count_tokens

LOG = service_log()


@pytest.fixture
def spans(monkeypatch):
    """A process can set its global provider only once, so these fixtures stand in for that setting."""
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    return exporter.get_finished_spans


@pytest.fixture
def reader(monkeypatch):
    reader = InMemoryMetricReader()
    monkeypatch.setattr(metrics, "get_meter", MeterProvider([reader]).get_meter)
    return reader


def test_a_compress_and_a_retrieve_each_have_a_span(compressor, spans):
    view = compressor.compress(LOG, "tail app.log")
    reply = compressor.retrieve(view.ref, grep="FATAL")
    compress, retrieve = spans()
    assert (compress.name, retrieve.name) == ("tuckaway.compress", "tuckaway.retrieve")
    assert compress.end_time > compress.start_time
    assert dict(compress.attributes) == {
        "tuckaway.tool": "tail",
        "tuckaway.kind": "log",
        "tuckaway.fidelity": "summary",
        "tuckaway.fault": False,
        "tuckaway.tokens_before": view.tokens_before,
        "tuckaway.tokens_after": view.tokens_after,
    }
    assert dict(retrieve.attributes) == {
        "tuckaway.tool": "tail",
        "tuckaway.fault": False,
        "tuckaway.tokens": count_tokens(reply),
    }


def test_the_counters_add_up(compressor, reader):
    view = [compressor.compress(LOG, "tail app.log") for _ in range(3)][-1]
    [scope] = reader.get_metrics_data().resource_metrics[0].scope_metrics
    points = {metric.name: metric.data.data_points[0] for metric in scope.metrics}
    assert points["tuckaway.compress.calls"].value == 3
    assert points["tuckaway.compress.tokens_before"].value == 3 * view.tokens_before
    assert points["tuckaway.compress.duration"].count == 3


def test_a_fault_marks_its_span(private_store, spans):
    private_store.write_text("not a folder")
    Compressor().compress(LOG)
    [span] = spans()
    assert span.attributes["tuckaway.fault"]
    assert not span.status.is_ok


def test_no_content_is_reported(compressor, spans, reader):
    view = compressor.compress(LOG + "hunter2\n", "curl -u me:hunter2 localhost", query="hunter2")
    compressor.retrieve(view.ref, sql="select hunter2")
    compressor.retrieve("hunter2")
    assert len(spans()) == 3
    assert "hunter2" not in "".join(span.to_json() for span in spans()) + reader.get_metrics_data().to_json()


def test_an_async_calls_span_is_a_child_of_the_hosts(compressor, spans):
    with trace.get_tracer("host").start_as_current_span("turn"):
        asyncio.run(compressor.acompress(LOG))
    compress, turn = spans()
    assert compress.parent.span_id == turn.context.span_id
