/** The real ClickHouse engine, in this process, behind a stand-in for its HTTP interface. */
import { createRequire } from 'node:module';
import { onTestFinished } from 'vitest';
import { scratchPath } from '../support/loopback';
import { standIn } from '../support/stores/stand-in';
import { tool } from './tools';

const literal = (text) => `'${text.replace(/[\\']/g, '\\$&')}'`;

/** The Collector's columns and order, in a zone that is not UTC. */
const tableSql = (name, attributes) => `CREATE TABLE ${name} (
  Timestamp DateTime64(9, 'Asia/Tokyo'), TraceId String, SpanId String, ParentSpanId String, TraceState String,
  SpanName LowCardinality(String), SpanKind LowCardinality(String), ServiceName LowCardinality(String),
  ResourceAttributes ${attributes}, ScopeName String, ScopeVersion String, SpanAttributes ${attributes},
  Duration UInt64, StatusCode LowCardinality(String), StatusMessage String,
  Events Nested (Timestamp DateTime64(9, 'Asia/Tokyo'), Name LowCardinality(String), Attributes ${attributes}),
  Links Nested (TraceId String, SpanId String, TraceState String, Attributes ${attributes}),
  INDEX by_trace TraceId TYPE bloom_filter(0.001) GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toDate(Timestamp) ORDER BY (ServiceName, SpanName, toDateTime(Timestamp))`;

export async function clickHouseEngine() {
  const { Session } = createRequire(import.meta.url)(tool('TTFT_CHDB'));
  const session = new Session(scratchPath('data'));
  onTestFinished(() => session.close());
  const sql = (text) => session.query(text, 'JSONEachRow');
  sql(`SET date_time_input_format = 'best_effort'`);
  const sent = { bytes: 0 };
  const store = await standIn((_, { query, ...parameters }) => {
    try {
      // The engine gets each parameter's text as it came, and binds it.
      for (const [name, text] of Object.entries(parameters)) sql(`SET ${name} = ${literal(text)}`);
      const rows = sql(query);
      sent.bytes += Buffer.byteLength(rows);
      return rows;
    } catch (error) {
      return [400, error.message];
    }
  });
  return {
    store,
    sql,
    sent,
    create: (name, attributes = 'Map(LowCardinality(String), String)') => sql(tableSql(name, attributes)),
    insert: (name, rows) =>
      session.insert({
        table: name,
        values: rows.map((row) => JSON.stringify(row)).join('\n'),
        format: 'JSONEachRow',
        settings: { date_time_input_format: 'best_effort' },
      }),
    /** What the Collector's materialised view keeps. */
    indexTimes: (name) =>
      sql(`CREATE TABLE ${name}_trace_id_ts ENGINE = MergeTree ORDER BY (TraceId, Start) AS
        SELECT TraceId, min(toDateTime(Timestamp)) AS Start, max(toDateTime(Timestamp)) AS End FROM ${name} GROUP BY TraceId`),
  };
}
