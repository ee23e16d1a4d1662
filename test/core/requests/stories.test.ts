/** Requests built from a known story, with spans, events, links and outputs left out at random. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { lowerMs, upperMs } from '../../../src/core/model/measure';
import { FIRST_TOKEN_SCOPES, MILESTONES } from '../../../src/core/model/request';
import { timelineOf } from '../../../src/core/requests';
import { admits, chat, expectLedgerToAddUp, open, otlp, post, server, span, valueOf } from '../traces';
import { FORWARDED, liveKitTurn, pipecatTurn, pipeline, queued, round, shifted, tool } from './shapes';

const RUNS = { seed: 14, numRuns: 300 };
const ms = (min, max) => fc.integer({ min, max });
const record = (fields) => fc.record(fields, { noNullPrototype: true });

/** Says of each name whether that was recorded, and always the same of one name. */
const recorder = fc.array(fc.constantFrom(true, true, false), { minLength: 40, maxLength: 40 }).map((flags) => {
  const names = [];
  const has = (name) => flags[(names.includes(name) ? names.indexOf(name) : names.push(name) - 1) % flags.length];
  return Object.assign(has, { [fc.toStringMethod]: () => `all but ${names.filter((name) => !has(name))}` });
});

/** `truths` holds, for each model request in order, the true figures at each milestone. */
function expectTruth(text, truths, settings) {
  const first = open(text, settings);
  for (const milestone of MILESTONES) {
    const set = first.at(milestone);
    const requests = set.requests.filter(({ llm }) => llm);
    expect(requests).toHaveLength(truths.length);
    requests.forEach((request, at) => {
      const truth = truths[at][milestone] ?? truths[at]['first-content'];
      const measureOf = (key) => (/^T\d$/.test(key) ? request.slice(key) : request.metric(key));
      const wrong = Object.keys(truth).filter((key) => !admits(measureOf(key), truth[key], 1.01));
      expect(wrong.map((key) => `${milestone} ${key}: ${valueOf(measureOf(key))} rules out ${truth[key]}`)).toEqual([]);

      const known = FIRST_TOKEN_SCOPES.map((scope) => request.metric(scope)).filter(({ basis }) => basis !== 'unknown');
      known.slice(1).forEach((narrower, wider) => {
        expect(lowerMs(narrower)).toBeLessThanOrEqual(lowerMs(known[wider]) + 0.01);
        expect(upperMs(narrower) ?? Infinity).toBeLessThanOrEqual((upperMs(known[wider]) ?? Infinity) + 0.01);
      });
      expectLedgerToAddUp(request);
      expect(timelineOf(set, request).segments.map(({ ms }) => ms)).toEqual(request.ledger().map(({ ms }) => ms));
    });
  }
}

