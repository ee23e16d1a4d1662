import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { oneDocument } from '../../scripts/lib/manual.mjs';

it('has no link to a page or heading that is not there', () => {
  expect(oneDocument(() => '').brokenLinks).toEqual([]);
});

it('lists every page in the README', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(readdirSync('docs').filter((page) => !readme.includes(`(docs/${page})`))).toEqual([]);
});
