/** One span's attributes and events. Private values are left out, and `reveal` gives them one at a time. */
import type { Config } from '../../core/config/schema';
import type { OpenQuestion, RequestRecord } from '../../core/model/request';
import type { TimelineRow } from '../../core/model/timeline';
import { isPublic } from '../../core/labels/values';
import { isPublicEventName, printable, safeName } from '../../core/privacy';
import { codeLocationOf } from '../../core/requests/code-location';
import type { Attributes, AttributeValue, Span, SpanEvent } from '../../core/store/types';
import { message, UserError } from '../../core/text/message';
import { pieceOf } from '../../core/views/bars';
import { fileName } from '../../core/views/problems';
import type { Queries, RowRef } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Capped, Field, SpanCorrection, SpanDetails } from '../../protocol/replies';
import { attributesOf, readLongValue } from '../input';
import { eventSettingName, eventTitle } from './event-names';
import type { Explorer } from './explorer';
import { capped } from './lists';
import { spanAt } from './waterfall';
import { waterfallRow } from './waterfall-rows';

/** A reply does not grow with the span. Longer values are fetched by a click. */
const LIMITS = { fields: 200, events: 100, eventFields: 30, segments: 12, shownChars: 300, revealedChars: 100_000 };

const OF_WHICH_CALL: readonly OpenQuestion[] = ['which-call', 'spoke-before-tool'];

/** Stands for an event's own name, where that is private. */
const HIDDEN_NAME = Symbol('name');
type Entry = readonly [key: string | typeof HIDDEN_NAME, value: AttributeValue];

function entriesOf(owner: Attributes | SpanEvent): Entry[] {
  const hidesName = 'isLog' in owner && !isPublicEventName(owner.name);
  return [...(hidesName ? [[HIDDEN_NAME, owner.name] as const] : []), ...owner.entries()];
}

function fieldOf([key, value]: Entry, config: Config): Field {
  const name = key === HIDDEN_NAME ? message('name') : safeName(key);
  if (typeof value === 'object' && 'long' in value) return { key: name, value: null, bytes: value.bytes };
  const text = typeof value === 'object' ? value.join(', ') : String(value);
  const shown = key !== HIDDEN_NAME && text.length <= LIMITS.shownChars && isPublic(key, value, config);
  return { key: name, value: shown ? printable(text) : null, bytes: null };
}

function sourceOf(span: Span): string | null {
  const location = codeLocationOf(span);
  const name = location && safeName(fileName(location.path));
  return location && (location.line === null ? name : `${name}:${location.line}`);
}

function correctionsOf(request: RequestRecord, row: TimelineRow, span: Span): SpanCorrection[] {
  if (span.type === 'har-entry') return request.llm ? [] : ['answer-route'];
  if (span.type !== 'span' || row.reported) return [];
  // Choosing the call that was only taken to answer settles the question.
  const isSettled = row.isAnsweringCall && !request.openQuestions.some((open) => OF_WHICH_CALL.includes(open));
  if (row.isModelCall) return row.callPosition === null || isSettled ? [] : ['answering-call'];
  if (row.parent >= 0) return ['model-call', 'turn'];
  return request.llm ? [] : ['model-call'];
}

export function spanDetails(explorer: Explorer, ref: RowRef): SpanDetails {
  const request = explorer.request(ref.id);
  const { row, span } = spanAt(explorer, ref);
  const fieldsOf = (owner: Attributes, limit = LIMITS.fields): Capped<Field> =>
    capped(entriesOf(owner), limit, (entry) => fieldOf(entry, explorer.set.config));
  const largest = explorer.timeline(request).segmentsByRow[ref.index]!.toSorted((a, b) => b.ms - a.ms);
  return {
    row: waterfallRow(explorer, request, { index: ref.index, repeats: 1, end: ref.index + 1 }),
    spanId: span.type === 'span' && !row.reported ? safeId(span.id) : '',
    fields: fieldsOf(span),
    resource: fieldsOf(span.resource),
    events: capped(row.reported ? [] : span.events(), LIMITS.events, (event) => ({
      name: eventTitle(event),
      offsetMs: event.timeMs - span.startMs,
      isLog: event.isLog,
      fields: fieldsOf(event, LIMITS.eventFields),
      canBeFirstContent: eventSettingName(span, event) !== null,
    })),
    ledger: largest
      .filter(({ ms }) => ms > 0)
      .slice(0, LIMITS.segments)
      .map(pieceOf),
    source: sourceOf(span),
    corrections: correctionsOf(request, row, span),
  };
}

const safeId = (id: string) => printable(id.slice(0, 64));

export async function reveal(explorer: Explorer, params: Params<Queries, 'reveal'>, signal: AbortSignal) {
  const { owner, position } = params;
  const { span } = spanAt(explorer, params);
  const holder = attributesOf(span, owner);
  const entry = holder && entriesOf(holder)[position];
  if (!entry) throw new UserError(message('There is no such attribute.'));
  const [key, value] = entry;
  const address = { row: span.row, owner };
  const text =
    key === HIDDEN_NAME ? String(value) : await readLongValue(explorer.set.input, { ...address, key }, signal);
  return { text: text.slice(0, LIMITS.revealedChars), cut: text.length > LIMITS.revealedChars };
}
