/** Requests as CSV. Each figure has three columns, so that a bound is never taken for a value. */
import { SIDE_KEYS, type BySide, type Side } from '../compare/types';
import { labelKeys, textOf } from '../filter';
import type { Measure } from '../model/measure';
import { METRIC_KEYS, SLICE_KEYS, type RequestRecord } from '../model/request';
import { printable } from '../privacy';
import type { TraceSet } from '../requests/trace-set';
import { isoTime } from './json';

type Cell = string | number | null;
type Column = readonly [name: string, read: (request: RequestRecord) => Cell];

/** A spreadsheet runs a cell that starts like a formula, also where it splits at semicolons or the sign is full-width. */
function cell(value: Cell): string {
  if (typeof value !== 'string') return value === null ? '' : String(value);
  const text = printable(value).replace(/(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function figure(name: string, read: (request: RequestRecord) => Measure): Column[] {
  const bound = (key: 'minMs' | 'maxMs') => (request: RequestRecord) => {
    const measure = read(request);
    return measure.basis === 'bounded' ? measure[key] : null;
  };
  return [
    [`${name}Ms`, (request) => read(request).ms],
    [`${name}MinMs`, bound('minMs')],
    [`${name}MaxMs`, bound('maxMs')],
  ];
}

const COLUMNS: readonly Column[] = [
  ['id', (request) => request.id],
  ['traceId', (request) => request.traceId],
  ['name', (request) => request.name],
  ['startTime', (request) => isoTime(request.startEpochMs)],
  ['status', (request) => request.status],
  ['llm', (request) => String(request.llm)],
  ['scope', (request) => request.scope],
  ['basis', (request) => request.metric(request.scope).basis],
  ...figure('ttft', (request) => request.metric(request.scope)),
  ['unresolvedMs', (request) => request.unresolvedMs],
  ['inputTokens', (request) => request.inputTokens],
  ['outputTokens', (request) => request.outputTokens],
  ...SLICE_KEYS.flatMap((key) => figure(key, (request) => request.slice(key))),
  ...METRIC_KEYS.filter((key) => key !== 'finalAnswer').flatMap((key) => figure(key, (request) => request.metric(key))),
];

/** New columns go here, after all of the first release's, so that none of those moves. */
const laterColumns = ({ milestone }: TraceSet): Column[] => [
  ['milestone', () => milestone],
  ...figure('finalAnswer', (request) => request.metric('finalAnswer')),
  ['rounds', (request) => request.rounds],
  ['session', (request) => request.session],
  ['turn', (request) => request.turn],
  ['weight', (request) => request.weight],
];

/** Where only a share of the traces was read, that share gets a column. */
function columnsOf(requests: readonly RequestRecord[], set: TraceSet): Column[] {
  const { sample } = set.input.excerpt;
  const labels = labelKeys(requests).map((key): Column => [`label.${key}`, (request) => textOf(request, key)]);
  const columns = [...COLUMNS, ...labels];
  if (sample !== undefined) columns.push(['sample', () => sample]);
  return [...columns, ...laterColumns(set)];
}

const line = (cells: readonly Cell[]) => `${cells.map(cell).join()}\r\n`;

export function* csvLines(requests: readonly RequestRecord[], set: TraceSet): Generator<string> {
  const columns = columnsOf(requests, set);
  yield line(columns.map(([name]) => name));
  for (const request of requests) yield line(columns.map(([, read]) => read(request)));
}

/** The requests of both sides under one head, each with its `side`. */
export function* comparisonCsvLines(sides: BySide<Side>): Generator<string> {
  const columns = columnsOf([...sides.before.requests, ...sides.after.requests], sides.after.set);
  yield line(['side', ...columns.map(([name]) => name)]);
  for (const side of SIDE_KEYS) {
    for (const request of sides[side].requests) yield line([side, ...columns.map(([, read]) => read(request))]);
  }
}
