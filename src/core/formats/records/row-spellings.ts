/** How tools that dump flat rows spell a span's fields. Case and punctuation do not count: `Span_ID` is `spanid`. */
import { memoized } from '../../text/memoized';
import type { JsonObject } from '../json/values';
import { NS } from '../time';

/** Of several spellings in one row, the first listed counts, and the others are attributes. */
const SPELLINGS = {
  traceId: 'traceid contexttraceid trace',
  id: 'spanid contextspanid id',
  context: 'context spancontext',
  parent: 'parentspanid parentid parentspancontext parentspan parent',
  name: 'spanname name operationname operation',
  kind: 'spankind kind',
  service: 'servicename service',
  start: 'starttime start startedat starttimestamp startts begin begintime timestamp time ts',
  end: 'endtime end endedat endtimestamp endts finishedat finishtime completedat stoptime',
  duration: 'duration elapsed latency dur',
  status: 'statuscode otelstatuscode status',
  statusMessage: 'statusmessage statusdescription',
  error: 'iserror haserror error',
  attributes: 'spanattributes attributes attrs tags',
  resource: 'resourceattributes resource',
  scope: 'instrumentationscope instrumentationlibrary scope',
  scopeName: 'scopename otelscopename',
  scopeVersion: 'scopeversion otelscopeversion',
  traceState: 'tracestate',
  droppedEvents: 'droppedeventscount droppedevents',
  events: 'events spanevents',
  eventTimes: 'eventstimestamp',
  eventNames: 'eventsname',
  eventAttributes: 'eventsattributes',
  links: 'links spanlinks',
  linkTraceIds: 'linkstraceid',
  linkSpanIds: 'linksspanid',
  linkStates: 'linkstracestate',
  linkAttributes: 'linksattributes',
  children: 'children childspans',
};

/** What may follow the name of a time, as in `start_time_unix_nano` or `durationMs`. */
const UNITS: readonly [endings: string, unitNs: number | undefined][] = [
  ['ns nano nanos nanoseconds', NS.nanos],
  ['us micro micros microseconds', NS.micros],
  ['ms milli millis milliseconds', NS.millis],
  ['s sec secs seconds', NS.seconds],
  ['iso utc', undefined],
];

export type Field = keyof typeof SPELLINGS;

interface Spelling {
  readonly field: Field;
  readonly rank: number;
  readonly unitNs?: number;
}

const wordsOf = (list: string) => list.split(' ');

const BY_NAME = new Map<string, Spelling>();
for (const [field, names] of Object.entries(SPELLINGS) as [Field, string][]) {
  wordsOf(names).forEach((name, rank) => {
    BY_NAME.set(name, { field, rank });
    if (field !== 'start' && field !== 'end' && field !== 'duration') return;
    for (const [endings, unitNs] of UNITS) {
      for (const ending of wordsOf(endings)) BY_NAME.set(name + ending, { field, rank: rank - 0.5, unitNs });
    }
  });
}

const spellingOf = memoized((key) => BY_NAME.get(key.toLowerCase().replace(/[^a-z0-9]|unix|epoch/g, '')) ?? null);

/** An object's members by what they mean. */
export class Row {
  private readonly found = new Map<Field, Spelling & { key: string }>();

  constructor(readonly record: JsonObject) {
    for (const key of Object.keys(record)) {
      const spelling = spellingOf(key);
      if (spelling && spelling.rank < (this.found.get(spelling.field)?.rank ?? Infinity))
        this.found.set(spelling.field, { ...spelling, key });
    }
  }

  has(field: Field): boolean {
    return this.found.has(field);
  }

  get(field: Field): unknown {
    const key = this.found.get(field)?.key;
    return key === undefined ? undefined : (this.record[key] ?? undefined);
  }

  /** The unit that the field's name gives. */
  unitNs(field: Field): number | undefined {
    return this.found.get(field)?.unitNs;
  }

  /** The members that are none of the fields. */
  others(): [string, unknown][] {
    return Object.entries(this.record).filter(([key]) => {
      const spelling = spellingOf(key);
      return !spelling || this.found.get(spelling.field)!.key !== key;
    });
  }
}
