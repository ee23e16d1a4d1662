import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { configJsonSchema } from '../../src/core/config/json-schema';
import { loadConfigFile, updateConfigFile } from '../../src/backend/config-file';

const folder = mkdtempSync(join(tmpdir(), 'ttft-config-'));
const path = join(folder, 'ttft-lens.json');
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
afterAll(() => rmSync(folder, { recursive: true }));

describe('ttft-lens.json', () => {
  it('of version 1 opens whole', async () => {
    const stored = join(import.meta.dirname, '../fixtures/config/version-1.json');
    expect(await loadConfigFile(stored)).toMatchObject(readJson(stored));
  });

  it('has a published schema that is up to date (npm run schemas)', () => {
    expect(readJson(join(import.meta.dirname, '../../schemas/ttft-lens.schema.json'))).toEqual(configJsonSchema());
  });

  it.each(['utf8', 'utf16le'])('opens in %s with a byte order mark', async (encoding) => {
    writeFileSync(path, '\ufeff{"preset":"voice"}', encoding);
    expect((await loadConfigFile(path)).preset).toBe('voice');
  });

  it('keeps what it held when a correction is added, and gains no defaults', async () => {
    writeFileSync(path, '{"preset":"rag"}');
    await updateConfigFile(path, (json) => ({ ...json, answerRoutes: ['/ask'] }));
    expect(readJson(path)).toEqual({ preset: 'rag', answerRoutes: ['/ask'] });
  });

  it('takes comments and trailing commas, and keeps them when corrections are saved', async () => {
    writeFileSync(
      path,
      '{\n  // ours\n  "answerRoutes": [\n    "/a", // chat\n  ],\n  "preset": "rag", /* why */\n}\n',
    );
    const config = await updateConfigFile(path, (json) => ({
      ...json,
      answerRoutes: [...json.answerRoutes, '/b'],
      answeringCalls: [{ span: 'answer' }],
    }));
    expect(config).toMatchObject({ preset: 'rag', answerRoutes: ['/a', '/b'], answeringCalls: [{ span: 'answer' }] });
    expect(readFileSync(path, 'utf8')).toMatch(/\/\/ ours[^]*\/\/ chat[^]*\/\* why \*\//);
  });

  it.each([
    ['a name added', { names: { spans: { a: 'tool', b: 'auth', c: 'turn' } }, answerRoutes: ['/a', '/b'] }],
    ['a name taken back', { names: { spans: { a: 'tool' } }, answerRoutes: ['/a', '/b'] }],
    ['entries in another order', { names: { spans: { b: 'auth' } }, answerRoutes: ['/b', '/c', '/a'] }],
    ['everything emptied', { names: { spans: {} }, answerRoutes: [] }],
  ])('keeps every comment with %s', async (_, wanted) => {
    const spans = '"spans": {\r\n// 1\r\n"a": "tool", // 2\r\n"b": "auth" // 3\r\n}';
    writeFileSync(path, `{"names": {${spans}},\r\n"answerRoutes": ["/a" /* 4 */, "/b", /* 5 */]}`);
    const { names, answerRoutes } = await updateConfigFile(path, () => wanted);
    expect({ names: { spans: names.spans }, answerRoutes }).toEqual(wanted);
    expect(readFileSync(path, 'utf8').match(/\d/g).join('')).toBe('12345');
  });

  it.each([
    ['{\n"preset": "rag"\n"version": 1}', /line 3 is not valid JSON: comma expected/],
    ['{\n\n"preset":"fast"}', /line 3: "preset" must be/],
    ['{"preset": ', /not valid JSON/],
    ['{"preset":"fast"}', /"preset" must be/],
    ['{"budgets":[{"limit":1}]}', /budgets\.0/],
    ['{"budgets":[{"route":"/a"}]}', /"budgets\.0\.limitMs" is missing/],
    ['{"limits":{"spans":1.5}}', /"limits\.spans" must be a whole number, not 1\.5/],
    ['"rag"', /must hold a JSON object/],
  ])('is left as it is when it holds %s', async (text, reason) => {
    writeFileSync(path, text);
    await expect(updateConfigFile(path, () => ({}))).rejects.toThrow(reason);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });
});
