/** What the bundled samples say of the probes. */
import { expect, it } from 'vitest';
import { diagnose } from '../../src/core/diagnosis';
import { openSet } from '../../src/backend/open-set';

const snippetsOf = (set) =>
  diagnose(set)
    .missingEvidence.map(({ snippet }) => snippet?.code)
    .join('\n');

it('points a JavaScript application that lacks the marks to both probes', async () => {
  const snippets = snippetsOf(await openSet(['samples/rag-api.otlp.jsonl']));
  expect(snippets).toContain("from './ttft-lens-server.mjs'");
  expect(snippets).toContain("from './ttft-lens-browser.js'");
});

it('asks for neither in the full-chain sample, and finds the text that its server held back', async () => {
  const set = await openSet(['samples/full-chain.otlp.jsonl']);
  expect(snippetsOf(set)).not.toContain('ttft-lens probe');
  expect(set.requests.filter((request) => request.metric('perceived').ms === null)).toEqual([]);
  expect(diagnose(set).hypotheses.find(({ question }) => question === 'tail').cause).toBe('stream-buffering');
});
