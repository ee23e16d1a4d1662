import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import { lowerMs } from '../../../src/core/model/measure';
import { FIRST_TOKEN_SCOPES } from '../../../src/core/model/request';
import { hasScope } from '../../../src/core/model/scopes';
import { digests } from '../../../src/core/producers';
import { analysisJson, requestJson } from '../../../src/core/report/json';
import { buildSet, timelineOf } from '../../../src/core/requests';
import { admits, chat, expectLedgerToAddUp, open, otlpLines, post, server, span, TRACE_ID } from '../traces';

const RUNS = { seed: 20, numRuns: 250 };
const SERVICES = ['web', 'gateway', 'app', 'search', 'engine'];
const ms = (max) => fc.integer({ min: 0, max });
const record = (fields) => fc.record(fields, { noNullPrototype: true });

/** A turn as it happened, and which of its spans and marks were recorded. */
const story = record({
  ...Object.fromEntries(
    ['preflight', 'connect', 'up', 'queue', 'gap', 'wire', 'wait', 'hold', 'down', 'render'].map((key) => [
      key,
      ms(300),
    ]),
  ),
  prefill: fc.integer({ min: 1, max: 900 }),
  decode: fc.integer({ min: 400, max: 3000 }),
  steps: fc.array(record({ length: ms(400), remote: fc.boolean(), beside: ms(600) }), { maxLength: 4 }),
  seen: record(
    Object.fromEntries(['web', 'gateway', 'engine', 't4', 't5', 'received', 't7'].map((key) => [key, fc.boolean()])),
  ),
});

function tell({ preflight, connect, up, queue, gap, wire, wait, prefill, hold, down, render, decode, steps, seen }) {
  const [sent, t0] = [preflight + connect, preflight + connect + up + queue];
  let t3 = t0 + gap;
  const work = steps.flatMap(({ length, remote, beside }, at) => {
    const [start, end] = [t3, (t3 += length)];
    const callee = server('POST /find', start + length / 4, end - length / 4, { service: 'search' });
    return [
      remote ? post('http://search/find', start, end, {}, [callee]) : span(`step ${at}`, start, end),
      span('side', start, start + beside),
    ];
  });
  const t4 = t3 + 2 * wire + wait + prefill;
  const [t5, end] = [t4 + hold, t4 + hold + decode];
  const [received, t7] = [t5 + down, t5 + down + render];
  const latency = {
    'gen_ai.latency.time_in_queue': wait / 1000,
    'gen_ai.latency.time_to_first_token': (wait + prefill) / 1000,
  };
  const engine = server('llm_request', t3 + wire, end - wire, { service: 'engine', attributes: latency });
  const mark = (isSeen, name, atMs) => (isSeen ? [[`ttft.first_content.${name}`, atMs]] : []);

  let root = server('POST /answer', t0, end, { service: 'app', events: mark(seen.t5, 'forwarded', t5) }, [
    ...work,
    chat(t3, end, { firstContentMs: seen.t4 ? t4 : undefined }, seen.engine ? [engine] : []),
  ]);
  if (seen.gateway)
    root = server('ingress', sent + up, end, { service: 'gateway' }, [post('http://app/answer', t0, end, {}, [root])]);
  if (seen.web) {
    const network = [
      ['fetchStart', preflight],
      ['domainLookupStart', preflight],
      ['connectEnd', sent],
    ];
    const fetch = post(
      'https://chat.test/answer',
      preflight,
      end + down,
      { events: [...network, ...mark(seen.received, 'received', received)] },
      [root],
    );
    root = span(
      'click',
      0,
      1,
      { service: 'web', resource: { 'telemetry.sdk.language': 'webjs' }, events: mark(seen.t7, 'painted', t7) },
      [fetch],
    );
  }
  const arrived = seen.web ? sent : seen.gateway ? sent + up : t0;
  const truth = {
    ...{
      perceived: t7,
      client: received - preflight,
      application: t5 - t0,
      modelCall: t4 - t3,
      engine: wait + prefill,
      forwarding: hold,
    },
    ...{ T1: preflight, T2: connect, T6: render },
    // Behind a hosted API the whole call is T4. An engine's span splits it.
    ...(seen.engine
      ? { T3: t3 - arrived + wire + wait, T4: prefill, T5: wire + hold + down }
      : { T3: t3 - arrived, T4: t4 - t3, T5: hold + down }),
  };
  return { root, truth };
}

