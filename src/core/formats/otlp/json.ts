/** OTLP JSON in every dialect, Tempo's and Grafana's included: request, resource groups, scope groups, records. */
import type { StoreBuilder } from '../../store/builder';
import type { Place } from '../../store/problems';
import { asDamage } from '../damage';
import type { JsonCursor } from '../json/cursor';
import { asObject, type JsonObject } from '../json/values';
import { Vocabulary } from '../json/vocabulary';
import { readOtlpMetric } from '../metrics/otlp-metric';
import { RecordReader, REQUEST_KEYS } from './json-records';
import { backfill } from './model';

const SCOPE_LIST_KEYS = ['Spans', 'Logs', 'Metrics'].flatMap((signal) => [
  `scope${signal}`,
  `instrumentationLibrary${signal}`,
]);
const SCOPE_KEYS = ['scope', 'instrumentationLibrary'];
const RECORD_LIST_KEYS = ['spans', 'logRecords', 'logs', 'metrics'];

export const OTLP_KEYS = [...REQUEST_KEYS, ...SCOPE_LIST_KEYS, ...SCOPE_KEYS, ...RECORD_LIST_KEYS];
const WORDS = new Vocabulary([...OTLP_KEYS, 'resource', 'schemaUrl']);

export const isRequestKey = (key: string): boolean => REQUEST_KEYS.includes(key);
export const isScopeListKey = (key: string): boolean => SCOPE_LIST_KEYS.includes(key);
export const isScopeKey = (key: string): boolean => SCOPE_KEYS.includes(key);

/** A span outside its request, as in what follows the damage in a document. */
export const isLoneSpan = (record: JsonObject): boolean =>
  ('startTimeUnixNano' in record || 'start_time_unix_nano' in record) && ('spanId' in record || 'span_id' in record);

export class OtlpJsonReader {
  private readonly records: RecordReader;
  // Those of the groups being read. They outlast damage, so the spans after it keep them.
  private resource = 0;
  private scope = 0;
  /** They wait for the end of their group, since its resource may be written after them. */
  private readonly metrics: { metric: JsonObject; place: Place }[] = [];

  constructor(
    private readonly cursor: JsonCursor,
    private readonly builder: StoreBuilder,
  ) {
    this.records = new RecordReader(cursor, builder);
  }

  /** Before another file. */
  leaveGroups(): void {
    this.resource = this.scope = 0;
  }

  /** The list under one of a request's keys. */
  *readResourceGroups(): Generator<void> {
    const { cursor } = this;
    for (let more = cursor.firstItem(); more; more = cursor.nextItem()) yield* this.readResourceGroup();
  }

  *readResourceGroup(): Generator<void> {
    const { cursor } = this;
    const { records } = this.builder.tables;
    const first = records.length;
    this.resource = 0;
    cursor.release();
    try {
      for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
        if (key === 'resource') {
          this.readLeaf(key);
          backfill(records.resource, first, this.resource);
        } else if (isScopeListKey(key)) {
          for (let more = cursor.firstItem(); more; more = cursor.nextItem()) yield* this.readScopeGroup(true);
        } else this.records.skipMember(key);
      }
    } finally {
      this.commitMetrics();
    }
    this.resource = 0;
  }

  *readScopeGroup(isInResourceGroup = false): Generator<void> {
    const { cursor } = this;
    const { records } = this.builder.tables;
    const first = records.length;
    this.scope = 0;
    cursor.release();
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (isScopeKey(key)) {
        this.readLeaf('scope');
        backfill(records.scope, first, this.scope);
      } else if (RECORD_LIST_KEYS.includes(key)) {
        for (let more = cursor.firstItem(); more; more = cursor.nextItem()) {
          this.readLeaf(key);
          if (!isInResourceGroup) this.commitMetrics();
          if (cursor.isPauseDue()) yield;
        }
      } else this.records.skipMember(key);
    }
    this.scope = 0;
  }

  /** Reads the value that belongs under a key. Damage costs only that value, as long as its end can be found. */
  readLeaf(key: string): void {
    const { cursor, builder, records } = this;
    cursor.peek();
    cursor.release();
    builder.begin();
    try {
      if (key === 'spans') records.readSpan(this.resource, this.scope);
      else if (key === 'resource') this.resource = records.readResource();
      else if (key === 'scope') this.scope = records.readScope();
      else if (key === 'metrics') this.readMetric();
      else records.readLog();
    } catch (thrown) {
      builder.discard();
      const damage = asDamage(thrown);
      if (damage.kind !== 'damaged' || !cursor.skipDamagedValue()) throw damage;
      builder.file.problems.note('damaged', cursor.markPlace);
    }
    cursor.release();
  }

  private readMetric(): void {
    const { cursor } = this;
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) this.records.skipMember(key);
    this.metrics.push({ metric: asObject(cursor.parseFrom(cursor.mark)), place: cursor.markPlace });
  }

  private commitMetrics(): void {
    for (const { metric, place } of this.metrics.splice(0)) readOtlpMetric(this.builder, metric, this.resource, place);
  }
}
