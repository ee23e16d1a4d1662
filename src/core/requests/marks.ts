/** The marks t0 to t7 of one request, from the start of its ledger. */
import { roundMs } from '../model/measure';
import type { TimelineMark } from '../model/timeline';
import type { Rebuilt } from './rebuild';
import { labelOf } from './tree/node';

export function marksOf(rebuilt: Rebuilt): TimelineMark[] {
  const marks = rebuilt.wait.placedMarks();
  const entry = rebuilt.application[0];
  const t0 = marks.find(({ key }) => key === 't0');
  if (!entry || !t0) return marks;
  const add = (key: TimelineMark['key'], ms: number, exact: boolean, evidence: string) =>
    marks.push({ key, atMs: roundMs(t0.atMs + ms - entry.startMs), exact, evidence });

  const { retrieval } = rebuilt;
  if (retrieval) {
    add('t1', retrieval.startMs, true, labelOf(retrieval.spans[0]!));
    add('t2', retrieval.endMs, true, labelOf(retrieval.spans.at(-1)!));
  }
  const marked = rebuilt.application.find(({ facts }) => facts.lastForwardedMs !== undefined);
  if (marked) add('t6', marked.startMs + marked.facts.lastForwardedMs!, true, 'ttft.last_content.forwarded');
  else if (rebuilt.sends[0])
    add('t6', rebuilt.sends.at(-3)?.startMs ?? rebuilt.sends[0].startMs, false, labelOf(rebuilt.sends[0]));
  return marks;
}