describe('no figure rules out the truth, and no narrower scope is longer than a wider one', () => {
  it('for an agent', () => {
    const step = record({ says: fc.boolean(), wait: ms(50, 900), write: ms(40, 600), tool: ms(40, 4000) });
    const story = record({
      before: ms(0, 300),
      steps: fc.array(step, { maxLength: 3 }),
      wait: ms(50, 900),
      hold: ms(0, 20),
      way: ms(1, 80),
      title: fc.boolean(),
    });
    fc.assert(
      fc.property(story, recorder, ({ before, steps, wait, hold, way, title }, has) => {
        const [spans, spoken] = [[], []];
        let now = way + before;
        [...steps, { says: true, wait, write: 1500 }].forEach((one, at) => {
          const [sent, text, asks] = [now, now + one.wait, at < steps.length];
          now = text + one.write;
          if (one.says) spoken.push({ sent, text });
          const chunkMs = has(`chunk ${at}`) ? text - 10 : undefined;
          const firstContentMs = one.says && has('t4') ? text : undefined;
          // A lost span leaves a trace only where the loop opens with it, in the tool that it asked for.
          if (at > 0 || !asks || has('first call') || steps.length > 1)
            spans.push(
              round(sent, now, {
                chunkMs,
                firstContentMs,
                says: one.says,
                asks,
                recorded: has(`output ${at}`),
                attributes: { 'gen_ai.request.stream': true },
              }),
            );
          if (asks && (at === 0 || has(`tool ${at}`))) spans.push(tool('lookup_order', now + 1, now + one.tool));
          if (asks) now += one.tool + 1;
        });
        if (title) spans.push(chat(now, (now += 200), { attributes: { 'gen_ai.request.stream': false } }));
        const [first, final] = [spoken[0], spoken.at(-1)];
        const events = has('t5') ? [[FORWARDED, first.text + hold]] : [];
        const app = server('POST /agent', way, now + hold, { service: 'app', events }, spans);
        const received = has('received') ? [['ttft.first_content.received', first.text + hold + way]] : [];
        const browser = { service: 'web', resource: { 'telemetry.sdk.language': 'webjs' }, events: received };
        const root = has('client') ? post('https://chat.test/agent', 0, now + hold + way, browser, [app]) : app;
        const truthOf = ({ sent, text }) => ({
          client: text + hold + way,
          application: text + hold - way,
          modelCall: text - sent,
          beforeModelCall: sent - way,
          T4: text - sent,
          finalAnswer: has('client') ? final.text + hold + way : final.text + hold - way,
        });
        expectTruth(otlp(root), [{ 'first-content': truthOf(first), 'final-answer': truthOf(final) }]);
      }),
      RUNS,
    );
  });

  it('for two calls of which either may be the answer', () => {
    const story = record({ answersFirst: fc.boolean(), wait: ms(50, 900), write: ms(600, 1200), other: ms(100, 1000) });
    fc.assert(
      fc.property(story, recorder, ({ answersFirst, wait, write, other }, has) => {
        const sent = answersFirst ? 10 : 10 + other;
        const end = sent + wait + write;
        const streams = (flag) => (has('stream') ? { 'gen_ai.request.stream': flag } : {});
        const answer = chat(sent, end, {
          attributes: streams(true),
          firstContentMs: has('t4') ? sent + wait : undefined,
        });
        const otherMs = answersFirst ? end : 10;
        const spans = [
          answer,
          chat(otherMs, otherMs + Math.min(other, wait + write - 1), { attributes: streams(false) }),
        ];
        const root = server(
          'POST /ask',
          0,
          end + other,
          { events: has('t5') ? [[FORWARDED, sent + wait]] : [] },
          spans,
        );
        expectTruth(otlp(root), [{ 'first-content': { application: sent + wait, modelCall: wait, T3: sent } }]);
      }),
      RUNS,
    );
  });

  it('for a job queue', () => {
    const job = record({ sent: ms(0, 200), queue: ms(0, 6000), step: ms(0, 400), wait: ms(50, 900), back: ms(0, 20) });
    const story = record({
      jobs: fc.array(job, { minLength: 1, maxLength: 3 }),
      skewMs: ms(-60_000, 60_000),
      twoClocks: fc.boolean(),
      byParent: fc.boolean(),
      receipt: fc.boolean(),
    });
    fc.assert(
      fc.property(story, recorder, ({ jobs, skewMs, twoClocks, byParent, receipt }, has) => {
        const truths = [];
        const texts = jobs.map(({ sent, queue, step, wait, back }, at) => {
          const startMs = at * 20_000;
          const taken = startMs + sent + queue;
          const [t3, t4] = [taken + step, taken + step + wait];
          const [t5, end] = [receipt ? t4 : t4 + back, t4 + 1000];
          const call = chat(t3, end, { firstContentMs: has('t4') ? t4 : undefined });
          const worker = span('process jobs', taken, end, { service: twoClocks ? 'worker' : 'app' }, [
            span('search', taken, t3),
            call,
          ]);
          truths.push({
            'first-content': {
              application: t5 - startMs,
              modelCall: wait,
              beforeModelCall: t3 - startMs,
              T3: t3 - startMs,
            },
          });
          // With no link, an API that marks its first content is a request of its own.
          const marks = !receipt && has('t5') && (byParent || has('link'));
          return queued({
            ...{ number: at + 1, byParent, linked: has('link'), startMs, sentMs: startMs + sent, worker },
            ...{
              endMs: receipt ? startMs + sent + 5 : end + back,
              forwardedMs: marks ? t5 : undefined,
              skewMs: twoClocks ? skewMs : 0,
            },
          });
        });
        expectTruth(texts, truths);
      }),
      RUNS,
    );
  });

  it('for a voice call', () => {
    const turn = record({
      stops: ms(500, 4000),
      transcript: ms(20, 400),
      commit: ms(0, 600),
      text: ms(50, 900),
      sentence: ms(0, 500),
      audio: ms(20, 600),
    });
    const story = record({
      turns: fc.array(turn, { minLength: 2, maxLength: 3 }),
      kind: fc.constantFrom('pipecat', 'python', 'nodejs', 'socket', 'post'),
    });
    fc.assert(
      fc.property(story, recorder, ({ turns, kind }, has) => {
        const times = turns.slice(0, kind === 'post' ? 1 : 3).map((lengths, at) => {
          let now = 0;
          const moments = Object.fromEntries(Object.entries(lengths).map(([key, length]) => [key, (now += length)]));
          return shifted({ speaks: 0, ...moments, end: now + 3000 }, at * 20_000);
        });
        // With neither a span of the user's speech nor one of the agent's, nothing shows that a turn was spoken.
        const spoken = (name) => has(name) || name === 'tts_node' || (kind === 'socket' && name === 'stt');
        const spansOf = {
          pipecat: pipecatTurn,
          python: liveKitTurn,
          nodejs: (at) => liveKitTurn(at, spoken, 1),
          socket: pipeline,
          post: pipeline,
        }[kind];
        const spans = times.flatMap((at) => spansOf(at, spoken));
        const resource = { 'telemetry.sdk.language': kind };
        const root =
          kind === 'post'
            ? server('POST /voice', times[0].stops, times[0].end, {}, spans)
            : span('call', 0, 70_000, { resource }, spans);
        const truthOf = (at) => ({
          application: at.audio - at.stops,
          modelCall: at.text - at.commit,
          T4: at.text - at.commit,
        });
        expectTruth(
          otlp(root),
          times.map((at) => ({ 'first-content': truthOf(at) })),
        );
      }),
      RUNS,
    );
  });

  it('for a call that fetches a credential, and whose text is held for a check', () => {
    const story = record({
      credential: ms(150, 9000),
      wait: ms(50, 900),
      collect: ms(0, 700),
      check: ms(20, 500),
      beside: fc.boolean(),
    });
    fc.assert(
      fc.property(story, recorder, ({ credential, wait, collect, check, beside }, has) => {
        const t3 = 10 + credential;
        const [t4, t5] = [t3 + wait, t3 + wait + collect + check];
        const inside = [
          ...(has('credential') ? [span('getToken', 10, t3)] : []),
          post('https://api.test/v1/chat/completions', t3, t5 + 900),
        ];
        const spans = [
          chat(10, t5 + 900, { firstContentMs: has('t4') ? t4 : undefined }, inside),
          ...(has('check') ? [span('guardrail', beside ? 10 : t4 + collect, t5)] : []),
        ];
        const root = server('POST /ask', 0, t5 + 900, { events: has('t5') ? [[FORWARDED, t5]] : [] }, spans);
        expectTruth(otlp(root), [
          { 'first-content': { application: t5, modelCall: wait, forwarding: t5 - t4, T3: t3, T4: wait, T5: t5 - t4 } },
        ]);
      }),
      RUNS,
    );
  });
});
