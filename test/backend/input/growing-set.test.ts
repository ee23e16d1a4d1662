/** A set that is brought up to date line by line is the set that the whole file gives. */
import { appendFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { requestJson } from '../../../src/core/report/json';
import { timelineOf } from '../../../src/core/requests';
import { queued, traceIdOf } from '../../core/requests/shapes';
import { chat, otlpLines, problemsOf, server, span } from '../../core/traces';
import { scratchPath } from '../../support/loopback';

function answer(number) {
  const ms = number * 1000;
  const attributes = { 'session.id': `s${number % 3}`, 'app.lane': `l${number % 2}` };
  const steps = [span(`load 7f${number}`, ms, ms + 100), chat(ms + 100, ms + 900, { firstContentMs: ms + 400 })];
  return otlpLines(server('POST /ask', ms, ms + 900, { attributes }, steps), traceIdOf(number));
}

const settled = Array.from({ length: 30 }, (_, at) => answer(at + 1)).flat();
const job = queued({
  number: 50,
  startMs: 500,
  sentMs: 510,
  endMs: 3000,
  worker: span('process', 2000, 2900, {}, [chat(2000, 2900)]),
});
const later = [...answer(40), ...answer(41), ...answer(41), ...job.split('\n'), settled[4]];

const summary = (set) => ({
  requests: set.requests.map((request) => [
    request.index,
    requestJson(request),
    timelineOf(set, request).rows.map(({ label }) => label),
  ]),
  sources: set.sources,
  counts: set.input.counts,
  problems: problemsOf(set).sort(),
});

it('is the same whatever order the lines come in', async () => {
  const [path, config] = [scratchPath('live.jsonl'), DEFAULT_CONFIG];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(later, { minLength: 6 }), async (lines) => {
      writeFileSync(path, `${settled.join('\n')}\n`);
      let set = await openSet([path], { config });
      for (const line of lines) {
        appendFileSync(path, `${line}\n`);
        set = await openSet([path], { config, earlier: set });
      }
      const whole = summary(await openSet([path], { config }));
      // The places that a warning names are the first that were met.
      const counted = (problems) => problems.map((text) => text.split('First:')[0]);
      expect({ ...summary(set), problems: counted(summary(set).problems) }).toEqual({
        ...whole,
        problems: counted(whole.problems),
      });
    }),
    { seed: 17, numRuns: 15 },
  );
});

it('keeps the records of the traces that a line does not touch', async () => {
  const [path, config] = [scratchPath('live.jsonl'), DEFAULT_CONFIG];
  writeFileSync(path, `${settled.slice(0, -1).join('\n')}\n`);
  const earlier = await openSet([path], { config });
  appendFileSync(path, `${settled.at(-1)}\n`);
  const { requests } = await openSet([path], { config, earlier });
  expect(
    requests.filter((request) => !earlier.requests.includes(request)).map(({ traceId, llm }) => [traceId, llm]),
  ).toEqual([[traceIdOf(30), true]]);
});
