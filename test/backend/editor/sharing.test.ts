import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { chat, otlp, server, span } from '../../core/traces';
import { backendWith } from '../queries/support';

/** Retrieval is slow for one value in four. */
const TRACES = Array.from({ length: 80 }, (_, at) => {
  const [topic, searchMs] = at % 4 === 0 ? ['divorce', 900 + at] : ['recipes', 50 + at];
  const steps = [span('retrieve', 0, searchMs), chat(searchMs, 2000, { firstContentMs: searchMs + 300 })];
  const options = { attributes: { 'app.topic': topic }, skewMs: 5000 * at };
  return otlp(server('POST /answer', 0, 2000, options, steps), String(at + 1).padStart(32, 'a'));
}).join('\n');

it('shares stand-ins for what the page shows, whatever was filtered, selected or compared', async () => {
  const { call, ask, folder, path: traces } = await backendWith(TRACES);
  await call('open', { set: 'whole', paths: [traces], aliases: [] });
  expect(JSON.stringify(await ask('diagnosis', { kind: 'subset' }))).toContain('divorce');

  const selection = { kind: 'group', key: 'app.topic', value: 'divorce' };
  const subset = { kind: 'subset', set: 'main', filter: 'app.topic != taxes', selection, bundle: {} };
  const source = { kind: 'label', key: 'app.topic', values: { before: 'recipes', after: 'divorce' } };
  const pair = { source, swapped: false, filter: 'app.topic != taxes', groupBy: null, bundle: {} };
  const path = join(folder, 'report');
  const written = async (method, params) => {
    await call(method, { ...params, format: 'html', path, target: path });
    return readFileSync(path, 'utf8');
  };
  const shared = [
    await call('markdown', subset),
    await written('writeReport', { ...subset, waterfallIds: [] }),
    await call('evidence', { subject: subset, withRequest: false }),
    await call('comparisonMarkdown', pair),
    await written('writeComparison', { pair, bundle: {} }),
    await call('evidence', { subject: { kind: 'comparison', pair }, withRequest: false }),
  ];
  expect(shared[0]).toContain('20 of 80 selected');
  for (const text of shared) {
    expect(text).not.toMatch(/divorce|recipes|taxes/);
    expect(text).toMatch(/value [A-Z]{5}/);
  }
});
