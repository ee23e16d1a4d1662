/** The recordings against the times that were taken beside them. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { lowerMs } from '../../src/core/model/measure';
import { renderDocument, renderReport } from '../../src/core/report';
import { requestJson } from '../../src/core/report/json';
import { requestDocument } from '../../src/core/report/request-blocks';
import { timelineOf } from '../../src/core/requests';
import { openSet } from '../../src/backend/open-set';
import { setFromText } from '../../src/core/open';
import { admits, expectLedgerToAddUp, totalsOf } from '../core/traces';

const corpus = process.env.TTFT_CORPUS;
const NOISE_MS = 35;
const captured = (...path) => join(corpus, 'captured', ...path);
const truthOf = (folder) => JSON.parse(readFileSync(captured(folder, 'truth.json'), 'utf8')).requests;
const modelRequests = (set) => set.requests.filter((request) => request.llm);
const expectNear = (ms, trueMs, slackMs) => expect(Math.abs(ms - trueMs)).toBeLessThanOrEqual(slackMs);

async function pairs(folder, ...files) {
  const requests = modelRequests(await openSet(files.map((file) => captured(folder, file))));
  const rows = truthOf(folder);
  expect(requests).toHaveLength(rows.length);
  return rows.map((row, at) => [
    requests.find(({ traceId }) => traceId && traceId === row.trace_id) ?? requests[at],
    row,
  ]);
}

function trueFigures({ kind, marks: { t3, t4, t5, t6, t7 }, client, slices, model_calls: calls }) {
  const between = { application: t5, forwarding: t5 - t4, client: client.first_content - client.fetch_called };
  return {
    ...between,
    // In the other kinds of row, the truth's t3 is the first call and not the answering one.
    ...(kind === 'rag' && { modelCall: t4 - t3, T4: t4 - t3 }),
    timePerOutputToken: (t6 - t5) / (calls.at(-1).output_tokens - 1),
    ...(slices && {
      perceived: t7 - client.input_event,
      T1: slices.T1,
      T2: slices.T2,
      T5: slices.app_hold + slices.T5,
      T6: slices.T6,
    }),
    ...(slices && { T3: slices.T3 + slices.app_before_model }),
  };
}

/** Each recording, and the moment that its producer lets the application's wait be known up to. */
const RECORDINGS = [
  ...[
    'vercel-ai',
    'vercel-ai-agent',
    'vercel-ai-v7',
    'vercel-ai-v7-agent',
    'pair/before',
    'pair/after',
    'browser',
    'protobuf',
  ].map((folder) => [folder, 'traces.otlp.jsonl', 't4']),
  ['protobuf', 'traces.otlp.pb', 't4'],
  ...['vercel-ai-v5', 'langfuse'].map((folder) => [folder, 'traces.otlp.jsonl', 'role']),
  ...['otel-openai', 'openllmetry', 'openinference', 'openinference-langchain'].map((folder) => [
    folder,
    'traces.otlp.jsonl',
    'sent',
  ]),
  ['python-fastapi', 'traces.otlp.jsonl', 't5'],
  ['python-fastapi', 'traces.otlp.pb', 't5'],
  ['python-litellm', 'traces.otlp.jsonl', 't5'],
  ['python-langgraph-mlflow', 'traces.otlp.jsonl', null],
  ['python-langgraph-mlflow', 'traces.mlflow.jsonl', null],
];

