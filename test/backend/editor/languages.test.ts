import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkBundle, collectMessages, messagesIn } from '../../../scripts/lib/messages';
import { ROOT } from '../../../scripts/lib/run.mjs';
import { languageOf } from '../../../src/core/text/message';
import { answerLine, dayWithSpike, traceIdOf } from '../../support/traces';
import { backendWith } from '../queries/support';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

describe('translation', () => {
  it('collects the literals of t, translatable and phrase', () => {
    const source = `t('One'); translatable("Two"); phrase('id', many ? 'Three {n}' : 'Four'); t(name); other('No'); <b>{t('Five')}</b>`;
    expect(messagesIn('a.tsx', source)).toEqual(['One', 'Two', 'Three {n}', 'Four', 'Five']);
  });

  it('finds missing, stale and mismatched entries', () => {
    const faults = checkBundle(['A', 'B {n}', 'C {a} {b}'], { 'B {n}': '乙 {m}', 'C {a} {b}': '{b} 丙 {a}', D: '丁' });
    expect(faults).toEqual({ missing: ['A'], stale: ['D'], mismatched: ['B {n}'] });
  });

  it('has every sentence in Chinese', () => {
    const faults = checkBundle(collectMessages(ROOT), JSON.parse(read('l10n/bundle.l10n.zh-cn.json')));
    expect(faults).toEqual({ missing: [], stale: [], mismatched: [] });
  });

  it.each(['package.nls.json', 'package.nls.zh-cn.json'])("%s has exactly the manifest's keys", (name) => {
    const used = new Set(Array.from(read('package.json').matchAll(/"%([\w.]+)%"/g), ([, key]) => key));
    expect(Object.keys(JSON.parse(read(name))).sort()).toEqual([...used].sort());
  });
});

describe('an editor in Chinese', () => {
  const bundle = JSON.parse(read('l10n/bundle.l10n.zh-cn.json'));
  const words = languageOf(bundle);
  const HAN = /\p{Script=Han}/u;
  const subset = { set: 'main', filter: '', selection: { kind: 'cohort', cohort: 'slow' } };
  const pair = { source: { kind: 'time', time: '2026-01-12T09:09' }, swapped: false, filter: '', groupBy: null };

  /** Its last line is cut off, which is a problem to report. */
  async function withProblem() {
    const backend = await backendWith(dayWithSpike() + answerLine(120, 100).slice(0, 200));
    await backend.call('open', { set: 'whole', paths: [backend.path], aliases: [] });
    const path = join(backend.folder, 'report');
    const written = async (method, params) => {
      await backend.call(method, { ...params, bundle, path, target: path });
      return readFileSync(path, 'utf8');
    };
    const reports = async (format) => [
      await written('writeReport', { ...subset, format, waterfallIds: [] }),
      await written('writeComparison', { pair, format }),
    ];
    return { ...backend, reports };
  }

  it('writes JSON and evidence wholly in English, problems included', async () => {
    const { call, ask, reports } = await withProblem();
    // What the page has asked for is remembered, and must serve both languages.
    await ask('diagnosis', { kind: 'subset', ...subset });
    await ask('comparison', pair);
    const [analysis, comparison] = await reports('json');
    const evidence = await call('evidence', { subject: { kind: 'comparison', pair }, withRequest: false });
    expect(JSON.parse(analysis).input.problems[0].message).toMatch(/^[A-Z][a-z]+ /);
    for (const text of [analysis, comparison, evidence]) {
      expect(text).not.toMatch(HAN);
      expect(text).not.toContain('"template"');
    }
  });

  it.each(['markdown', 'html'])('writes %s in Chinese', async (format) => {
    const { ask, reports } = await withProblem();
    const [problem] = (await ask('sources')).problems.items;
    expect(words(problem.message)).toMatch(HAN);
    for (const text of await reports(format)) {
      expect(text).toContain(bundle['Hypotheses']);
      expect(text).toContain(words(problem.message));
      expect(text).not.toMatch(/Hypotheses|\[object /);
    }
  });

  it('gives a page replies and errors that it can put into Chinese', async () => {
    const { ask } = await withProblem();
    const [hypothesis] = (await ask('diagnosis', { kind: 'subset', ...subset })).hypotheses;
    const texts = [
      (await ask('overview')).headline,
      (await ask('requests', { columns: ['inputTokens'] })).columns[0].title,
      (await ask('counts', { filter: 'nothing = 1', requestId: null })).filterError,
      (await ask('waterfall', { id: traceIdOf(0) })).bar.pieces.find(({ part }) => part === 'model-call').name,
      hypothesis.title,
      hypothesis.text,
      await ask('waterfall', { id: 'gone' }).catch((error) => error.text),
    ];
    for (const text of texts) expect(words(text)).toMatch(HAN);
  });
});
