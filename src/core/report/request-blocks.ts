/** Requests as blocks of a report: a table of many, and the ledger and waterfall of one. */
import { groupInto } from '../lists';
import { excerptNotes } from '../text/excerpt';
import { diagnoseRequest } from '../diagnosis';
import type { RequestRecord, Requests, Scope } from '../model/request';
import type { TraceSet } from '../requests/trace-set';
import { timelineOf } from '../requests';
import { measureText } from '../text/format';
import { message, joined, type Text } from '../text/message';
import { formatCount, formatMs } from '../text/numbers';
import { METRIC_NAMES, PART_NAMES } from '../text/names';
import { withLaterAnswer } from '../filter';
import type { Timeline } from '../model/timeline';
import { conversationNotes, milestoneNotes } from '../views/milestones';
import { rowName } from '../views/waterfall';
import { sliceCode } from '../views/slices';
import { scopeFor } from '../views/slowest';
import { diagnosisBlocks } from './diagnosis-blocks';
import { section, type Block, type Document, type Table, dotted } from './document';
import { isoTime } from './json';

/** About a screen. The shorter segments of a longer ledger share one row. */
const LEDGER_ROWS = 60;

function longestPart(request: RequestRecord, scope: Scope): Text {
  const steps = Array.from(groupInto(request.ledger(scope), ({ label }) => label).values(), (same) => ({
    ...same[0]!,
    ms: same.reduce((sum, { ms }) => sum + ms, 0),
  }));
  const [longest] = steps.sort((a, b) => b.ms - a.ms);
  if (!longest?.ms) return '';
  // The name of an undivided model call says what is in it, which is too long for a column.
  const isWholeCall = longest.label === PART_NAMES['model-call'];
  return joined([isWholeCall ? message('model call') : longest.name, formatMs(longest.ms)]);
}

/** Each wait is at the set's scope where the request has that, as in the editor's table. */
export function requestTable(requests: Requests, scope: Scope): Table {
  const count = (tokens: number | null) => (tokens === null ? '?' : formatCount(tokens));
  const table: Table = {
    type: 'table',
    head: [
      message('Request'),
      message('Started (UTC)'),
      message('Wait'),
      message('Scope'),
      message('Tokens'),
      message('Longest part'),
      message('Id'),
    ],
    align: 'llrlrll',
    rows: requests.map((request) => [
      dotted([
        request.status === 'ok' ? request.name : `${request.name} (${request.status})`,
        request.turn !== null && message('turn {turn}', { turn: request.turn }),
      ]),
      isoTime(request.startEpochMs)?.slice(5, 19).replace('T', ' ') ?? '',
      measureText(request.metric(scopeFor(request, scope))),
      scopeFor(request, scope),
      (request.inputTokens ?? request.outputTokens) === null
        ? ''
        : `${count(request.inputTokens)} → ${count(request.outputTokens)}`,
      longestPart(request, scopeFor(request, scope)),
      request.id,
    ]),
  };
  if (requests.some(({ startEpochMs }) => startEpochMs !== null)) return table;
  const withoutStart = <Cell>(cells: readonly Cell[]) => cells.toSpliced(1, 1);
  const align = withoutStart([...table.align]).join('');
  return { ...table, head: withoutStart(table.head), align, rows: table.rows.map(withoutStart) };
}

export function requestTitle(request: RequestRecord): Text {
  const { name, formula } = METRIC_NAMES[request.scope];
  const wait = measureText(request.metric(request.scope));
  return joined([request.name, ': ', wait, ' (', message(name), ', ', message(formula), ')'], '');
}

export const waterfallOf = (set: TraceSet, request: RequestRecord): Extract<Block, { type: 'waterfall' }> => ({
  type: 'waterfall',
  timeline: timelineOf(set, request),
  unresolvedMs: request.unresolvedMs,
});

function ledgerBlocks(request: RequestRecord, timeline: Timeline): Block[] {
  const rounds = new Map(timeline.rows.filter(({ round }) => round !== null).map(({ row, round }) => [row, round]));
  const ledger = request.ledger();
  const { unresolvedMs } = request;
  const longest = new Set(ledger.toSorted((a, b) => b.ms - a.ms).slice(0, LEDGER_ROWS));
  const rest = ledger.filter((segment) => !longest.has(segment));
  const rows = ledger
    .filter((segment) => longest.has(segment))
    .map(({ slices, label, name, service, ms, evidence, row }): Text[] => [
      sliceCode(slices),
      rowName({ name, round: rounds.get(row) ?? null }),
      service ?? '',
      formatMs(ms),
      evidence === label ? '' : evidence,
    ]);
  if (rest.length > 0) {
    const restMs = rest.reduce((sum, { ms }) => sum + ms, 0);
    rows.push(['', message('{count} shorter segments', { count: formatCount(rest.length) }), '', formatMs(restMs), '']);
  }
  if (unresolvedMs > 0)
    rows.push(['?', message('first content is somewhere in this time'), '', formatMs(unresolvedMs), '']);
  const head = [message('Slice'), message('Segment'), message('Service'), message('Time'), message('Read from')];
  return rows.length === 0 ? [] : [{ type: 'table', head, align: 'lllrl', rows }];
}

const finalAnswerNotes = (set: TraceSet, request: RequestRecord): Text[] =>
  set.milestone === 'first-content' && withLaterAnswer(set, [request]).length > 0
    ? [message('final answer: {wait}', { wait: measureText(request.metric('finalAnswer')) })]
    : [];

/** One request explained against its peers. */
export function requestDocument(set: TraceSet, request: RequestRecord, peers: Requests): Document {
  const waterfall = waterfallOf(set, request);
  const labels = Object.entries(request.labels).map(([key, value]) => `${key} = ${value}`);
  return [
    { type: 'title', text: requestTitle(request) },
    {
      type: 'note',
      text: dotted([
        request.id,
        isoTime(request.startEpochMs),
        request.status,
        ...milestoneNotes(set),
        ...finalAnswerNotes(set, request),
        ...conversationNotes(request),
        ...labels,
        ...excerptNotes(set.input.excerpt),
      ]),
    },
    ...section(message('Critical path, inferred from timing'), ledgerBlocks(request, waterfall.timeline)),
    ...section(message('Waterfall'), [waterfall]),
    ...diagnosisBlocks(diagnoseRequest(set, request, peers)),
  ];
}
