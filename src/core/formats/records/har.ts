/** HAR 1.2, as browsers, proxies and test tools write it. An entry becomes a span laid out as in `har-keys.ts`. */
import { HAR } from '../../store/har-keys';
import { asNumber, asObject, asObjects, asText, isObject, type JsonObject } from '../json/values';
import { addNanos, momentToNanos, NS, toNanos } from '../time';
import type { Envelope } from './envelope';
import type { RecordFormat } from './format';
import { decodeBody } from './har-body';
import type { EventRecord, RecordWriter } from './writer';

const PHASES = ['blocked', 'dns', 'connect', 'send', 'wait', 'receive'] as const;
type Timings = Partial<Record<(typeof PHASES)[number] | 'ssl', number>>;

const WHOLE_WAIT_WRITERS = /polly|insomnia/i;
/** Writers that time the first byte, so that a `wait` with nothing around it is only a quick reply. */
const FIRST_BYTE_WRITERS = /webinspector|chrom|firefox|webkit|playwright|charles|fiddler|mitmproxy|webpagetest/i;
/** Has `ssl` inside `connect`, and still adds both to the total. */
const SSL_TWICE_WRITERS = /playwright/i;
/** Entries and messages are timed by different parts of a browser. Another clock is off by far more. */
const MESSAGE_SLACK_NS = 1_000_000_000n;
/** A socket or an unfinished stream outlasts its entry, but not by more than a week. */
const OPEN_ENDED_NS = 7n * 86_400n * 1_000_000_000n;

const sumOfPhases = (timings: Timings): number => PHASES.reduce((sum, phase) => sum + (timings[phase] ?? 0), 0);

const hasAllPhases = ({ wait, receive }: Timings): boolean => wait !== undefined && receive !== undefined;

function readTimings(entry: JsonObject): Timings {
  const timings: Timings = {};
  for (const phase of [...PHASES, 'ssl'] as const) {
    const ms = asNumber(asObject(entry.timings)[phase]);
    if (ms !== undefined && ms >= 0) timings[phase] = ms;
  }
  // Longer than `connect`, it cannot be a part of it.
  const { ssl = 0, connect = 0 } = timings;
  if (ssl > connect) timings.connect = connect + ssl;
  return timings;
}

/** Whether the total counts `ssl` on top of the phases, as it does where a writer puts it beside `connect`. */
function totalAddsSsl(entry: JsonObject, timings: Timings): boolean {
  const { ssl = 0 } = timings;
  const unexplainedMs = (asNumber(entry.time) ?? 0) - sumOfPhases(timings);
  return Math.abs(unexplainedMs - ssl) < Math.min(unexplainedMs, ssl / 4 + 1);
}

function lengthMs(entry: JsonObject, timings: Timings): number | undefined {
  const phasesMs = sumOfPhases(timings);
  const timeMs = asNumber(entry.time) ?? -1;
  if (hasAllPhases(timings) && phasesMs > 0) return phasesMs;
  // Firefox writes a time of 0 and no phases for an entry that it did not time.
  const isTimed = timeMs > 0 || phasesMs > 0 || (timeMs === 0 && Object.keys(timings).length > 0);
  return isTimed ? Math.max(timeMs, phasesMs) : undefined;
}

function readHeaders(prefix: string, headers: unknown): Record<string, string> {
  const joined: Record<string, string> = {};
  for (const { name, value } of asObjects(headers)) {
    const key = prefix + asText(name).toLowerCase();
    joined[key] = key in joined ? `${joined[key]}, ${asText(value)}` : asText(value);
  }
  return joined;
}

function toEvent(name: string, message: JsonObject, data = message.data): EventRecord {
  const timeNs = momentToNanos(message.time);
  return {
    name,
    // Epoch seconds in a double are good to a microsecond. The digits after that are noise.
    timeNs: timeNs === undefined ? undefined : ((timeNs + 500n) / 1000n) * 1000n,
    attributes: { [HAR.messageName]: asText(message.eventName) || undefined, [HAR.messageData]: data ?? undefined },
  };
}

/** Some tools time messages on a monotonic clock, which cannot be placed against the entry. */
function ifTimedWithin(events: EventRecord[], startNs: bigint, endNs: bigint, out: RecordWriter): EventRecord[] {
  const isWithin = ({ timeNs }: EventRecord) =>
    timeNs !== undefined && timeNs >= startNs - MESSAGE_SLACK_NS && timeNs <= endNs + MESSAGE_SLACK_NS;
  if (events.every(isWithin)) return events;
  out.note('messageClock', events.length);
  return [];
}

/** Whether the body is these very messages, one line of data each. Their text then need not be read and kept twice. */
function repeatsMessages(body: string | undefined, messages: readonly JsonObject[]): boolean {
  let at = 0;
  for (const { data } of body === undefined ? [] : messages) {
    at = body!.indexOf('data:', at) + 'data:'.length;
    if (body![at] === ' ') at++;
    if (typeof data !== 'string' || !body!.startsWith(data, at) || !/[\r\n]/.test(body![(at += data.length)] ?? '\n'))
      return false;
  }
  return at > 0 && !body!.includes('data:', at);
}

