/**
 * The table that the OpenTelemetry Collector writes to ClickHouse. The database finds and samples the ids, and then gives
 * those traces' spans. Whatever the user typed goes as a query parameter, and no setting is changed, so a read-only user can pull.
 */
import { InputError } from '../../../core/formats/input-error';
import { asNumber, asText, type JsonObject } from '../../../core/formats/json/values';
import { isoToEpochMs } from '../../../core/formats/time';
import { groupInto } from '../../../core/lists';
import { message } from '../../../core/text/message';
import type { Search } from '../../../protocol/pull';
import { objectIn } from '../client';
import { walkWindows, type Job, type Outcome, type Store } from '../job';
import { AMOUNT_KEY, LEFT_OUT, PROMPT_EVENT, PROMPT_KEY } from '../prompts';
import { PULL_DEFAULTS } from '../settings';
import type { SpanOutline, Window } from '../trace';

/** About 8 MB of reply. */
const IDS_AT_ONCE = 100_000;
/** A form field may have 128 KiB, by ClickHouse's default. */
const LARGEST_PAGE = 3000;
/** UNKNOWN_TABLE and ACCESS_DENIED. */
const NO_SUCH_TABLE = /Code: (60|497)\b/;

type Value = string | number | readonly string[];
type Values = Readonly<Record<string, Value | undefined>>;