describe.skipIf(!corpus)('the recordings', () => {
  it.each(RECORDINGS)(
    '%s/%s: no figure rules out the truth, and the wait is known as far as it can be',
    async (folder, file, upTo) => {
      for (const [request, row] of await pairs(folder, file)) {
        const [measures, truth] = [
          { ...requestJson(request).metrics, ...requestJson(request).slices },
          trueFigures(row),
        ];
        expect(
          Object.keys(truth).filter((key) => !admits(measures[key], truth[key], NOISE_MS)),
          row.id,
        ).toEqual([]);
        expectLedgerToAddUp(request);
        const answer = row.model_calls.at(-1);
        const knownMs = { ...row.marks, role: answer.role_chunk_sent, sent: answer.request_received }[upTo];
        if (upTo) expectNear(lowerMs(request.metric('application')), knownMs, folder === 'vercel-ai' ? 10 : NOISE_MS);
        expect(request.metric('modelCall').basis).toBe(upTo === 't4' || upTo === null ? 'measured' : 'bounded');
        expect([answer.input_tokens, null]).toContain(request.inputTokens);
        // LiteLLM sends through a client that has no spans, so its retry cannot be seen.
        expect(request.call.retries).toBe(row.kind === 'retry' && folder !== 'python-litellm' ? 1 : 0);
        expect('prior-model-call' in totalsOf(request)).toBe(row.kind === 'agent' || upTo === null);
      }
    },
  );

  it('gives the first forwarded chunk from the console exporter too', async () => {
    const requests = modelRequests(await openSet([captured('python-fastapi', 'console.log')]));
    expect(requests).toHaveLength(3);
    for (const request of requests) {
      const row = truthOf('python-fastapi').find(({ trace_id }) => trace_id === request.traceId);
      expectNear(request.metric('application').minMs, row.marks.t5, 5);
    }
  });

  it.each(['sanitized.har', 'full.har'])("gives DevTools' %s its true first content and prefill", async (file) => {
    for (const [request, row] of await pairs('chrome-devtools', file)) {
      expectNear(request.metric('client').ms, row.first_content_ms, 10);
      expect([request.slice('T4').ms, request.inputTokens]).toEqual([row.prefill_ms, row.input_tokens]);
    }
  });

  it.each([['traces.otlp.jsonl'], ['traces.otlp.jsonl', 'chat.har']])(
    "finds the browser's T1, T2 and queue in %s %s",
    async (...files) => {
      for (const [request, row] of await pairs('browser', ...files)) {
        expectNear(request.slice('T1').ms, row.slices.T1, 20);
        expectNear(request.slice('T2').ms, row.slices.T2, 20);
        expectNear(totalsOf(request)['gateway-queue'], row.slices.T3, 20);
        expect(admits(request.metric('client'), trueFigures(row).client, NOISE_MS)).toBe(true);
      }
    },
  );

  it("gives each request its T2 from the HAR alone, and from the HAR with only the servers' spans", async () => {
    const [chat, traces] = ['chat.har', 'traces.otlp.jsonl'].map((file) =>
      readFileSync(captured('browser', file), 'utf8'),
    );
    const serversOnly = traces.split('\n').filter((line) => !line.includes('chat-web'));
    for (const texts of [[chat], [chat, serversOnly.join('\n')]]) {
      const requests = modelRequests(setFromText(texts));
      expect(requests).toHaveLength(24);
      truthOf('browser').forEach((row, at) => {
        expectNear(requests[at].slice('T2').ms, row.slices.T2, 20);
        expect(admits(requests[at].metric('client'), trueFigures(row).client, NOISE_MS)).toBe(true);
        expect(requests[at].metric('modelCall').basis).toBe(texts.length === 1 ? 'unknown' : 'measured');
      });
    }
  });

  it.each([
    ['captured/protobuf/traces.otlp.jsonl', 'captured/protobuf/traces.otlp.pb'],
    ['captured/python-fastapi/traces.otlp.jsonl', 'captured/python-fastapi/traces.otlp.pb'],
    ['captured/python-langgraph-mlflow/traces.otlp.jsonl', 'captured/python-langgraph-mlflow/traces.mlflow.jsonl'],
    ['public/otlp-jsonl/otel-demo-base64-ids.jsonl', 'public/otlp-protobuf/otel-demo-19-spans.pb'],
    ['public/otlp-json/inventory-error-base64.json', 'public/jaeger/inventory-error.json'],
  ])('gives %s the figures of its twin', async (...paths) => {
    const [one, other] = await Promise.all(paths.map((path) => openSet([join(corpus, path)])));
    const figures = ({ requests }) =>
      requests.map((request) => [request.id, request.metric(request.scope).basis, totalsOf(request, 'label')]);
    expect(figures(one)).toEqual(figures(other));
  });

  const everyFile = corpus
    ? ['captured', 'public', 'labelled'].flatMap((folder) =>
        readdirSync(join(corpus, folder), { recursive: true }).map((path) => join(folder, path)),
      )
    : [];
  const traceFiles = everyFile.filter(
    (path) => /\.\w+$/.test(path) && !/\.md$|truth|expected|regression|other|logs\./.test(path),
  );

  it.each(traceFiles)('%s: ledgers add up, and no canary reaches an output', async (path) => {
    const set = await openSet([join(corpus, path)]);
    set.requests.forEach(expectLedgerToAddUp);
    const outputs = [
      ...['text', 'json', 'markdown', 'html', 'csv'].flatMap((format) => [...renderReport(format, set)]),
      JSON.stringify(set.requests.map((request) => [requestJson(request), timelineOf(set, request)])),
      renderDocument('text', requestDocument(set, set.requests[0], set.requests)),
    ];
    expect(outputs.join('\n')).not.toMatch(/CANARY|\bNaN\b|\bundefined\b|Infinity/);
  });
});
