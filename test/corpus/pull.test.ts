/** Real Langfuse traces, served by a stand-in for its API: leaving the prompts behind must not change a figure. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { requestJson } from '../../src/core/report/json';
import { pulled } from '../backend/pull/pulled';
import { standIn } from '../support/stores/stand-in';

const corpus = process.env.TTFT_CORPUS;

describe.skipIf(!corpus)('pull --from langfuse', () => {
  it.each([
    'public/langfuse/vercel-ai-sdk-chatbot-ttft.json',
    'public/langfuse/openai-agents-sdk-tool-call.json',
    'field/public/langfuse/claude-agent.json',
    'field/public/langfuse/openai-assistants.json',
  ])('gives %s the figures of the download', async (name) => {
    const original = join(corpus, name);
    const download = JSON.parse(readFileSync(original, 'utf8'));
    const { name: traceName, observations } = download.trace ?? download;
    const rows = (download.observations ?? observations).map((row) => ({ ...row, traceName }));
    const store = await standIn((_, { fields }) => ({
      data: rows.map(({ input, output, ...row }) => (/\bio\b/.test(fields) ? { ...row, input, output } : row)),
      meta: {},
    }));
    const { path } = await pulled('langfuse', store, { sinceEpochMs: 0, untilEpochMs: 4e12 });
    const figuresOf = async (file) =>
      (await openSet([file])).requests.map(requestJson).map(({ metrics, slices }) => ({ metrics, slices }));
    expect(await figuresOf(path)).toEqual(await figuresOf(original));
  });
});
