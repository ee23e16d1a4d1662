/** From a request's bytes to one line of OTLP JSON. */
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Damage } from '../../core/formats/damage';
import { dig, listIn, parseJson } from '../../core/formats/json/values';
import { protobufToJson } from '../../core/formats/otlp/protobuf-to-json';
import { message } from '../../core/text/message';
import { Refusal } from './refusal';
import { readBody } from '../read-body';

export type Signal = 'traces' | 'logs' | 'metrics';

/** Before and after unpacking. It is about what the OpenTelemetry Collector accepts by default. */
export const MAX_BODY_BYTES = 20 * 2 ** 20;

const NESTING: Record<Signal, readonly [string, string, string]> = {
  traces: ['resourceSpans', 'scopeSpans', 'spans'],
  logs: ['resourceLogs', 'scopeLogs', 'logRecords'],
  metrics: ['resourceMetrics', 'scopeMetrics', 'metrics'],
};

export const tooLarge = () =>
  new Refusal(
    413,
    message('The body is over {size} MiB. Export in smaller batches.', { size: MAX_BODY_BYTES / 2 ** 20 }),
  );

/** Destroying the stream would close the connection before the refusal is sent, so it is left open. */
export const receive = (body: Readable, mostBytes: number): Promise<Buffer> =>
  readBody(body.iterator({ destroyOnReturn: false }), mostBytes, tooLarge);

export async function unpack(packed: Buffer, compression = 'identity'): Promise<Buffer> {
  if (compression.toLowerCase() === 'identity') return packed;
  if (compression.toLowerCase() !== 'gzip')
    throw new Refusal(415, message('The only compression that is accepted is gzip.'));
  return promisify(gunzip)(packed, { maxOutputLength: MAX_BODY_BYTES }).catch(({ code }: NodeJS.ErrnoException) => {
    throw code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : new Refusal(400, message('The body is not valid gzip.'));
  });
}

function fromProtobuf(bytes: Buffer, signal: Signal): { exported: unknown; line: string } {
  try {
    const exported = protobufToJson(bytes, signal);
    return { exported, line: JSON.stringify(exported) };
  } catch (error) {
    throw error instanceof Damage ? new Refusal(400, message('The body is not valid OTLP protobuf.')) : error;
  }
}

/** The sender's own text is kept, since parsing rounds a time that is written as a number. */
function fromJson(bytes: Buffer, signal: Signal): { exported: unknown; line: string } {
  const text = bytes.toString().trim();
  const exported = parseJson(text);
  const [key] = NESTING[signal];
  if (!Array.isArray(dig(exported, key)) && text.replace(/\s/g, '') !== '{}') {
    throw new Refusal(400, message('The body is not OTLP JSON with a "{key}" list.', { key }));
  }
  // In valid JSON a line break can only be white space.
  return { exported, line: text.replace(/[\r\n]\s*/g, '') };
}

export interface Export {
  readonly signal: Signal;
  readonly line: string;
  /** The spans, the log records or the metrics. */
  readonly records: number;
}

export function readExport(bytes: Buffer, encoding: 'json' | 'protobuf', signal: Signal): Export {
  const { exported, line } = (encoding === 'protobuf' ? fromProtobuf : fromJson)(bytes, signal);
  const [resources, scopes, records] = NESTING[signal];
  const groups = listIn(exported, resources).flatMap((resource) => listIn(resource, scopes));
  return { signal, line, records: groups.reduce<number>((sum, group) => sum + listIn(group, records).length, 0) };
}
