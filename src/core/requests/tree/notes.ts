/** What rebuilding the trees repaired or noticed, gathered over a whole set. */
import { cached, groupInto } from '../../lists';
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

interface Noted {
  readonly problems: { kind: keyof typeof MESSAGES; file: number; row: number }[];
  readonly offsets: { caller: string; callee: string; offsetMs: number }[];
}

export class Notes {
  /** The trace that is being rebuilt. */
  trace = 0;
  private readonly byTrace = new Map<number, Noted>();

  problem(kind: keyof typeof MESSAGES, { file, row }: Span): void {
    this.current().problems.push({ kind, file, row });
  }

  clockOffset(caller: string, callee: string, offsetMs: number): void {
    this.current().offsets.push({ caller, callee, offsetMs });
  }

  forget(trace: number): void {
    this.byTrace.delete(trace);
  }

  problems({ files, store }: Input): Problem[] {
    const placeOf = (span: Span) =>
      message('span {span} of trace {trace}', {
        span: safeName(span.id),
        trace: safeName(store.traceId(span.trace) ?? '-'),
      });
    const all = [...this.byTrace.values()].flatMap(({ problems }) => problems);
    return Array.from(groupInto(all, ({ file, kind }) => `${file} ${kind}`).values(), (like) => {
      const places = joined(
        like.slice(0, PLACES_SHOWN).map(({ row }) => placeOf(store.span(row))),
        ', ',
      );
      return {
        path: files[like[0]!.file]!.path,
        message: message(MESSAGES[like[0]!.kind], { count: formatCount(like.length), places }),
      };
    });
  }

  clockOffsets(): Sources['clockOffsets'] {
    const all = [...this.byTrace.values()].flatMap(({ offsets }) => offsets);
    return Array.from(groupInto(all, ({ caller, callee }) => `${caller}\n${callee}`).values(), (like) => ({
      caller: like[0]!.caller,
      callee: like[0]!.callee,
      offsetMs: percentile(
        like.map(({ offsetMs }) => offsetMs),
        50,
      ),
      requests: like.length,
    }));
  }

  private current(): Noted {
    return cached(this.byTrace, this.trace, () => ({ problems: [], offsets: [] }));
  }
}
