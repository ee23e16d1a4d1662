import { readFileSync } from 'node:fs';
import { pull } from '../../../src/backend/pull';
import { english } from '../../../src/core/text/message';
import { scratchPath } from '../../support/loopback';
import { searchOf } from '../../support/stores/traffic';

/** Pulls into a new file. Words come back in English. */
export async function pulled(store, { url }, fields = {}, options = {}) {
  const { path = scratchPath('pulled.jsonl') } = options;
  const { count, warnings, failure } = await pull(searchOf(store, url, fields), { ...options, path });
  const text = readFileSync(failure?.keptPath ?? path, 'utf8');
  return {
    path: failure?.keptPath ?? path,
    text,
    count,
    warnings: warnings.map(english),
    cause: failure && english(failure.cause),
  };
}

/** The series of every reply in a file. */
export const seriesIn = (text) =>
  text
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).data?.result ?? []);

export const problemsOf = (set) => set.problems.map(({ message }) => english(message));
