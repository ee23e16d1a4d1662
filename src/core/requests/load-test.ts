/** Joins a load generator's request to its run, which is known only once all the files are read. */
import { labelText } from '../labels/values';
import { loadLabelOf, type LoadRequest, type LoadRun } from '../model/load-run';
import type { RequestRecord } from '../model/request';
import { hasTimes } from '../store/excerpt';
import type { Input, Problem } from '../store/types';
import { message } from '../text/message';
import type { PlacedTree } from './tree/placed-tree';

export function loadRequestOf({ root }: PlacedTree, runs: readonly LoadRun[]): LoadRequest | null {
  const facts = root.facts.loadTest;
  if (!facts) return null;
  const { firstTokenMs, lacks, failure, sentLateMs } = facts;
  const run = runs[facts.run]!;
  // Without a rate a request is due whenever another ends, and the tools' due times mean nothing.
  return { run, firstTokenMs, lacks, failure, sentLateMs: Number.isFinite(run.load?.rate) ? sentLateMs : null };
}

/** A file may list a sample of each status, such as 20 of 1,000 successes and all of its 5 failures. */
export const weightInRun = ({ made, listed }: LoadRun, status: RequestRecord['status']): number =>
  Math.max(1, (made?.[status] ?? 0) / listed[status]);

export interface RunLabels {
  readonly model?: string;
  readonly load?: string;
  readonly run?: string;
}

/** A label's value can be little longer. */
const LONGEST_NAME = 60;

/** vLLM names a file after all its settings. Of such names only the words that differ are kept. */
function shortened(names: readonly string[]): readonly string[] {
  if (names.length < 2 || names.every(({ length }) => length <= LONGEST_NAME)) return names;
  const words = names.map((name) => name.split('-'));
  const short = words.map((own) =>
    own
      .filter((word) => !words.every((other) => other.includes(word)))
      .join('-')
      .slice(-LONGEST_NAME),
  );
  return new Set(short).size === short.length ? short : short.map((name, at) => `${name}-${at + 1}`);
}

export function labelsOfRuns(runs: readonly LoadRun[]): RunLabels[] {
  const names = shortened(runs.map(({ name }) => name.replace(/[^\p{L}\p{N}./-]+/gu, '_')));
  return runs.map(({ model, load }, at) => ({
    model: labelText(model),
    load: load && loadLabelOf(load),
    run: runs.length > 1 ? (labelText(names[at]) ?? `run-${at + 1}`) : undefined,
  }));
}

/** What opening load tests in this way does to the figures. */
export function loadTestProblems({ files, loadRuns, excerpt }: Input, traced: readonly RequestRecord[]): Problem[] {
  const path = files.find(({ loadRequests }) => loadRequests > 0)?.path;
  if (path === undefined) return [];
  const untimed = hasTimes(excerpt) ? loadRuns.filter(({ hasStarts }) => !hasStarts).length : 0;
  return [
    untimed > 0 &&
      message('Runs without start times lie in no stretch of time, and were left out: {count}.', { count: untimed }),
    traced.some(({ llm }) => llm) &&
      message(
        "A load generator's requests are not joined to traces. If the traces are of the same requests, they count twice: open the files apart.",
      ),
  ].flatMap((text) => (text ? { path, message: text } : []));
}
