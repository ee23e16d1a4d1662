/** The marks t0 to t7 of one request, from the start of its ledger. */
import { roundMs } from '../model/measure';
import { MARK_KEYS, type MarkKey, type TimelineMark } from '../model/timeline';
import type { Rebuilt } from './rebuild';
import { labelOf, waitStartMsOf, type Node } from './tree/node';

const marksLastContent = ({ facts }: Node) => facts.lastForwardedMs !== undefined;

/** The marks that the application's own spans give, on its own clock. */
function ownMarks({ application, retrieval, sends }: Rebuilt): TimelineMark[] {
  const marks: TimelineMark[] = [];
  if (retrieval) {
    marks.push({ key: 't1', atMs: retrieval.startMs, exact: true, evidence: labelOf(retrieval.spans[0]!) });
    marks.push({ key: 't2', atMs: retrieval.endMs, exact: true, evidence: labelOf(retrieval.spans.at(-1)!) });
  }
  const marked = application.find(marksLastContent);
  if (marked) {
    const atMs = marked.startMs + marked.facts.lastForwardedMs!;
    marks.push({ key: 't6', atMs, exact: true, evidence: 'ttft.last_content.forwarded' });
  } else if (sends[0]) {
    marks.push({ key: 't6', atMs: (sends.at(-3) ?? sends[0]).startMs, exact: false, evidence: labelOf(sends[0]) });
  }
  return marks;
}

export function marksOf(rebuilt: Rebuilt): TimelineMark[] {
  const marks = rebuilt.wait.placedMarks();
  const entry = rebuilt.application[0];
  const t0 = marks.find(({ key }) => key === 't0');
  if (!entry || !t0) return marks;
  return [
    ...marks,
    ...ownMarks(rebuilt).map((mark) => ({ ...mark, atMs: roundMs(t0.atMs + mark.atMs - waitStartMsOf(entry)) })),
  ];
}

export const noMarks = () =>
  Object.fromEntries(MARK_KEYS.map((key) => [key, { exact: 0, bounded: 0 }])) as Record<
    MarkKey,
    { exact: number; bounded: number }
  >;
