import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkBundle, collectMessages, messagesIn } from '../../../scripts/lib/messages';
import { ROOT } from '../../../scripts/lib/run.mjs';
import { answerLine } from '../../support/traces';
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

  it("reaches the backend's replies", async () => {
    const { call, ask } = await backendWith(answerLine(0, 100));
    onTestFinished(() => call('setLanguage', { bundle: { none: '' } }));
    await call('setLanguage', { bundle: { 'Input tokens': '输入 token 数' } });
    expect((await ask('requests', { columns: ['inputTokens'] })).columns[0].title).toBe('输入 token 数');
  });
});