/** Any spans at all, in any tree, on any clocks: most of it makes no sense. */
const jumble = fc
  .array(
    record({
      parent: fc.nat(),
      start: ms(1000),
      length: ms(1500),
      service: fc.constantFrom(undefined, undefined, ...SERVICES),
      make: fc.constantFrom('plain', 'server', 'chat', 'marked', 'request', 'engine', 'send', 'tool', 'painted'),
      failed: fc.constantFrom(false, false, false, true),
      markAt: ms(1500),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((specs) => {
    const nodes = specs.map(({ start, length, service, make, failed, markAt }) => {
      const [end, options] = [start + length, { service, failed }];
      const engine = {
        'gen_ai.latency.time_to_first_token': markAt / 1000,
        'gen_ai.latency.time_in_queue': length / 4000,
      };
      return {
        plain: span('retrieve', start, end, options),
        server: server('POST /answer', start, end, {
          ...options,
          events: markAt % 2 ? [['ttft.first_content.forwarded', markAt]] : [],
        }),
        chat: chat(start, end, options),
        marked: chat(start, end, { ...options, firstContentMs: markAt }),
        request: post('https://api.test/v1/chat/completions', start, end, options),
        engine: server('llm_request', start, end, { ...options, attributes: engine }),
        send: span('POST http send', start, end, {
          ...options,
          attributes: { 'asgi.event.type': 'http.response.body' },
        }),
        tool: span('tool', start, end, { ...options, attributes: { 'gen_ai.operation.name': 'execute_tool' } }),
        painted: span('click', start, end, { ...options, events: [['ttft.first_content.painted', markAt]] }),
      }[make];
    });
    specs.forEach(({ parent }, at) => at > 0 && nodes[parent % at].children.push(nodes[at]));
    return nodes[0];
  });

const anyTree = fc.oneof(
  story.map((told) => tell(told).root),
  jumble,
);
const textOf = (root, skewsMs) => otlpLines(root, TRACE_ID, skewsMs).join('\n');

describe('any trace', () => {
  it('has ledgers that add up to their headlines, and a waterfall with every span', () => {
    fc.assert(
      fc.property(anyTree, (root) => {
        const set = open(textOf(root));
        for (const request of set.requests) {
          expectLedgerToAddUp(request);
          const numbers = [];
          JSON.stringify(
            [request, timelineOf(set, request)],
            (_, value) => (typeof value === 'number' && numbers.push(value), value),
          );
          expect(numbers.every(Number.isFinite)).toBe(true);
        }
        const drawn = set.requests.flatMap((request) => timelineOf(set, request).rows.filter((row) => !row.reported));
        // A session span that holds nothing but its turns is no request.
        expect(set.input.counts.spans - drawn.length).toBeLessThanOrEqual(1);
      }),
      { ...RUNS, numRuns: 1000 },
    );
  });

  it('draws the same waterfall from the tree that opening left as from one placed again', () => {
    fc.assert(
      fc.property(anyTree, (root) => {
        const set = open(textOf(root));
        // Among more spans, no tree is most of the set, so none is kept.
        const padding = otlpLines(span('other', 0, 1, {}, Array(40).fill(span('step', 0, 1))), 'cd'.repeat(16));
        const larger = open([textOf(root), padding.join('\n')]);
        const drawn = (from, { id }) =>
          JSON.stringify(
            timelineOf(
              from,
              from.requests.find((one) => one.id === id),
            ),
            (key, value) => (key === 'row' ? 0 : value),
          );
        for (const request of set.requests) {
          const kept = drawn(set, request);
          expect([drawn(set, request), drawn(larger, request)]).toEqual([kept, kept]);
        }
      }),
      RUNS,
    );
  });

  it("keeps every duration when one host's clock moves", () => {
    const durations = (set) =>
      set.requests
        .map(requestJson)
        .map(({ id, ttft, metrics, slices, ledger }) => {
          const totals = {};
          for (const { part, service, ms } of ledger)
            totals[`${part} ${service}`] = (totals[`${part} ${service}`] ?? 0) + ms;
          const rounded = Object.entries(totals).map(([key, ms]) => [key, Math.round(ms * 10)]);
          return { id, ttft, metrics, slices, totals: Object.fromEntries(rounded) };
        })
        .sort((a, b) => a.id.localeCompare(b.id));
    const shift = fc.oneof(fc.integer({ min: -500, max: 500 }), fc.integer({ min: -86_400_000, max: 86_400_000 }));
    fc.assert(
      fc.property(anyTree, fc.constantFrom(...SERVICES), shift, (root, service, shiftMs) => {
        expect(durations(open(textOf(root, { [service]: shiftMs })))).toEqual(durations(open(textOf(root))));
      }),
      { ...RUNS, numRuns: 600 },
    );
  });

  const outputs = (set) => {
    const { input, ...analysis } = analysisJson(set);
    return [analysis, input.spans, set.requests.map(requestJson)];
  };

  it('gives the same results when its spans are shuffled', () => {
    const shuffled = anyTree.chain((root) => {
      const lines = otlpLines(root);
      return fc.tuple(fc.constant(lines), fc.shuffledSubarray(lines, { minLength: lines.length }));
    });
    fc.assert(
      fc.property(shuffled, ([lines, other]) => {
        expect(outputs(open(other.join('\n')))).toEqual(outputs(open(lines.join('\n'))));
      }),
      RUNS,
    );
  });

  it('gives the same results when it arrives in chunks cut at any byte', () => {
    fc.assert(
      fc.property(anyTree, fc.array(fc.nat(), { minLength: 1, maxLength: 30 }), (root, cuts) => {
        const bytes = new TextEncoder().encode(textOf(root));
        const edges = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
        const chunks = edges.slice(1).map((end, at) => bytes.slice(edges[at], end));
        expect(outputs(buildSet(readChunks([{ path: 'text-1', chunks }], { digests })))).toEqual(
          outputs(open(textOf(root))),
        );
      }),
      { ...RUNS, numRuns: 100 },
    );
  });
});

describe('a turn whose true times are known', () => {
  it('has no figure that rules them out, whatever was left unrecorded', () => {
    fc.assert(
      fc.property(story, (told) => {
        const { root, truth } = tell(told);
        const [request] = open(textOf(root)).requests;
        const measures = { ...requestJson(request).metrics, ...requestJson(request).slices };
        expect(Object.keys(truth).filter((key) => !admits(measures[key], truth[key], 0.01))).toEqual([]);
        for (const scope of FIRST_TOKEN_SCOPES.filter((one) => hasScope(request, one))) {
          expect(request.ledger(scope).reduce((sum, segment) => sum + segment.ms, 0)).toBeCloseTo(
            lowerMs(request.metric(scope)),
            1,
          );
        }
      }),
      { ...RUNS, numRuns: 1000 },
    );
  });
});
