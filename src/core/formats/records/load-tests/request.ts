/** One request of any load generator, and how it is stored. No prompt, answer or error text is kept. */
import { LOAD_TOOLS, type FailureKind, type Load, type LoadTool } from '../../../model/load-run';
import type { RequestRecord } from '../../../model/request';
import { LOAD_KEYS } from '../../../store/load-runs';
import { asAmount } from '../../json/values';
import { addNanos, NS, toNanos } from '../../time';
import type { Envelope } from '../envelope';
import type { OpenRun, RecordWriter } from '../writer';

/** Times are in ms from its start. */
export interface GeneratedRequest {
  status: RequestRecord['status'];
  failure?: FailureKind;
  /** Since the epoch. */
  startNs?: bigint;
  endMs?: number;
  firstTokenMs?: number;
  /** Only where the tool tells the first text from the reasoning before it. */
  firstTextMs?: number;
  lastTokenMs?: number;
  chunkGapsMs?: ArrayLike<number>;
  sentLateMs?: number;
  dnsMs?: number;
  /** With the look-up. */
  connectMs?: number;
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  reasoningTokens?: number;
  /** The reply was not streamed. */
  isWhole?: boolean;
  isOnlyReasoning?: boolean;
  session?: string;
}

export function addRequest(out: RecordWriter, { index, run }: OpenRun, request: GeneratedRequest): void {
  const { status, startNs = 0n } = request;
  run.listed[status]++;
  run.hasStarts ||= request.startNs !== undefined;
  out.add({
    type: 'load-test',
    name: LOAD_TOOLS[run.tool],
    kind: 'client',
    failed: status !== 'ok',
    startNs,
    endNs: addNanos(startNs, toNanos(request.endMs, NS.millis)),
    hasNoClock: request.startNs === undefined,
    scope: { name: run.tool, version: '' },
    attributes: {
      [LOAD_KEYS.run]: index,
      [LOAD_KEYS.firstToken]: request.firstTokenMs,
      [LOAD_KEYS.firstText]: request.firstTextMs,
      [LOAD_KEYS.lastToken]: request.lastTokenMs,
      [LOAD_KEYS.chunkGaps]: request.chunkGapsMs?.length ? Array.from(request.chunkGapsMs) : undefined,
      [LOAD_KEYS.sentLate]: request.sentLateMs,
      [LOAD_KEYS.dns]: request.dnsMs,
      [LOAD_KEYS.connect]: request.connectMs,
      [LOAD_KEYS.inputTokens]: request.inputTokens,
      [LOAD_KEYS.cachedTokens]: request.cachedTokens,
      [LOAD_KEYS.outputTokens]: request.outputTokens,
      [LOAD_KEYS.reasoningTokens]: request.reasoningTokens,
      [LOAD_KEYS.isWhole]: request.isWhole || undefined,
      [LOAD_KEYS.isOnlyReasoning]: request.isOnlyReasoning || undefined,
      [LOAD_KEYS.failure]: { ok: undefined, cancelled: 'cancelled', error: request.failure ?? 'other' }[status],
      [LOAD_KEYS.session]: request.session,
    },
  });
}

const openRuns = new WeakMap<Envelope, OpenRun>();

/** The run of all the requests inside an envelope. `settle` runs when that ends, since its keys come in any order. */
export function runIn(
  envelope: Envelope,
  out: RecordWriter,
  tool: LoadTool,
  settle: (open: OpenRun) => void = () => {},
): OpenRun {
  let open = openRuns.get(envelope);
  if (open?.run.tool === tool) return open;
  openRuns.set(envelope, (open = out.beginRun(tool)));
  envelope.defer(([own]) => settle(own!), open, out);
  return open;
}

/** A time in seconds, for which the tools write 0 where there is none. */
export const positiveMs = (seconds: unknown): number | undefined => (asAmount(seconds) ?? 0) * 1000 || undefined;

/** Nothing where the file gives neither. */
export function statedLoad(rate: unknown, concurrency: unknown): Load | undefined {
  const load = { rate: asAmount(rate) || undefined, concurrency: asAmount(concurrency) || undefined };
  return (load.rate ?? load.concurrency) ? load : undefined;
}

/** Tried in order on an error's text. Of a traceback only the last line counts, which names the exception. */
const FAILURES: readonly (readonly [RegExp, FailureKind])[] = [
  [/too many requests|rate.?limit/i, '429'],
  [/service unavailable/i, '503'],
  [/gateway time-?out/i, '504'],
  [/bad gateway/i, '502'],
  [/internal server error/i, '500'],
  [/bad request/i, '400'],
  [/unauthorized/i, '401'],
  [/forbidden/i, '403'],
  [/^not found|404 not found/i, '404'],
  [/too few tokens/i, 'short-answer'],
  [/time[d ]*out/i, 'timeout'],
  [/payload|incomplete|disconnect|RemoteProtocol|valid chunk/i, 'broken-stream'],
  [/connect|ClientOSError/i, 'connection'],
];
const CHARACTERS_SEARCHED = 400;

export function failureOf(text: unknown, code?: unknown): FailureKind {
  const status = asAmount(code);
  if (status !== undefined && Number.isInteger(status) && status >= 400 && status < 600) return `${status}`;
  const written = typeof text === 'string' ? text.trim() : '';
  const cause = written.startsWith('Traceback') ? written.slice(written.lastIndexOf('\n') + 1) : written;
  return FAILURES.find(([pattern]) => pattern.test(cause.slice(0, CHARACTERS_SEARCHED)))?.[1] ?? 'other';
}