function toEventStream(messages: JsonObject[]): string | undefined {
  const frames = messages
    .filter(({ data }) => typeof data === 'string')
    .map(({ eventName, data }) => {
      const lines = asText(data).replaceAll('\n', '\ndata: ');
      return `event: ${asText(eventName) || 'message'}\ndata: ${lines}\n\n`;
    });
  return frames.join('') || undefined;
}

function readRequestBody(postData: JsonObject): string | undefined {
  const fields = asObjects(postData.params).map(({ name, value }) => `${asText(name)}=${asText(value)}`);
  return asText(postData.text) || fields.join('&') || undefined;
}

function isFromCache(entry: JsonObject, response: JsonObject): boolean {
  return Boolean(entry._fromCache ?? response._fromCache) || /cache/i.test(asText(entry._fetchType));
}

/** The query string may hold secrets, so a name has only the path. */
const pathOf = (url: string): string => /^(?:https?|wss?):\/\/[^/?#]*([^?#]*)/i.exec(url)?.[1] ?? '';

interface StoredEntry {
  readonly handle: number;
  readonly timings: Timings;
  readonly mayHaveSslBeside: boolean;
}

/** What depends on the writer, whose name may come after the entries. */
function applyCreator(entries: StoredEntry[], log: Envelope, out: RecordWriter): void {
  const creator = asText(asObject(log.fields.creator).name);
  const resource = out.resource({ [HAR.creator]: creator || undefined });
  for (const { handle, timings, mayHaveSslBeside } of entries) {
    out.setResource(handle, resource);
    if (mayHaveSslBeside) {
      const besideMs = SSL_TWICE_WRITERS.test(creator) ? 0 : timings.ssl!;
      out.amend(handle, { [HAR.connect]: timings.connect! + besideMs });
      if (hasAllPhases(timings)) out.lengthen(handle, besideMs);
    }
    const isAllWait = Boolean(timings.wait) && timings.wait === sumOfPhases(timings);
    const isWhole = WHOLE_WAIT_WRITERS.test(creator) || (isAllWait && !FIRST_BYTE_WRITERS.test(creator));
    if (isWhole) out.amend(handle, { [HAR.waitIsWhole]: true });
  }
}

function read(entry: JsonObject, out: RecordWriter, log: Envelope): void {
  const startNs = momentToNanos(entry.startedDateTime);
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  const content = asObject(response.content);
  const timings = readTimings(entry);
  const totalNs = toNanos(lengthMs(entry, timings), NS.millis);
  const origin = startNs ?? 0n;
  const mayHaveSslBeside = totalAddsSsl(entry, timings);

  const sent = asObjects(entry._eventSourceMessages);
  const body = decodeBody(content, out);
  const isRepeated = repeatsMessages(body, sent);
  const streamEndNs = origin + (timings.receive && totalNs ? totalNs : OPEN_ENDED_NS);
  const streamed = ifTimedWithin(
    sent.map((message) => toEvent(HAR.serverSentEvent, message, isRepeated ? null : message.data)),
    origin,
    streamEndNs,
    out,
  );
  const frames = asObjects(entry._webSocketMessages).map((message) =>
    toEvent(message.type === 'send' ? HAR.socketSent : HAR.socketReceived, message),
  );

  const [method, url] = [asText(request.method).trim().toUpperCase(), asText(request.url).trim()];
  const status = asNumber(response.status);
  const error = asText(response._error ?? response._failureText ?? entry._error);
  const handle = out.add({
    type: 'har-entry',
    name: `${method} ${pathOf(url)}`.trim(),
    kind: 'client',
    failed: status === undefined ? error !== '' : status <= 0 || status >= 400,
    startNs: origin,
    endNs: addNanos(origin, totalNs),
    hasNoClock: startNs === undefined,
    events: [...streamed, ...ifTimedWithin(frames, origin, origin + OPEN_ENDED_NS, out)],
    attributes: {
      'http.request.method': method,
      'url.full': url,
      'http.response.status_code': status,
      'network.protocol.version': asText(response.httpVersion) || asText(request.httpVersion) || undefined,
      ...Object.fromEntries(Object.entries(timings).map(([phase, ms]) => [HAR[phase as keyof Timings], ms])),
      [HAR.connect]: mayHaveSslBeside ? undefined : timings.connect,
      ...readHeaders('http.request.header.', request.headers),
      ...readHeaders('http.response.header.', response.headers),
      [HAR.mimeType]: asText(content.mimeType) || undefined,
      [HAR.error]: error || undefined,
      [HAR.fromCache]: isFromCache(entry, response) || undefined,
      [HAR.requestBody]: readRequestBody(asObject(request.postData)),
      [HAR.responseBody]: body ?? (streamed.length === 0 ? toEventStream(sent) : undefined),
    },
  });
  if (startNs === undefined) out.note('noStart');
  log.defer(applyCreator, { handle, timings, mayHaveSslBeside }, out);
}

export const har: RecordFormat = {
  name: 'har',
  containers: ['log', 'entries'],
  recognises: (record) => isObject(record.request) && ('startedDateTime' in record || isObject(record.timings)),
  read,
};
