import { JsonMetricsSerializer, ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { AggregationTemporality, AggregationType, MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { otlpLineOfPage } from '../../../src/core/formats/metrics/page-to-otlp';
import { protobufToJson } from '../../../src/core/formats/otlp/protobuf-to-json';
import { setFromText } from '../../../src/core/open';
import { renderReport } from '../../../src/core/report';
import { PLAIN_STYLE } from '../../../src/core/report/document';
import { analysisJson } from '../../../src/core/report/json';
import { buildSet } from '../../../src/core/requests';
import { shareable } from '../../../src/core/requests/shareable';
import { levelOf, Times } from '../../../src/core/series/reading';
import { over, reply, START_MS, turns } from '../../support/metrics';
import { messagesOf, read } from '../formats/support';

const TRACES = turns(over(10, (at) => ({ atMs: at * 1000, firstMs: 200 })));
const open = (...contents) => buildSet(read(TRACES, ...contents));
const problemsOf = (set) => messagesOf(set);
/** Seconds from the start, and the value. */
const pairsOf = (series) => {
  const { epochMs, values } = series.points();
  return Array.from(epochMs, (ms, at) => [(ms - START_MS) / 1000, values[at]]);
};
const valuesOf = (series) => pairsOf(series).map(([, value]) => value);
const WAITING = 'vllm:num_requests_waiting';

describe('a reply of Prometheus', () => {
  it('is joined with others, in any order and overlapping', () => {
    const lines = [reply([[WAITING, {}, [2, 3]]], { fromS: 2 }), reply([[WAITING, {}, [0, 1, 2]]])];
    const set = open(lines.join('\n'));
    expect(set.series.map(valuesOf)).toEqual([[0, 1, 2, 3]]);
    expect([set.input.files[1].format, problemsOf(set)]).toEqual(['prometheus', []]);
  });

  it.each([
    [reply([]), /no series in it/],
    [reply([[WAITING, {}, ['NaN', 'NaN']]]), /each value is NaN/],
    ['{"status":"error","errorType":"bad_data","error":"parse error"}', /an error that Prometheus gave/],
  ])('says why it is of no use: %s', (content, reason) => {
    expect(problemsOf(open(content))).toEqual([expect.stringMatching(reason)]);
  });

  it('may be a vector, with NaN for no value', () => {
    const vector = (second, value) => ({
      status: 'success',
      data: {
        resultType: 'vector',
        result: [{ metric: { __name__: 'sglang_num_queue_reqs' }, value: [START_MS / 1000 + second, value] }],
      },
    });
    const [series] = open(vector(0.5, '4'), vector(1.5, 'NaN')).series;
    expect([series.use, pairsOf(series)]).toEqual([
      'waiting',
      [
        [0.5, 4],
        [1.5, NaN],
      ],
    ]);
  });

  it('with no name goes by its file, to which the settings can give a meaning', () => {
    const config = { ...DEFAULT_CONFIG, names: { ...DEFAULT_CONFIG.names, series: { 'text-2': 'waiting' } } };
    const files = [TRACES, reply([[undefined, {}, [1, 2]]])];
    expect([setFromText(files).series[0].use, setFromText(files, config).series[0].use]).toEqual(['other', 'waiting']);
  });
});

describe('saved pages', () => {
  const page = (value) =>
    `# HELP ${WAITING} Since 2020-01-01 00:00:00\n# TYPE ${WAITING} gauge\n${WAITING}{model_name="a \\"b\\"}"} ${value}\n`;

  it.each([
    '# 2026-09-21T14:00:03.000Z',
    '2026-09-21T16:00:03+02:00',
    '2026-09-21 09:00:03,000000000-05:00',
    'Mon Sep 21 14:00:03 UTC 2026',
    'Mon Sep 21 07:00:03 AM PDT 2026',
    'Mon 21 Sep 2026 04:00:03 PM CEST',
    'Mon, 21 Sep 2026 22:00:03 +0800',
    'Date: Mon, 21 Sep 2026 14:00:03 GMT',
    '2026年 09月 21日 星期一 22:00:03 CST',
    '=== 2026-09-21T14:00:03Z ===',
    '[2026-09-21T14:00:03Z]',
    `${START_MS / 1000 + 3}`,
    `# scraped at ${START_MS / 1000 + 3}.000000000`,
    `timestamp ${START_MS + 3000}`,
    `--- ts=${START_MS + 3000}000000`,
  ])('take their time from the line %s', (line) => {
    const set = open(`${line}\n${page(7)}`);
    expect([set.series.map(pairsOf), problemsOf(set)]).toEqual([[[[3, 7]]], []]);
  });

  it('may have timestamps in milliseconds, or in seconds as OpenMetrics does', () => {
    const set = open(
      `${WAITING} 1.0e+00 ${START_MS}\r\n${WAITING} 2 ${START_MS / 1000 + 1.5} # {trace_id="a"} 1\n# EOF\n`,
    );
    expect(pairsOf(set.series[0])).toEqual([
      [0, 1],
      [1.5, 2],
    ]);
  });

  it('say when a time has no zone, and when a page has no time', () => {
    const set = open(`2026-09-21 14:00:01\n${page(1)}${page(2)}`);
    expect(pairsOf(set.series[0])).toEqual([[1, 1]]);
    expect(problemsOf(set)).toEqual([
      expect.stringMatching(/no time were skipped: 1, at line 7/),
      expect.stringMatching(/no zone/),
    ]);
    expect(problemsOf(open(page(1)))).toEqual([expect.stringMatching(/date -u.*--scrape/)]);
  });

  it('of two engines stay two series, and those of one engine in several files become one', () => {
    const pages = (...points) =>
      points.map(([second, value]) => `${START_MS + second * 1000}\n${page(value)}`).join('');
    const [first, second] = [pages([0, 1], [2, 1]), pages([1, 5], [3, 5])];
    expect(open(first, second).series.map(valuesOf)).toEqual([
      [1, 1],
      [5, 5],
    ]);
    expect(open(first, pages([4, 2], [6, 2]), first).series.map(valuesOf)).toEqual([[1, 1, 2, 2]]);
  });
});

describe("Grafana's CSV", () => {
  const rows = [
    ['Time', '"vllm:kv_cache_usage_perc{engine=""0"", model_name=""m""}"', 'Num Waiting', 'p99'],
    ['2026-09-21 14:00:00', '45%', '0', '950 ms'],
    ['2026-09-21 14:00:05', '', '1.2 K', '1.2 s'],
  ];
  const table = (delimiter) => rows.map((row) => row.join(delimiter)).join('\r\n');

  it.each([
    ['as it is', `\ufeff${table(',')}`],
    ['for Excel', `sep=,\r\n${table(',')}`],
    ['in UTF-16 with tabs', Buffer.from(`\ufeff${table('\t')}`, 'utf16le')],
  ])('is read %s, with units', (_, content) => {
    const set = open(content);
    expect(set.series.map((series) => [series.use, valuesOf(series)])).toEqual([
      ['waiting', [0, 1200]],
      ['kv-cache', [0.45]],
      ['other', [expect.closeTo(0.95), 1.2]],
    ]);
    expect(problemsOf(set)).toEqual([expect.stringMatching(/no zone/)]);
  });

  it.each([
    ['950\u00a0ms', 0.95],
    ['0,95', 0.95],
    ['0,950', 0.95],
    ['12,5%', 0.125],
    ['1,200.5', 1200.5],
  ])('reads the cell %s as %s', (cell, value) => {
    const [series] = open(` Time \tp99\n${START_MS}\t${cell}\n`).series;
    expect(valuesOf(series)).toEqual([expect.closeTo(value)]);
  });

  it('may have a column for each label', () => {
    const lines = [0, 1].flatMap((second) =>
      [0, 1].map((engine) => `${START_MS + second * 1000},${WAITING},gpu-${engine},${10 * engine + second}`),
    );
    const { series } = open(`Time,__name__,instance,Value\n${lines.join('\n')}\n`);
    expect(series.map((one) => [one.use, one.labels.instance, valuesOf(one)])).toEqual([
      ['waiting', 'gpu-0', [0, 1]],
      ['waiting', 'gpu-1', [10, 11]],
    ]);
  });

  it.each([
    ['GPU Cache Usage', 'kv-cache'],
    ['sum(rate(vllm:num_preemptions_total[1m]))', 'preemptions'],
    ['rate(vllm:num_preemptions_total[1m]) * 60', 'other'],
    ['rate(vllm:prefix_cache_hits_total[1m])', 'other'],
  ])('takes the legend %s for %s', (legend, use) => {
    const [series] = open(`Time,${legend}\n${START_MS},0.5\n`).series;
    expect([series.use, valuesOf(series)]).toEqual([use, [0.5]]);
  });

  it('is refused with advice where day and month cannot be told apart', () => {
    expect(problemsOf(open('Time,Num Waiting\n9/10/2026 14:00:00,3\n'))).toEqual([
      expect.stringMatching(/Formatted data/),
    ]);
  });

  it('may have raw times, a query as its legend, and a row for each value', () => {
    const set = open(
      `Time,Metric,Value\n${START_MS},sum(${WAITING}),3\n${START_MS + 1000},sum(${WAITING}),4\nbroken\n`,
    );
    expect([set.series[0].use, valuesOf(set.series[0])]).toEqual(['waiting', [3, 4]]);
    expect(problemsOf(set)).toEqual([expect.stringMatching(/do not fit the header.*line 4/)]);
  });
});

describe('OTLP metrics from the SDK', () => {
  async function exported(temporality, type) {
    vi.useFakeTimers({ now: START_MS, toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const reader = new (class extends MetricReader {
      async onShutdown() {}
      async onForceFlush() {}
    })({ aggregationTemporalitySelector: () => temporality });
    const views = [{ instrumentName: 'db.*', aggregation: { type } }];
    const meter = new MeterProvider({ readers: [reader], views }).getMeter('test');
    const pool = meter.createHistogram('db.client.connection.wait_time', { unit: 'ms' });
    const [delay, jobs] = [
      meter.createGauge('nodejs.eventloop.delay.p99', { unit: 's' }),
      meter.createCounter('jobs', { valueType: 0 }),
    ];
    const exports = [];
    for (const [second, waitsMs] of [
      [2, [10]],
      [4, [100, 300]],
      [6, [40]],
    ]) {
      for (const ms of waitsMs) pool.record(ms);
      delay.record(second / 100);
      jobs.add(second);
      vi.setSystemTime(START_MS + second * 1000);
      exports.push((await reader.collect()).resourceMetrics);
    }
    return exports;
  }

  it.each([
    ['cumulative', AggregationTemporality.CUMULATIVE, AggregationType.EXPLICIT_BUCKET_HISTOGRAM],
    ['delta and exponential', AggregationTemporality.DELTA, AggregationType.EXPONENTIAL_HISTOGRAM],
  ])('give means and rates when %s, in JSON and in protobuf', async (_, temporality, type) => {
    const exports = await exported(temporality, type);
    const [json, protobuf] = [JsonMetricsSerializer, ProtobufMetricsSerializer].map((serializer) =>
      exports.map((one) => serializer.serializeRequest(one)),
    );
    for (const parts of [json, protobuf]) {
      const { series } = open(Buffer.concat(parts));
      expect(series.map((one) => [one.use, one.unit, pairsOf(one).slice(-2)])).toEqual([
        [
          'pool-wait',
          'seconds',
          [
            [4, expect.closeTo(0.2)],
            [6, expect.closeTo(0.04)],
          ],
        ],
        [
          'event-loop-delay',
          'seconds',
          [
            [4, 0.04],
            [6, 0.06],
          ],
        ],
        [
          'other',
          'per-second',
          [
            [4, 2],
            [6, 3],
          ],
        ],
      ]);
    }
    const bucketsIn = (request) => {
      const { histogram, exponentialHistogram } = request.resourceMetrics[0].scopeMetrics[0].metrics[0];
      const [{ bucketCounts, explicitBounds, positive }] = (histogram ?? exponentialHistogram).dataPoints;
      return [(bucketCounts ?? positive.bucketCounts).map(Number), explicitBounds ?? positive.offset];
    };
    expect(bucketsIn(protobufToJson(protobuf[1], 'metrics'))).toEqual(
      bucketsIn(JSON.parse(Buffer.from(json[1]).toString())),
    );
  });
});

describe('what a series reads', () => {
  const whole = new Times([[START_MS, START_MS + 60_000]]);

  it('is a rate for a counter, over a restart too, and nothing over a gap', () => {
    const [series] = open(reply([['vllm:num_preemptions_total', {}, [10, 12, 1, 1, null, null, null, 50]]])).series;
    expect(valuesOf(series)).toEqual([NaN, 2, 1, 0, NaN]);
  });

  it('is the share of hits, over all their sources', () => {
    const set = open(
      reply([
        ['sglang:cached_tokens_total', { cache_source: 'device' }, [0, 30, 30, 30]],
        ['sglang:cached_tokens_total', { cache_source: 'host' }, [0, 20, 50, 50]],
        ['sglang:prompt_tokens_total', {}, [0, 100, 400, 400]],
      ]),
    );
    expect([set.series[0].use, valuesOf(set.series[0])]).toEqual(['prefix-cache', [NaN, 0.5, 0.1, NaN]]);
    expect(levelOf([set.series[0]], whole).mean).toBeCloseTo(80 / 400);
  });

  it('adds up instances, but not ranks, old names or the parts of a gauge', () => {
    const { series } = open(
      reply([
        ['sglang:num_queue_reqs', { instance: 'a', tp_rank: '0' }, [2, 2]],
        ['sglang:num_queue_reqs', { instance: 'a', tp_rank: '1' }, [2, 2]],
        [WAITING, { instance: 'b' }, [3, 3]],
        [`${WAITING}_by_reason`, { instance: 'b', reason: 'capacity' }, [3, 3]],
        ['vllm:gpu_cache_usage_perc', { instance: 'b' }, [50, 50]],
        ['vllm:kv_cache_usage_perc', { instance: 'b' }, [50, 50]],
      ]),
    );
    const of = (use) => series.filter((one) => one.use === use);
    expect(levelOf(of('waiting'), whole).mean).toBe(5);
    expect(of('kv-cache').map((one) => [one.name, valuesOf(one)])).toEqual([['vllm:kv_cache_usage_perc', [0.5, 0.5]]]);
  });
});

it('gives both ranges where metrics do not overlap the traces', () => {
  expect(problemsOf(open(reply([[WAITING, {}, [1, 2]]], { fromS: 7200 })))).toEqual([
    expect.stringMatching(
      /2026-09-21 16:00:00 to 2026-09-21 16:00:01 UTC.*2026-09-21 14:00:00 to 2026-09-21 14:00:09 UTC/,
    ),
  ]);
});

it('says what to do with metrics alone', () => {
  expect(() => read(reply([[WAITING, {}, [1]]]))).toThrow(/only metrics.*together with the traces/);
});

it('keeps private labels out, and gives stand-ins for unknown ones and for legends in what is shared', () => {
  const labels = {
    instance: 'gpu-1:8000',
    user: 'okafor',
    api_key: 'k1',
    desk: 'falcon',
    model_name: '/home/okafor/m',
  };
  const set = open(reply([[WAITING, labels, [1, 2]]]), `Time,Okafor Ltd\n${START_MS},1\n`);
  expect(set.series[0].labels).toEqual({ instance: 'gpu-1:8000', desk: 'falcon', model: '~/m' });
  expect(JSON.stringify(shareable(set).series)).not.toMatch(/okafor|falcon|k1/i);
  expect(shareable(set).series[0].labels.instance).toBe('gpu-1:8000');
});

it('hides what the settings declare private, under the keys that Prometheus gives it', () => {
  const attributes = { model: 'private', service: 'private', route: 'private', 'tenant.id': 'private' };
  const config = { ...DEFAULT_CONFIG, names: { ...DEFAULT_CONFIG.names, attributes } };
  const labels = { model_name: 'local', job: 'app', http_route: '/answer', tenant_id: 'acme' };
  const { series, requests } = setFromText([TRACES, reply([[WAITING, labels, [1, 2]]])], config);
  expect(series[0].labels).toEqual({ model: requests[0].labels.model, job: requests[0].labels.service });
  expect(JSON.stringify(series[0].labels)).not.toMatch(/local|app/);
});

it('analyses the traces whatever damage the metrics have', () => {
  const pages = over(
    10,
    (second) => `# ${START_MS + second * 1000}\n${WAITING}{a="b"} ${second}\nx_sum ${second}\nx_count 3\n`,
  );
  const texts = [
    reply([[WAITING, { a: 'b' }, over(10, (second) => second % 3)]]),
    pages.join(''),
    `Time,${WAITING}\n${over(10, (second) => `${START_MS + second * 1000},${second}\n`).join('')}`,
    pages
      .map((page, second) => otlpLineOfPage({ page, epochMs: START_MS + second * 1000, instance: 'a' }, () => true))
      .join('\n'),
  ];
  const edit = fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom('', '"', '\n', '9e99', '-', '{', ',', 'null', '0'));
  fc.assert(
    fc.property(fc.constantFrom(...texts), fc.array(edit, { maxLength: 4 }), (whole, edits) => {
      const text = edits.reduce(
        (left, [at, cut, put]) => left.slice(0, at % left.length) + put + left.slice((at % left.length) + cut),
        whole,
      );
      const set = open(text);
      const { ttft, series, engineQueue } = analysisJson(set);
      expect(ttft.n).toBe(10);
      expect([...series.map(({ max }) => max), engineQueue?.meanMs ?? 0].every(Number.isFinite)).toBe(true);
      expect([...renderReport('html', set, {}, PLAIN_STYLE)].join('')).not.toContain('NaN');
    }),
    { seed: 1, numRuns: 150 },
  );
});
