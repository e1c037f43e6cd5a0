"""Fails a call within a span, with `orders_errors` on the path, and prints what was recorded."""

import json
from contextlib import suppress

import orders_errors as errors
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from orders_errors.adapters.otel import install


@errors.recover
def search_orders():
    raise errors.RateLimited(service="bank")


reader = InMemoryMetricReader()
install(meter_provider=MeterProvider(metric_readers=[reader]))
tracer = TracerProvider().get_tracer("test")
with (
    errors.no_waiting(),
    tracer.start_as_current_span("call") as span,
    suppress(errors.ToolFailure),
):
    search_orders()
(counter,) = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
counted = [each.value for each in counter.data.data_points]
print(json.dumps([span.attributes["errcontract.code"], len(span.events), counted]))