/** ClickHouse reads a parameter as it reads a cell of a TSV file. */
const escaped = (text: string) =>
  text.replace(/[\\']/g, '\\$&').replaceAll('\t', '\\t').replaceAll('\n', '\\n').replaceAll('\r', '\\r');

function parameterText(name: string, value: Value): string {
  if (typeof value === 'object') return `[${value.map((item) => `'${escaped(item)}'`).join()}]`;
  // An identifier is taken as it is.
  return typeof value === 'number' || /^(database|table)$/.test(name) ? String(value) : escaped(value);
}

const IN_WINDOW = `Timestamp >= fromUnixTimestamp64Milli({fromMs:Int64}) AND Timestamp < fromUnixTimestamp64Milli({toMs:Int64})`;

/** Left alone, a time is written in the server's zone, and does not say so. */
const inUtc = (time: string) => `concat(replaceOne(toString(${time}, 'UTC'), ' ', 'T'), 'Z')`;

/** SQL for a column of attributes: its keys, its values as text, and the text under one key. */
type AttributeSql = Record<'keys' | 'values', (column: string) => string> & { at(column: string, key: string): string };

/** The Collector has two schemas. */
const ATTRIBUTES: Record<'map' | 'json', AttributeSql> = {
  map: {
    keys: (column) => `mapKeys(${column})`,
    values: (column) => `mapValues(${column})`,
    at: (column, key) => `${column}[${key}]`,
  },
  json: {
    keys: (column) => `JSONAllPaths(${column})`,
    values: (column) => `JSONAllValues(${column})`,
    at: (column, key) => `JSONAllValues(${column})[indexOf(JSONAllPaths(${column}), ${key})]`,
  },
};

const IS_PROMPT_KEY = '(match(key, {promptKey:String}) AND NOT match(key, {amountKey:String}))';

/** Columns that are written out changed get another name first, since an alias would hide them. */
const RENAMED = `Timestamp AS startTime, ResourceAttributes AS ofResource, SpanAttributes AS ofSpan,
  "Events.Timestamp" AS eventTimes, "Events.Name" AS eventNames, "Events.Attributes" AS ofEvents,
  "Links.TraceId" AS linkTraceIds, "Links.SpanId" AS linkSpanIds`;
const UNCHANGED = `TraceId, SpanId, ParentSpanId, TraceState, SpanName, SpanKind, ServiceName, ScopeName, ScopeVersion,
  Duration, StatusCode, StatusMessage`;

function columnsOf({ withPrompts }: Search, { keys, values }: AttributeSql): string {
  // As `withoutPrompt`, in the database.
  const masked = (column: string, isPrompt: string) => `arrayMap((key, value) -> multiIf(
    NOT (${isPrompt}), value,
    JSONType(value, 'stream') = 'Bool', concat('{"stream":', JSONExtractRaw(value, 'stream'), '}'),
    {leftOut:String}), ${keys(column)}, ${values(column)})`;
  const asMap = (column: string, isPrompt?: string) =>
    `mapFromArrays(${keys(column)}, ${isPrompt && !withPrompts ? masked(column, isPrompt) : values(column)})`;
  const ofEvent = asMap('ofEvent', `${IS_PROMPT_KEY} OR match(name, {promptEvent:String})`);
  return `${inUtc('startTime')} AS Timestamp, ${UNCHANGED},
    ${asMap('ofResource')} AS ResourceAttributes, ${asMap('ofSpan', IS_PROMPT_KEY)} AS SpanAttributes,
    arrayMap(time -> ${inUtc('time')}, eventTimes) AS "Events.Timestamp", eventNames AS "Events.Name",
    arrayMap((name, ofEvent) -> ${ofEvent}, eventNames, ofEvents) AS "Events.Attributes",
    linkTraceIds AS "Links.TraceId", linkSpanIds AS "Links.SpanId"`;
}

/** One span must meet them all. The hash is compared as 32 bits, which a double holds exactly. */
function filterOf(
  { service, operation, tags, sample }: Search,
  attributes: AttributeSql,
): { sql: string; values: Values } {
  const conditions = [
    IN_WINDOW,
    "TraceId != ''",
    service && 'ServiceName = {service:String}',
    operation && 'SpanName = {operation:String}',
    sample !== undefined && 'bitShiftRight(cityHash64(TraceId), 32) < {threshold:UInt64}',
  ];
  const values: Record<string, Value | undefined> = {
    service,
    operation,
    threshold: sample && Math.ceil(sample * 2 ** 32),
  };
  Object.entries(tags).forEach(([key, value], at) => {
    if (key === 'error' && value === 'true')
      return void conditions.push("StatusCode IN ('Error', 'STATUS_CODE_ERROR')");
    const isIn = (column: string) => `${attributes.at(column, `{key${at}:String}`)} = {value${at}:String}`;
    conditions.push(`(${isIn('SpanAttributes')} OR ${isIn('ResourceAttributes')})`);
    Object.assign(values, { [`key${at}`]: key, [`value${at}`]: value });
  });
  return { sql: conditions.filter(Boolean).join(' AND '), values };
}

function outlineOf(row: JsonObject): SpanOutline {
  const startMs = isoToEpochMs(asText(row.Timestamp)) ?? NaN;
  const parentId = asText(row.ParentSpanId).replace(/^0+$/, '');
  return { id: asText(row.SpanId), parentId, startMs, endMs: startMs + (asNumber(row.Duration) ?? 0) / 1e6 };
}

class NoSuchTable extends InputError {}

class ClickHousePull {
  /** The Collector keeps each trace's first and last start in a second table. */
  private hasTimesTable = true;
  private attributes = ATTRIBUTES.map;
  private readonly from: string;
  private readonly names: { database: string | undefined; table: string };

  constructor(private readonly job: Job) {
    const [, database, table] = /^(?:([^.]+)\.)?(.+)$/s.exec(job.search.table || PULL_DEFAULTS.table)!;
    this.names = { database, table: table! };
    this.from = database ? '{database:Identifier}.{table:Identifier}' : '{table:Identifier}';
  }

  async run(): Promise<void> {
    const [schema] = await this.select(`SELECT toTypeName(any(SpanAttributes)) AS type FROM ${this.from} WHERE 0`, {});
    if (asText(schema?.type).startsWith('JSON')) this.attributes = ATTRIBUTES.json;
    await walkWindows(this.job, { visit: (window, report) => this.visit(window, report) });
  }

  private async visit(window: Window, report: (share: number) => void): Promise<Outcome> {
    const { search, harvest } = this.job;
    const { sql, values } = filterOf(search, this.attributes);
    const limit = Math.min(IDS_AT_ONCE, (search.limit ?? Infinity) + 1);
    const found = await this.select(
      `SELECT TraceId, toUnixTimestamp64Milli(min(Timestamp)) AS firstMs FROM ${this.from} WHERE ${sql}
        GROUP BY TraceId ORDER BY firstMs, TraceId LIMIT {limit:UInt64}`,
      { ...values, ...window, limit },
    );
    const isFull = found.length >= limit;
    const fresh = found.filter(({ TraceId }) => !harvest.has(asText(TraceId))).slice(0, harvest.room);
    const pageSize = Math.min(this.job.pageSize, LARGEST_PAGE);
    for (let at = 0; at < fresh.length; at += pageSize) {
      const page = fresh.slice(at, at + pageSize);
      const matched = { fromMs: Number(page[0]!.firstMs), toMs: Number(page.at(-1)!.firstMs) };
      await this.save(
        page.map(({ TraceId }) => asText(TraceId)),
        matched,
      );
      report((matched.toMs - window.fromMs) / (window.toMs - window.fromMs));
    }
    return isFull ? 'full' : 'whole';
  }

  async services(): Promise<string[]> {
    const { sinceEpochMs: fromMs, untilEpochMs: toMs } = this.job.search;
    const rows = await this.select(`SELECT DISTINCT ServiceName FROM ${this.from} WHERE ${IN_WINDOW} LIMIT 10000`, {
      fromMs,
      toMs,
    });
    return rows.map(({ ServiceName }) => asText(ServiceName));
  }

  private async save(ids: readonly string[], matched: Window): Promise<void> {
    const { search, harvest } = this.job;
    const { marginMs = PULL_DEFAULTS.marginMs } = search;
    const times = await this.timesOf(ids);
    const around = { fromMs: matched.fromMs - marginMs, toMs: matched.toMs + marginMs + 1 };
    const searched = ids
      .map((id) => times.get(id) ?? around)
      .reduce((a, b) => ({ fromMs: Math.min(a.fromMs, b.fromMs), toMs: Math.max(a.toMs, b.toMs) }));
    const rows = await this.select(
      `SELECT ${columnsOf(search, this.attributes)} FROM (
        SELECT ${UNCHANGED}, ${RENAMED} FROM ${this.from} WHERE ${IN_WINDOW} AND TraceId IN {ids:Array(String)})`,
      { ...searched, ids, promptKey: PROMPT_KEY, amountKey: AMOUNT_KEY, promptEvent: PROMPT_EVENT, leftOut: LEFT_OUT },
    );
    const byTrace = groupInto(rows, ({ TraceId }) => asText(TraceId));
    for (const id of ids) {
      const data = byTrace.get(id);
      if (data)
        harvest.addTrace({
          id,
          record: { data },
          spans: data.map(outlineOf),
          searched: times.has(id) ? undefined : searched,
        });
    }
  }

  /** When the spans of each trace start. That table has whole seconds. */
  private async timesOf(ids: readonly string[]): Promise<Map<string, Window>> {
    if (!this.hasTimesTable) return new Map();
    try {
      const rows = await this.select(
        `SELECT TraceId, toUnixTimestamp(min(Start)) AS first, toUnixTimestamp(max(End)) AS last FROM ${this.from}
          WHERE TraceId IN {ids:Array(String)} GROUP BY TraceId`,
        { ids, table: `${this.names.table}_trace_id_ts` },
      );
      return new Map(
        rows.map(({ TraceId, first, last }) => [
          asText(TraceId),
          { fromMs: Number(first) * 1000, toMs: (Number(last) + 1) * 1000 },
        ]),
      );
    } catch (error) {
      if (!(error instanceof NoSuchTable)) throw error;
      this.hasTimesTable = false;
      return new Map();
    }
  }

  private async select(sql: string, values: Values): Promise<JsonObject[]> {
    const { client } = this.job;
    const parameters = Object.entries({ ...this.names, ...values }).map(([name, value]) => [
      `param_${name}`,
      value === undefined ? undefined : parameterText(name, value),
    ]);
    const reply = await client.post('/', { query: `${sql} FORMAT JSONEachRow`, ...Object.fromEntries(parameters) });
    if (reply.status !== 200) {
      const error = client.unexpected(reply);
      throw NO_SUCH_TABLE.test(reply.text) ? new NoSuchTable(error.text) : error;
    }
    const rows = reply.text.split('\n').filter(Boolean).map(objectIn);
    if (rows.every((row) => ['TraceId', 'ServiceName', 'type'].some((column) => column in row))) return rows;
    // An error that comes once rows have been sent follows them, under status 200.
    const fault = /Code: \d+\. DB::Exception.*/.exec(reply.text.slice(-4096))?.[0];
    if (!fault) throw client.unexpected(reply);
    throw new InputError(
      message('ClickHouse failed partway through a reply: {message}', { message: client.quote(fault) }),
    );
  }
}

export const clickHouse: Store = {
  pull: (job) => new ClickHousePull(job).run(),
  services: (job) => new ClickHousePull(job).services(),
};
