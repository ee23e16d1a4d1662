import { describe, expect, it } from 'vitest';
import { compare } from '../../../src/core/compare';
import {
  comparisonEvidence,
  MOST_EVIDENCE_CHARACTERS,
  requestEvidence,
  setEvidence,
} from '../../../src/core/report/evidence';
import { chat, open, otlp, server, span } from '../traces';

/** Requests with 300 steps of long names, 80 labels and a prompt. Their first content comes after 3,000 ms and `extraMs`. */
function setOf(extraMs) {
  const labels = Object.fromEntries(
    Array.from({ length: 80 }, (_, at) => [`acme.zone.${at}`, `z${extraMs}-`.padEnd(60, 'z')]),
  );
  const traces = Array.from({ length: 30 }, (_, number) => {
    const t0 = number * 10_000;
    const steps = Array.from({ length: 300 }, (_step, at) =>
      span(`${at} `.padEnd(200, 'x'), t0 + at * 10, t0 + at * 10 + 10),
    );
    const call = chat(t0 + 3000, t0 + 9000, {
      firstContentMs: t0 + 3000 + extraMs,
      attributes: { 'gen_ai.input.messages': 'PRIVATE' },
    });
    return otlp(
      server('POST /answer', t0, t0 + 9000, { attributes: labels }, [...steps, call]),
      String(number + 1).padStart(32, '0'),
    );
  });
  return open(traces.join('\n'));
}

describe('evidence for an assistant', () => {
  const [before, after] = [setOf(400), setOf(1400)];
  const side = (name, set) => ({ name, set, requests: set.requests });
  const texts = {
    set: setEvidence(before, {}),
    request: requestEvidence(before, before.requests[0]),
    comparison: comparisonEvidence(compare({ before: side('a', before), after: side('b', after) }), ''),
  };

  it.each(Object.entries(texts))(
    'of a %s is bounded, holds no private text or path, and lists what is missing',
    (_, text) => {
      expect(text.length).toBeLessThanOrEqual(MOST_EVIDENCE_CHARACTERS);
      expect(text).not.toMatch(/PRIVATE|text-1/);
      expect(JSON.parse(text).diagnosis.missingEvidence[0].text).toMatch(/\w/);
    },
  );

  it('gives each figure its scope and basis, and says what it cut', () => {
    expect(JSON.parse(texts.set).ttft).toMatchObject({ scope: 'application', p50: { basis: 'bounded', minMs: 3400 } });
    expect(JSON.parse(texts.request).ledgerLongestFirst.at(-1)).toMatch(/^and \d+ more$/);
    expect(JSON.parse(texts.comparison).change).toMatchObject({ scope: 'application', totalMs: 1000 });
  });
});
