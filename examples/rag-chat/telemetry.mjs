/** The stock OpenTelemetry SDK. In a real service, its HTTP instrumentation makes the server and client spans. */
import { setTimeout } from 'node:timers/promises';
import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';

export const tracerProvider = (service, url) =>
  new NodeTracerProvider({
    resource: defaultResource().merge(resourceFromAttributes({ 'service.name': service, 'service.version': '1.0.0' })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }), { scheduledDelayMillis: 500 })],
  });

/** Runs a handler inside a server span, which continues the caller's trace and ends with the response. */
export function inServerSpan(tracer, request, response, handle) {
  const options = { kind: SpanKind.SERVER, attributes: { 'http.request.method': 'POST', 'http.route': request.url } };
  const caller = propagation.extract(context.active(), request.headers);
  return tracer.startActiveSpan(`POST ${request.url}`, options, caller, async (span) => {
    response.on('close', () => {
      span.setAttribute('http.response.status_code', response.statusCode);
      if (!response.writableFinished)
        span.setAttribute('error.type', 'AbortError').setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
    try {
      await handle();
    } catch (error) {
      if (response.destroyed) return;
      console.error(`${request.url} failed: ${error.cause?.message ?? error.message}`);
      span.setAttribute('error.type', error.name).setStatus({ code: SpanStatusCode.ERROR });
      if (!response.headersSent) response.writeHead(502);
      response.end();
    }
  });
}

export const inSpan = (tracer, name, work) =>
  tracer.startActiveSpan(name, (span) =>
    Promise.resolve(span)
      .then(work)
      .finally(() => span.end()),
  );

/** `traceparent` for a span, or for the active one. */
export function traceHeaders(span) {
  const headers = {};
  propagation.inject(span ? trace.setSpan(context.active(), span) : context.active(), headers);
  return headers;
}

export const pause = (ms) => (ms > 0 ? setTimeout(ms) : Promise.resolve());
