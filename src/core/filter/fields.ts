/** What a filter's key can name besides a label. */
import type { Measure } from '../model/measure';
import { METRIC_KEYS, SLICE_KEYS, type RequestRecord } from '../model/request';

type Read<T> = (request: RequestRecord) => T;

export const DURATION_FIELDS = new Map<string, Read<Measure>>([
  ['ttft', (request) => request.metric(request.scope)],
  ...METRIC_KEYS.map((key): [string, Read<Measure>] => [key, (request) => request.metric(key)]),
  ...SLICE_KEYS.map((key): [string, Read<Measure>] => [key, (request) => request.slice(key)]),
]);

export const NUMBER_FIELDS = new Map<string, Read<number | null>>([
  ['inputTokens', (request) => request.inputTokens],
  ['outputTokens', (request) => request.outputTokens],
  ['documents', (request) => request.documentCount],
  ['retries', (request) => request.call?.retries ?? null],
  ['turn', (request) => request.turn],
  ['rounds', (request) => request.rounds],
  ['time', (request) => request.startEpochMs],
]);

export const TEXT_FIELDS = new Map<string, Read<string | null>>([
  ['status', (request) => request.status],
  ['llm', (request) => String(request.llm)],
  ['name', (request) => request.name],
  ['id', (request) => request.id],
  ['session', (request) => request.session],
  ['turn', (request) => request.turn?.toString() ?? null],
  ['rounds', (request) => String(request.rounds)],
  ['traceId', (request) => request.traceId],
]);

/** A label, or one of the text fields. */
export const textOf = (request: RequestRecord, key: string): string | null =>
  Object.hasOwn(request.labels, key) ? request.labels[key]! : (TEXT_FIELDS.get(key)?.(request) ?? null);
