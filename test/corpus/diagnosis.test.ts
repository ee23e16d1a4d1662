import { readdirSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { diagnose, diagnoseRequest, headline } from '../../src/core/diagnosis';
import { english } from '../../src/core/text/message';
import { openSet } from '../../src/backend/open-set';
import { wordsOf } from '../core/diagnosis/records';

const corpus = process.env.TTFT_CORPUS;
const open = (path) => openSet([join(corpus, path)]);
const tailOf = (set) => diagnose(set).hypotheses.find(({ question }) => question === 'tail');

const captures = (corpus ? readdirSync(join(corpus, 'captured')) : [])
  .map((folder) => `captured/${folder}/traces.otlp.jsonl`)
  .filter((path) => existsSync(join(corpus, path)));

describe.skipIf(!corpus)('the diagnosis of real recordings', () => {
  it("finds the one burst in a real engine's queue, and claims nothing of capacity", async () => {
    const set = await open('public/otlp-jsonl/vllm-codellama-heavy-queueing.json');
    const first = tailOf(set);
    expect(first).toMatchObject({ cause: 'engine-queue', strength: 'moderate' });
    expect(english(first)).toContain('one burst');
    expect(first.args.spanMs).toBeLessThan(500);
    expect(JSON.stringify(diagnose(set).experiments)).not.toMatch(/replica|GPU/);
  });

  it.each([
    ['cpu-contention', 'ts-basic-service'],
    ['network-delay', 'ts-basic-service'],
    ['network-delay', 'ts-food-service'],
  ])('puts the service with %s first: %s', async (fault, service) => {
    expect(tailOf(await open(`labelled/${fault}-${service}.json.gz`)).service).toBe(service);
  });

  it('names the template that tripled the input', async () => {
    const set = await openSet(
      ['before', 'after'].map((side) => join(corpus, `captured/pair/${side}/traces.otlp.jsonl`)),
    );
    expect(tailOf(set)).toMatchObject({
      cause: 'input-size',
      where: [{ key: 'prompt.template_version', value: 'v12' }],
    });
  });

  it.each(captures)('says nothing private, broken or unfounded of %s', async (path) => {
    const set = await open(path);
    const diagnosis = diagnose(set);
    const singles = set.requests.map((request) => diagnoseRequest(set, request, set.requests));
    const { answer, detail } = headline(set);
    const words = [...[answer, ...detail].map(english), ...[diagnosis, ...singles].map(wordsOf)].join(' ');
    expect(words).not.toMatch(/NaN|undefined|Infinity|\{\w+\}/);
    expect(JSON.stringify([answer, detail, diagnosis, singles])).not.toContain('CANARY');
    expect(diagnosis.hypotheses.some(({ question }) => question === 'typical')).toBe(true);
    // These recordings have a hosted model, and no planted cohort.
    expect(diagnosis.hypotheses.filter(({ cause, where }) => /prefill|engine/.test(cause) || where.length > 0)).toEqual(
      [],
    );
  });
});
