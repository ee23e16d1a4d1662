import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { OUTPUT_SCHEMAS, outputJsonSchemas } from '../../scripts/lib/output-schemas';
import { commandLine } from './run';

const { run } = commandLine();
const inRoot = (...path) => join(import.meta.dirname, '../..', ...path);
const SETS = [
  inRoot('samples/full-chain.otlp.jsonl'),
  inRoot('test/fixtures/formats'),
  inRoot('test/fixtures/awkward'),
];

const faultsIn = (name, json) =>
  (v.safeParse(OUTPUT_SCHEMAS[name], json).issues ?? []).map((issue) => `${v.getDotPath(issue)}: ${issue.message}`);
const jsonOf = (...args) => JSON.parse(run(...args, '--json').stdout);

describe('the published schemas', () => {
  it('are up to date with `npm run schemas`', () => {
    const schemas = outputJsonSchemas();
    expect(readdirSync(inRoot('schemas'))).toHaveLength(schemas.length + 1);
    for (const [name, schema] of schemas)
      expect(JSON.parse(readFileSync(inRoot('schemas', name), 'utf8'))).toEqual(schema);
  });

  it.each(SETS)('hold for every output on %s', (path) => {
    expect(faultsIn('analysis', jsonOf('analyze', path, '--group-by', 'route'))).toEqual([]);
    expect(faultsIn('explanation', jsonOf('explain', path))).toEqual([]);
    expect(faultsIn('what-if', jsonOf('what-if', path, '--target', '300ms'))).toEqual([]);
    expect(faultsIn('check', jsonOf('check', path))).toEqual([]);
    expect(faultsIn('comparison', jsonOf('diff', SETS[0], path))).toEqual([]);
    const lines = run('requests', path, '--json').stdout.trim().split('\n');
    expect(lines.flatMap((line) => faultsIn('request', JSON.parse(line)))).toEqual([]);
  });

  it('refuse a bound that is given as a value', () => {
    const { request, milestone } = jsonOf('explain', SETS[0]);
    request.slices.T3 = { basis: 'bounded', ms: 40, minMs: 0, maxMs: 40 };
    expect(faultsIn('request', { ...request, milestone })).toEqual([expect.stringContaining('slices.T3')]);
  });
});
