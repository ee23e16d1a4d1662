/** Causes that show only in when things happen. Each service is played out here, so its truth is what was planted. */
import { describe, expect, it } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { compare } from '../../../src/core/compare';
import { renderComparison } from '../../../src/core/report/comparison-report';
import { diagnose } from '../../../src/core/diagnosis';
import { seededRandom } from '../../../src/core/stats/random';
import { english } from '../../../src/core/text/message';
import { CHAT, traceLine } from '../../support/traces';
import { open } from '../traces';

/** Requests arrive at random, two a second. A lookup comes before a model call that streams for a second. */
function service(seed, { slots = 99, extraMs = (_atMs, _random) => 0 } = {}) {
  const random = seededRandom(seed);
  const freeAtMs = Array(slots).fill(0);
  let atMs = 0;
  const lines = Array.from({ length: 300 }, (_, number) => {
    atMs += Math.ceil(-500 * Math.log(1 - random()));
    const readyMs = atMs + Math.round(80 + 20 * random()) + extraMs(atMs, random);
    const slot = freeAtMs.indexOf(Math.min(...freeAtMs));
    const sentMs = Math.max(readyMs, freeAtMs[slot] + 3);
    const endMs = (freeAtMs[slot] = sentMs + Math.round(900 + 200 * random()));
    // Each trace's own times count from ten seconds after the last one's.
    const own = (...times) => times.map((ms) => ms - 10_000 * number);
    const [firstMs] = own(sentMs + 300);
    return traceLine(number, [
      { name: 'POST /ask', ms: own(atMs, endMs), events: { 'ttft.first_content.forwarded': firstMs } },
      { name: 'lookup', ms: own(atMs, readyMs) },
      { name: 'chat', ms: own(sentMs, endMs), attributes: CHAT, events: { 'ttft.first_content.received': firstMs } },
    ]);
  });
  const { hypotheses, experiments } = diagnose(open([lines.join('')]));
  return [...hypotheses, ...experiments].map((found) => `${english(found.title)}: ${english(found)}`).join('\n');
}

/** A cache that the first request after each 20 s must fill again. */
function expiring() {
  let expiresMs = 0;
  return (atMs) => (atMs < expiresMs ? 0 : ((expiresMs = atMs + 20_000), 3000));
}

describe.each([1, 2, 3])('with seed %i', (seed) => {
  it('names a limit on model calls that no span records', () => {
    const said = service(seed, { slots: 3 });
    expect(said).toMatch(/starts just as another ends, and no more than 3 ever run at once/);
  });

  it('names a step that is slow on a timer', () => {
    expect(service(seed, { extraMs: expiring() })).toMatch(
      /lookup is slow about every 2[01]\.\d s.* it took about 3\.\d+ s/,
    );
  });
});

it('sees neither in a step that is slow at random', () => {
  for (let seed = 0; seed < 30; seed++) {
    const said = service(seed, { extraMs: (_, random) => (random() < 0.03 ? 3000 : 0) });
    expect(said).toContain('lookup');
    expect(said).not.toMatch(/about every|just as another ends/);
  }
});

describe('in recordings of a FastAPI service with the Python probe', () => {
  const recording = (name) => openSet([`test/fixtures/helpdesk/${name}.otlp.jsonl.gz`]);
  const leadIn = async (name) => diagnose(await recording(name)).hypotheses[0];

  it('finds a semaphore of 3 around the model call', async () => {
    expect(english(await leadIn('three-slots'))).toContain('no more than 3 ever run at once');
  });

  it('finds keys that take 900 ms to fetch, and expire 8 s later', async () => {
    expect(english((await leadIn('expiring-keys')).title)).toMatch(/^refresh_keys is slow about every 9\.\d+ s$/);
  });

  it('points a comparison at the one jam, though that decides nothing', async () => {
    const [before, after] = await Promise.all(['healthy', 'three-slots'].map(recording));
    const side = (set) => ({ name: 'side', set, requests: set.requests });
    const compared = compare({ before: side(before), after: side(after) });
    expect(renderComparison('markdown', compared, '', undefined, { full: false })).toMatch(
      /Worth a look.*no span covers/,
    );
  });
});
