/** What rebuilding the trees repaired or noticed, gathered over a whole set. */
import type { Input, Problem, Span } from '../../store/types';
import { percentile } from '../../stats/percentile';
import { formatCount } from '../../text/numbers';
import { joined, message, translatable } from '../../text/message';
import type { Sources } from '../../model/sources';
import { safeName } from '../../privacy';

const MESSAGES = {
  orphan: translatable('Spans that name a parent which is not in the files: {count}. They were kept. First: {places}.'),
  cycle: translatable(
    'Spans that are their own ancestor: {count}. Each loop was cut and its spans kept. First: {places}.',
  ),
  overrun: translatable(
    'Requests in which a callee reports more time than its caller waited: {count}. The caller was believed. First: {places}.',
  ),
  loneRequest: translatable(
    'HTTP requests to a model that lost their parent span: {count}. Each lies within a model call of another trace, and is not counted again. First: {places}.',
  ),
  lateMark: translatable(
    'Model calls whose time to a first chunk or token is far longer than the call: {count}. It was not used; check its unit. First: {places}.',
  ),
};
const PLACES_SHOWN = 3;

export class Notes {
  private readonly found = new Map<
    string,
    { kind: keyof typeof MESSAGES; file: number; count: number; first: Span[] }
  >();
  private readonly offsets = new Map<string, { caller: string; callee: string; offsetsMs: number[] }>();

  problem(kind: keyof typeof MESSAGES, span: Span): void {
    const key = `${span.file} ${kind}`;
    const entry = this.found.get(key) ?? { kind, file: span.file, count: 0, first: [] };
    this.found.set(key, entry);
    if (entry.count++ < PLACES_SHOWN) entry.first.push(span);
  }

  clockOffset(caller: string, callee: string, offsetMs: number): void {
    const key = `${caller}\n${callee}`;
    const entry = this.offsets.get(key) ?? { caller, callee, offsetsMs: [] };
    this.offsets.set(key, entry);
    entry.offsetsMs.push(offsetMs);
  }

  problems({ files, store }: Input): Problem[] {
    const placeOf = (span: Span) =>
      message('span {span} of trace {trace}', {
        span: safeName(span.id),
        trace: safeName(store.traceId(span.trace) ?? '-'),
      });
    return [...this.found.values()].map(({ kind, file, count, first }) => ({
      path: files[file]!.path,
      message: message(MESSAGES[kind], { count: formatCount(count), places: joined(first.map(placeOf), ', ') }),
    }));
  }

  clockOffsets(): Sources['clockOffsets'] {
    return [...this.offsets.values()].map(({ caller, callee, offsetsMs }) => ({
      caller,
      callee,
      offsetMs: percentile(offsetsMs, 50),
      requests: offsetsMs.length,
    }));
  }
}
