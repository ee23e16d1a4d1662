import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { oneDocument } from '../../scripts/lib/manual.mjs';
import { PAGE, withOutput } from '../../scripts/lib/walk-throughs.mjs';

it('has no link to a page or heading that is not there', () => {
  expect(oneDocument(() => '').brokenLinks).toEqual([]);
});

it('shows what the commands of the walk-throughs print', () => {
  const page = readFileSync(PAGE, 'utf8');
  expect(page, 'run "npm run walk-throughs"').toBe(withOutput(page));
});

it('lists every page in the README', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(readdirSync('docs').filter((page) => !readme.includes(`(docs/${page})`))).toEqual([]);
});
