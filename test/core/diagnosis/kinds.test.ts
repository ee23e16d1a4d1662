/** What the diagnosis says of agents, voice calls, queues, conversations and held streams. */
import { describe, expect, it } from 'vitest';
import { limitsFor } from '../../../src/core/budgets';
import { diagnose, headline } from '../../../src/core/diagnosis';
import { renderDocument } from '../../../src/core/report';
import { requestDocument } from '../../../src/core/report/request-blocks';
import { english } from '../../../src/core/text/message';
import { FORWARDED, liveKitTurn, pipeline, queued, round, SPOKEN, tool, traceIdOf } from '../requests/shapes';
import { chat, delta, entry, har, open, otlp, server, span, TRACE_ID } from '../traces';

const diagnosisOf = (root, settings?) => diagnose(open(otlp(root), settings));
const titles = ({ hypotheses }) => hypotheses.map(({ title }) => english(title));
const ids = (findings) => findings.map(({ id }) => id);
const forwardedAt = (ms) => ({ events: [[FORWARDED, ms]] });

it('blames a job queue, and advises on workers', () => {
  const worker = span('process jobs', 5010, 5900, {}, [chat(5010, 5900, { firstContentMs: 5300 })]);
  const { hypotheses, experiments } = diagnose(open(queued({ sentMs: 10, endMs: 6000, forwardedMs: 5300, worker })));
  expect(hypotheses[0]).toMatchObject({ cause: 'queue-wait', explainsMs: 5000 });
  expect(english(experiments[0])).toContain('twice the workers');
});

describe('a held stream', () => {
  const call = chat(0, 3000, { firstContentMs: 300, attributes: { 'gen_ai.request.stream': true } });

  it('is drained where the first write follows the end of the call', () => {
    expect(titles(diagnosisOf(server('POST /a', 0, 3010, forwardedAt(3005), [call])))[0]).toContain(
      'reads the whole answer',
    );
  });

  it("is not headed by the model's first chunk, which came long before", () => {
    const attributes = { 'gen_ai.response.time_to_first_chunk': 0.3 };
    const send = span('POST /a http send', 3005, 3006, { attributes: { 'asgi.event.type': 'http.response.body' } });
    const set = open(otlp(server('POST /a', 0, 3010, {}, [chat(0, 3000, { attributes }), send])));
    expect(english(headline(set).answer)).toMatch(/^The application takes (at least )?3.0\d s/);
  });

  it('names the compression', () => {
    const messages = Array.from({ length: 10 }, () => [3020, delta({ content: 'word' })]);
    const requestHeaders = { traceparent: `00-${TRACE_ID}-${'1'.repeat(16)}-01` };
    const fetch = entry({
      url: 'https://chat.test/a',
      timings: { wait: 3019, receive: 2 },
      messages,
      requestHeaders,
      headers: { 'content-encoding': 'gzip' },
    });
    const [first] = diagnose(open([har(fetch), otlp(server('POST /a', 5, 3010, forwardedAt(302), [call]))])).hypotheses;
    expect(first.cause).toBe('stream-buffering');
    expect(english(first)).toContain('gzip compression');
  });

  it('is not told to run a check on the output any earlier', () => {
    const { hypotheses, experiments } = diagnosisOf(
      server('POST /a', 0, 3010, forwardedAt(1500), [call, span('guardrail', 300, 1500)]),
    );
    expect(hypotheses[0]).toMatchObject({ subject: 'guardrail', slices: ['T5'], explainsMs: 1200 });
    expect(english(experiments[0])).toContain('Let the text pass');
  });
});

describe('a voice turn', () => {
  const call = open(otlp(span('agent_session', 0, 6000, { scope: 'livekit-agents' }, liveKitTurn(SPOKEN))));

  it('is about first audio, and is held to the voice preset', () => {
    expect(english(headline(call).answer)).toBe('The first audio takes 1.25 s');
    expect(limitsFor(call.config, call.requests)).toMatchObject([{ limitMs: 300 }]);
    expect(limitsFor({ ...call.config, preset: 'rag' }, call.requests)[0].limitMs).toBe(800);
  });

  it('marks the speech before its wait in a waterfall', () => {
    const document = requestDocument(call, call.requests[0], call.requests);
    expect(renderDocument('text', document)).toMatch(/user_speaking +2.00 s +«\n/);
    expect(renderDocument('html', document)).not.toMatch(/(left|width):-/);
  });

  it('asks for the first audio where that is not recorded', () => {
    const set = open(
      otlp(
        server(
          'POST /talk',
          2000,
          6000,
          {},
          pipeline(SPOKEN, (name) => name !== 'first_audio'),
        ),
      ),
    );
    expect(english(headline(set).answer)).toBe('The first audio takes at least 1.10 s');
    expect(ids(diagnose(set).missingEvidence)).toContain('missing.first-audio');
    expect(titles(diagnose(set))).toContain('Speech waits for a whole first sentence');
  });
});

describe('an agent', () => {
  const agent = (step, recorded) =>
    server('POST /a', 0, 32_000, {}, [
      round(0, 600, { chunkMs: 400, asks: true, says: false, recorded }),
      step,
      round(30_600, 32_000, { chunkMs: 31_000, recorded }),
    ]);

  it("names a person's approval, and does not suspect it", () => {
    const { observations, hypotheses } = diagnosisOf(agent(span('ask_manager', 600, 30_600), true), {
      names: { spans: { ask_manager: 'approval' } },
    });
    expect(observations.find(({ id }) => id === 'approval').args.ms).toBe(30_000);
    expect(hypotheses.map(({ explainsMs }) => explainsMs)).toEqual([600]);
  });

  it('says what would settle whether it spoke first', () => {
    expect(ids(diagnosisOf(agent(tool('search', 600, 30_600), false)).missingEvidence)).toContain(
      'missing.spoke-before-tool',
    );
  });
});

describe('turn by turn', () => {
  /** Session s has 3 + 2s turns. */
  function growthIn(waitMsOf) {
    const traces = [0, 1, 2, 3].flatMap((session) =>
      Array.from({ length: 3 + 2 * session }, (_, turn) => {
        const startMs = 1e6 * session + 1e4 * turn;
        const ms = startMs + waitMsOf(session, turn) + 10 * (turn % 2);
        const options = { ...forwardedAt(ms), attributes: { 'session.id': `s${session}` } };
        return otlp(
          server('POST /a', startMs, ms + 50, options, [chat(startMs, ms + 50, { firstContentMs: ms })]),
          traceIdOf(1 + 100 * session + turn),
        );
      }),
    );
    return diagnose(open(traces.join('\n'))).observations.find(({ id }) => id === 'turns.growth')?.args.ms;
  }

  it('sees a wait that grows', () => expect(growthIn((_, turn) => 500 + 120 * turn)).toBeCloseTo(120, -1));
  it('does not take long, slow sessions for growth', () =>
    expect(growthIn((session) => 500 + 400 * session)).toBeUndefined());
});
