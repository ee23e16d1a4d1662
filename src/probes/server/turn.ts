import { context, SpanKind, trace, type Attributes, type Span } from '@opentelemetry/api';
import type { TextOf } from '../content.js';
import { quietly } from '../quietly.js';
import { errorTypeOf } from '../relay.js';
import { forwardingWatcher } from './forwarding.js';
import { endSpan, modelWatcher, type CallTimes } from './model-call.js';
import { isNodeResponse, watchNodeResponse, whenSent, type NodeResponse } from './node-response.js';
import { isResponse, relay, type Streamed, type Watched } from './streams.js';

export interface TurnOptions {
  /** The server's span for this request. The default is the active span. */
  span?: Span;
}

export interface ModelOptions {
  /** The model's name. */
  model?: string;
  /** Further attributes for the call's span. */
  attributes?: Attributes;
  /** Finds the text in chunks of a shape that is not known. */
  textOf?: TextOf;
}

export interface ResponseOptions {
  /** Also send the timings as a `: server-timing …` comment just before an event stream's first content. */
  timingComment?: boolean;
  /** Finds the text in events of your own shape. */
  textOf?: TextOf;
}

export interface Turn {
  /** Makes the answering call inside a span of its own, which ends with the stream. Read the stream that this returns. */
  callModel<Source extends Streamed>(
    call: () => Source | PromiseLike<Source>,
    options?: ModelOptions,
  ): Promise<Watched<Source>>;
  /** Watches what is written to a Node response, and adds `Server-Timing` to its headers. Call it before the first write. */
  watchResponse<Target extends NodeResponse>(response: Target, options?: ResponseOptions): Target;
  /** Watches a response or a body. Send what this returns. A `Response` also gets `Server-Timing`. */
  watchResponse<Source extends Streamed>(response: Source, options?: ResponseOptions): Watched<Source>;
  /** The timings known so far, as a `Server-Timing` value. */
  serverTiming(): string;
}

/** An SDK's span shows when it started. The API does not promise that, so failing it the turn starts now. */
function ageMs(span: Span | undefined): number {
  const [seconds, nanos] = (span as { startTime?: [number, number] } | undefined)?.startTime ?? [];
  return Math.max(0, Date.now() - (seconds! * 1000 + nanos! / 1e6)) || 0;
}

function startCallSpan({ model, attributes }: ModelOptions): Span {
  return trace.getTracer('ttft-lens/server').startSpan('generate_answer', {
    kind: SpanKind.CLIENT,
    attributes: { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': model, ...attributes },
  });
}

/** Call it at the top of a request's handler. Nothing that it returns throws an error of its own. */
export function startTurn({ span = trace.getActiveSpan() }: TurnOptions = {}): Turn {
  const receivedMs = performance.now() - (quietly(() => ageMs(span)) ?? 0);
  let call: CallTimes | undefined;
  let forwardedMs: number | undefined;

  const serverTiming = () =>
    (
      [
        ['before_model', receivedMs, call?.sentMs],
        ['model_call', call?.sentMs, call?.receivedMs],
        ['forwarding', call?.receivedMs, forwardedMs],
        ['application', receivedMs, forwardedMs],
      ] as const
    )
      .flatMap(([name, fromMs, toMs]) => (toMs! >= fromMs! ? `ttft.${name};dur=${(toMs! - fromMs!).toFixed(1)}` : []))
      .join(', ');

  async function callModel<Source extends Streamed>(
    send: () => Source | PromiseLike<Source>,
    options: ModelOptions = {},
  ) {
    const callSpan = quietly(() => startCallSpan(options));
    if (!callSpan) return (await send()) as unknown as Watched<Source>;
    const times: CallTimes = { sentMs: performance.now() };
    // Of several calls, the last one before the first text is forwarded is the one that answered.
    if (forwardedMs === undefined) call = times;
    try {
      const source: Source = await context.with(trace.setSpan(context.active(), callSpan), send);
      const response = isResponse(source) ? source : undefined;
      if (response?.ok !== false) {
        return relay(
          source,
          modelWatcher(callSpan, times, response?.headers.get('content-type') ?? null, options.textOf),
        );
      }
      quietly(() => endSpan(callSpan, String(response.status)));
      return source as unknown as Watched<Source>;
    } catch (error) {
      quietly(() => endSpan(callSpan, errorTypeOf(error)));
      throw error;
    }
  }

  function watchResponse(target: NodeResponse | Streamed, { timingComment, textOf }: ResponseOptions = {}) {
    const header = (name: string) => {
      if (isNodeResponse(target)) return target.getHeader(name)?.toString() ?? null;
      return isResponse(target) ? target.headers.get(name) : null;
    };
    const onFirstContent = () => {
      forwardedMs = performance.now();
      // A comment would not fit into a length that has been declared.
      return timingComment && header('content-length') === null ? serverTiming() : undefined;
    };
    // An error page holds no answer.
    const isError = () => (isNodeResponse(target) ? target.statusCode >= 400 : isResponse(target) && !target.ok);
    const whenLeft = (mark: () => void) => {
      if (!isNodeResponse(target)) return mark();
      whenSent(target, (encoding) => {
        if (encoding) span?.setAttribute('ttft.content_encoding', encoding);
        mark();
      });
    };
    const contentType = () => header('content-type');
    const watcher = forwardingWatcher({ span, textOf, onFirstContent, contentType, whenSent: whenLeft });
    const ofAnswers = { ...watcher, onChunk: (chunk: unknown) => (isError() ? undefined : watcher.onChunk(chunk)) };
    if (isNodeResponse(target)) {
      quietly(() => watchNodeResponse(target, ofAnswers, serverTiming));
      return target;
    }
    const watched = relay(target, ofAnswers);
    if (isResponse(watched) && serverTiming()) quietly(() => watched.headers.append('server-timing', serverTiming()));
    return watched;
  }

  return { callModel, watchResponse: watchResponse as Turn['watchResponse'], serverTiming };
}
