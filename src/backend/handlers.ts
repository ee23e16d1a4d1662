import { join } from 'node:path';
import { CONFIG_FILE_NAME } from '../core/config/parse';
import { codeLocationOf } from '../core/requests/code-location';
import { isForSharing } from '../core/report';
import { message, UserError, textOfError, type Text } from '../core/text/message';
import type { BackendCalls } from '../protocol';
import { type CallOptions, type Handlers } from '../protocol/channel';
import type { RecordingCalls } from '../protocol/recording';
import type { SetRef } from '../protocol/view-state';
import { comparisonReports } from './comparison';
import { findConfigFile, loadConfigFile, updateConfigFile } from './config-file';
import { withChange } from './editor/config-entries';
import { changeFor } from './editor/corrections';
import { evidenceHandlers } from './assistant/evidence';
import type { Progress } from './input';
import { openSet } from './open-set';
import { pullHandlers } from './editor/pulling';
import { queryHandlers, SLOW_QUERIES } from './queries';
import { Explorer } from './queries/explorer';
import { spanAt } from './queries/waterfall';
import { markdownOf, writeReport } from './editor/reports';
import { stories, writeStory } from './editor/stories';
import { QueryQueue } from './query-queue';

const PROGRESS_INTERVAL_MS = 100;

/** Each report repaints the page, on the cores that the reading needs. The last is always passed on. */
function atIntervals(onProgress: Required<CallOptions>['onProgress']) {
  let dueAtMs = 0;
  let lastShare = -1;
  return ({ bytesRead, bytesTotal }: Progress) => {
    const share = Math.floor((100 * bytesRead) / Math.max(1, bytesTotal)) / 100;
    if (share === lastShare || (share < 1 && performance.now() < dueAtMs)) return;
    dueAtMs = performance.now() + PROGRESS_INTERVAL_MS;
    onProgress({ share: (lastShare = share) });
  };
}

/** The same text, with `rename` applied to every string in it. */
const renamed = (text: Text, rename: (text: string) => string): Text =>
  JSON.parse(JSON.stringify(text), (_, value: unknown) => (typeof value === 'string' ? rename(value) : value));

/** Node's HTTP modules take a third of the backend's start, and no page needs them. */
function lazyRecordingHandlers(): Handlers<RecordingCalls> {
  let loading: Promise<Handlers<RecordingCalls>> | undefined;
  const loaded = () => (loading ??= import('./editor/recording').then((module) => module.recordingHandlers()));
  return {
    measure: async (...call) => (await loaded()).measure(...call),
    stopMeasuring: async (...call) => (await loaded()).stopMeasuring(...call),
    startCapture: async (...call) => (await loaded()).startCapture(...call),
    captureStatus: async (...call) => (await loaded()).captureStatus(...call),
  };
}

/** What the backend does for each call of the protocol. It holds any number of sets, by name. */
export function backendHandlers(): Handlers<BackendCalls> {
  const sets = new Map<string, Explorer>();
  const setOf = ({ set, milestone }: SetRef): Explorer => {
    const found = sets.get(set);
    if (!found) throw new UserError(message('The files have not been read yet.'));
    return found.at(milestone);
  };
  const shareableSetOf = (ref: SetRef) => setOf(ref).shareable();
  const queries = queryHandlers(setOf);
  const queue = new QueryQueue();

  return {
    async open({ set: name, paths, aliases, thresholds, excerpt, mayBeEmpty }, { signal, onProgress }) {
      const original = (text: string) => aliases.reduce((result, [copy, uri]) => result.split(copy).join(uri), text);
      try {
        const configPath = await findConfigFile(paths);
        const saved = await loadConfigFile(configPath);
        const config = { ...saved, compare: { ...saved.compare, ...thresholds } };
        const earlier = sets.get(name)?.set;
        const set = await openSet(paths, {
          config,
          excerpt,
          mayBeEmpty,
          earlier,
          signal,
          onProgress: atIntervals(onProgress),
        });
        sets.set(name, new Explorer(set, configPath, original));
        return {
          requests: set.requests.length,
          spans: set.input.counts.spans,
          problems: set.problems.length,
          configPath: configPath ?? null,
        };
      } catch (error) {
        throw aliases.length > 0 ? new UserError(renamed(textOfError(error), original)) : error;
      }
    },

    query({ name, params }, options) {
      if (!Object.hasOwn(queries, name)) throw new Error(`Unknown query: ${name}`);
      const run = () => queries[name](params as never, options);
      return queue.run(SLOW_QUERIES.has(name), options.signal, run) as ReturnType<typeof run>;
    },

    codeLocation: (row) => codeLocationOf(spanAt(setOf(row), row).span),

    changeFor: (correction) => changeFor(setOf(correction), correction),

    async changeConfig({ set, change, folder }) {
      const path = setOf({ set }).configPath ?? join(folder, CONFIG_FILE_NAME);
      await updateConfigFile(path, (json) => withChange(json, change));
      return path;
    },

    markdown: (subject) => markdownOf(shareableSetOf(subject), subject),
    writeReport: (params) => writeReport(isForSharing(params.format) ? shareableSetOf(params) : setOf(params), params),
    ...comparisonReports(setOf, shareableSetOf),
    ...evidenceHandlers(shareableSetOf),
    ...lazyRecordingHandlers(),
    ...pullHandlers(),
    stories,
    writeStory,
  };
}
