import { quietly } from '../quietly.js';
import { CANCELLED, errorTypeOf } from '../relay.js';
import { CLIENT, INTERNAL, randomId, toOtlp, type Attributes, type SpanDraft } from './otlp.js';
import { awaitEntry, phasesOf } from './resource-timing.js';
import { isComposing, type Trigger } from './trigger.js';

export interface TrackerOptions {
  /** Where OTLP JSON goes, such as `http://localhost:4318/v1/traces`. Without it nothing is sent. */
  endpoint?: string;
  /** Also receives each turn's OTLP JSON. */
  onReport?(otlpJson: string): void;
  /** Resource attributes, such as `service.name` and `service.version`. */
  resource?: Attributes;
}

/** After the stream's end, how long its Resource Timing entry and its paint are waited for. */
const GRACE_MS = 3000;
/** A turn whose end is never seen is reported without one. */
const GIVE_UP_MS = 600_000;
/** A beacon holds 64 KB. Part of the offsets would misstate the pace, so a longer answer reports none. */
const MAX_CHUNKS = 2000;
const MAX_SERVER_TIMING_LENGTH = 255;

const now = () => performance.now();

/** One turn, marked by hand. Use a new tracker for each turn. No method throws. */
export class FullChainTTFTTracker {
  readonly #options: TrackerOptions;
  readonly #traceId = randomId(16);
  readonly #spanId = randomId(8);
  readonly #attributes: Attributes = {};
  readonly #contentMs: number[] = [];
  readonly #serverTiming = new Map<string, string>();
  readonly #cleanUps: (() => void)[] = [];
  #trigger?: Trigger;
  #fetchMs?: number;
  #headersMs?: number;
  #endMs?: number;
  #entry?: PerformanceResourceTiming;
  /** Null once it is certain to stay unknown. */
  #paintedMs?: number | null;
  #reported = false;

  constructor(options: TrackerOptions = {}) {
    this.#options = options;
  }

  /** The header that joins the server's spans to this turn. */
  get traceparent(): string {
    return `00-${this.#traceId}-${this.#spanId}-01`;
  }

  /** Pass the input event, whose own time is used. Returns false for a key that belongs to an IME composition. */
  markPromptTriggered(event?: Trigger): boolean {
    if (event && isComposing((event as { nativeEvent?: Event }).nativeEvent ?? event)) return false;
    this.#trigger = { type: event?.type ?? 'submit', timeStamp: event?.timeStamp ?? now() };
    return true;
  }

