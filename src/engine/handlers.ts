import { join } from 'node:path';
import { CONFIG_FILE_NAME } from '../core/config/parse';
import { codeLocationOf } from '../core/requests/code-location';
import { t } from '../core/text/translate';
import type { EngineCalls } from '../protocol';
import { messageOf, type CallOptions, type Handlers } from '../protocol/channel';
import { installBundle } from '../protocol/language';
import { comparisonReports } from './comparison';
import { findConfigFile, loadConfigFile, updateConfigFile } from './config-file';
import { withCorrection } from './editor/corrections';
import { evidenceHandlers } from './editor/evidence';
import type { Progress } from './input';
import { openSet } from './open-set';
import { pullHandlers } from './editor/pulling';
import { queryHandlers, SLOW_QUERIES } from './queries';
import { Explorer } from './queries/explorer';
import { spanAt } from './queries/waterfall';
import { recordingHandlers } from './editor/recording';
import { markdownOf, writeReport } from './editor/reports';
import { stories, writeStory } from './editor/stories';
import { Turns } from './turns';

/** Passes on each whole percent. */
function inPercents(onProgress: Required<CallOptions>['onProgress']) {
  let last = -1;
  return ({ bytesRead, bytesTotal }: Progress) => {
    const percent = Math.floor((100 * bytesRead) / Math.max(1, bytesTotal));
    if (percent !== last) onProgress({ share: (last = percent) / 100 });
  };
}

/** What the engine does for each call of the protocol. It holds any number of sets, by name. */
export function engineHandlers(): Handlers<EngineCalls> {
  const sets = new Map<string, Explorer>();
  const setOf = ({ set }: { set: string }): Explorer => {
    const found = sets.get(set);
    if (!found) throw new Error(t('The files have not been read yet.'));
    return found;
  };
  const queries = queryHandlers(setOf);
  const turns = new Turns();

  return {
    setLanguage: ({ bundle }) => installBundle(bundle),

    async open({ set: name, paths, aliases, thresholds, excerpt }, { signal, onProgress }) {
      const original = (text: string) => aliases.reduce((result, [copy, uri]) => result.split(copy).join(uri), text);
      try {
        const configPath = await findConfigFile(paths);
        const saved = await loadConfigFile(configPath);
        const config = { ...saved, compare: { ...saved.compare, ...thresholds } };
        const earlier = sets.get(name)?.set.input;
        const set = await openSet(paths, { config, excerpt, earlier, signal, onProgress: inPercents(onProgress) });
        sets.set(name, new Explorer(set, configPath, original));
        return { requests: set.requests.length, problems: set.problems.length, configPath: configPath ?? null };
      } catch (error) {
        if (error instanceof Error) error.message = original(messageOf(error));
        throw error;
      }
    },

    query({ name, params }, options) {
      if (!Object.hasOwn(queries, name)) throw new Error(`Unknown query: ${name}`);
      const run = () => queries[name](params as never, options);
      return turns.take(SLOW_QUERIES.has(name), options.signal, run) as ReturnType<typeof run>;
    },

    codeLocation: (row) => codeLocationOf(spanAt(setOf(row), row).span),

    async correct({ correction, folder }) {
      const open = setOf(correction);
      const path = open.configPath ?? join(folder, CONFIG_FILE_NAME);
      await updateConfigFile(path, (json) => withCorrection(json, open, correction));
      return path;
    },

    markdown: (subject) => markdownOf(setOf(subject), subject),
    writeReport: (params) => writeReport(setOf(params), params),
    ...comparisonReports(setOf),
    ...evidenceHandlers(setOf),
    ...recordingHandlers(),
    ...pullHandlers(),
    stories,
    writeStory,
  };
}