  /** Call it just before `fetch`, and send the headers that it returns. */
  markFetchInitiated(url: string | URL, method = 'POST'): { traceparent: string } {
    quietly(() => {
      const address = new URL(url, document.baseURI);
      const onHide = () => {
        this.markStreamEnded({ name: CANCELLED });
        this.#report();
      };
      const onVisibility = () => {
        if (this.#contentMs.length > 0) this.#paintedMs ??= null;
      };
      this.#attributes['http.request.method'] = method;
      this.#attributes['url.full'] = address.origin + address.pathname;
      this.#listen('pagehide', onHide);
      this.#listen('visibilitychange', onVisibility);
      this.#reportAfter(GIVE_UP_MS);
      this.#fetchMs = now();
      const stopWaiting = awaitEntry({
        url: address.href,
        fetchMs: this.#fetchMs,
        repliedMs: () => this.#headersMs ?? this.#contentMs[0],
        hasEnded: () => this.#endMs !== undefined,
        onEntry: (entry) => this.#takeEntry(entry),
      });
      this.#cleanUps.push(stopWaiting);
    });
    return { traceparent: this.traceparent };
  }

  /** Optional: records the status. */
  markResponseReceived(response: Response): void {
    this.#headersMs = now();
    this.#attributes['http.response.status_code'] = response?.status;
  }

  /** Call it at the first chunk that holds text: not a role, a status or reasoning. Later calls time later chunks. */
  markFirstChunkReceived(): void {
    if (document.hidden) this.#paintedMs ??= null;
    if (this.#contentMs.length <= MAX_CHUNKS) this.#contentMs.push(now());
  }

  /** Optional: the text of a `: server-timing …` comment. Only names and durations are kept. */
  addServerTiming(text: string): void {
    for (const [metric, name] of `${text}`.matchAll(/([\w.-]+);dur=[\d.]+/g)) this.#serverTiming.set(name!, metric);
  }

  /** Call it right after putting the first text on the page. The report leaves once the stream has ended too. */
  recordFirstPaintAndFinalize(): void {
    // The first callback runs before the frame that shows the text, and the second after it.
    requestAnimationFrame(() =>
      requestAnimationFrame(() => {
        if (this.#paintedMs === undefined) this.#paintedMs = now();
        this.#reportIfComplete();
      }),
    );
  }

  /** Pass what was thrown if the stream failed or was aborted. A normal end is noticed without this call. */
  markStreamEnded(error?: unknown): void {
    if (this.#endMs !== undefined) return;
    this.#endMs = now();
    if (error) this.#attributes['error.type'] = errorTypeOf(error);
    this.#reportAfter(GRACE_MS);
    this.#reportIfComplete();
  }

  #listen(type: string, listener: () => void): void {
    addEventListener(type, listener);
    this.#cleanUps.push(() => removeEventListener(type, listener));
  }

  #reportAfter(ms: number): void {
    const timer = setTimeout(() => this.#report(), ms);
    this.#cleanUps.push(() => clearTimeout(timer));
  }

  #takeEntry(entry: PerformanceResourceTiming): void {
    this.#entry = entry;
    this.#attributes['network.protocol.version'] = entry.nextHopProtocol.replace(/^h(ttp\/)?/, '') || undefined;
    for (const { name, duration } of entry.serverTiming ?? []) {
      if (duration) this.#serverTiming.set(name, `${name};dur=${duration}`);
    }
    this.#reportAfter(GRACE_MS);
    this.#reportIfComplete();
  }

  /** The entry can come before the page has read the stream, so with no marked end the grace period decides. */
  #reportIfComplete(): void {
    const awaitsPaint = this.#contentMs.length > 0 && this.#paintedMs === undefined;
    if (this.#entry && this.#endMs !== undefined && !awaitsPaint) this.#report();
  }

  #serverTimingText(): string | undefined {
    // A comment's metrics were set first, so it is the header's that are cut.
    const metrics = [...this.#serverTiming.values()];
    while (metrics.join().length > MAX_SERVER_TIMING_LENGTH) metrics.pop();
    return metrics.join() || undefined;
  }

  #spans(fetchMs: number): SpanDraft[] {
    const contentMs = this.#contentMs;
    const endMs = this.#endMs ?? (this.#entry && Math.max(this.#entry.responseEnd, contentMs.at(-1) ?? 0));
    const hasOffsets = contentMs.length > 1 && contentMs.length <= MAX_CHUNKS;
    const fetch: SpanDraft = {
      spanId: this.#spanId,
      name: `${this.#attributes['http.request.method']}`,
      kind: CLIENT,
      startMs: fetchMs,
      endMs,
      attributes: {
        ...this.#attributes,
        'ttft.server_timing': this.#serverTimingText(),
        'ttft.chunk_offsets_ms': hasOffsets ? contentMs.map((ms) => Math.round((ms - fetchMs) * 10) / 10) : undefined,
      },
      events: { ...phasesOf(this.#entry), 'ttft.first_content.received': contentMs[0] },
    };
    // With no key press there is no perceived wait, and a root would claim that nothing preceded the fetch.
    if (!this.#trigger) return [fetch];
    const root: SpanDraft = {
      spanId: (fetch.parentSpanId = randomId(8)),
      name: 'send message',
      kind: INTERNAL,
      startMs: this.#trigger.timeStamp,
      endMs: endMs && Math.max(endMs, this.#paintedMs ?? 0),
      attributes: { event_type: this.#trigger.type },
      events: { 'ttft.first_content.painted': this.#paintedMs ?? undefined },
    };
    return [root, fetch];
  }

  #report(): void {
    const fetchMs = this.#fetchMs;
    if (this.#reported || fetchMs === undefined) return;
    this.#reported = true;
    quietly(() => {
      for (const cleanUp of this.#cleanUps) cleanUp();
      const { endpoint, onReport, resource } = this.#options;
      const about = { 'service.name': 'browser', ...resource, 'telemetry.sdk.language': 'webjs' };
      const json = toOtlp(this.#traceId, about, this.#spans(fetchMs));
      const body = new Blob([json], { type: 'application/json' });
      if (endpoint && !navigator.sendBeacon(endpoint, body)) fetch(endpoint, { method: 'POST', body }).catch(() => {});
      onReport?.(json);
    });
  }
}
