/** An estimate as JSON, text, Markdown or HTML. */
import type { TraceSet } from '../requests/trace-set';
import { measureText } from '../text/format';
import { english, message, type Text } from '../text/message';
import { formatMs } from '../text/numbers';
import { phraseJson } from '../text/phrase';
import { whatIfView } from '../views/what-if';
import { changeFlag, type Recording, type WhatIf } from '../what-if';
import { dotted, list, note, section, whereText, type Block, type Document } from './document';
import { inputJson } from './json';

export function whatIfJson(set: TraceSet, recording: Recording, result: WhatIf) {
  const { scope, before, after, savedMs, intervalMs, changes, target, assumptions, experiment, risks } = result;
  const { title, verdict } = whatIfView(recording, result);
  return {
    schemaVersion: 1,
    milestone: set.milestone,
    input: inputJson(set),
    headline: [`${english(title)}.`, ...(verdict ? [english(verdict)] : [])].join(' '),
    scope,
    replayed: recording.requests.length,
    before,
    after,
    savedMs,
    intervalMs,
    changes: changes.map(({ change, text, savedMs: ms }) => ({
      text: english(text),
      savedMs: ms,
      flag: changeFlag(change),
    })),
    reachesTarget: target?.isReached,
    target: target
      ? { ms: target.ms, percentile: target.percentile, afterMs: target.afterMs, floorMs: target.floorMs }
      : undefined,
    assumptions: assumptions.map(phraseJson),
    experiments: experiment ? [phraseJson(experiment)] : [],
    risks: risks.map(phraseJson),
  };
}

export function whatIfDocument(recording: Recording, result: WhatIf, filterText?: Text): Document {
  const { before, after, changes, assumptions, experiment, risks } = result;
  const { title, verdict, basis, bars, curves } = whatIfView(recording, result);
  const figures = (name: Text, { mean, p50, p95 }: WhatIf['before']) => [name, ...[mean, p50, p95].map(measureText)];
  const tables: Block[] = [
    {
      type: 'table',
      head: ['', message('Mean'), 'P50', 'P95'],
      align: 'lrrr',
      rows: [figures(message('As recorded'), before), figures(message('Estimated'), after)],
    },
    {
      type: 'table',
      head: [message('Change'), message('Saves, on top of those above'), message('Flag')],
      align: 'lrl',
      rows: changes.map(({ change, text, savedMs }) => [text, formatMs(savedMs), changeFlag(change)]),
    },
    {
      type: 'plot',
      title: message('Share of requests within each wait'),
      mark: 'line',
      x: 'ms',
      y: 'share',
      series: curves,
    },
  ];
  return [
    { type: 'title', text: title },
    ...note(verdict),
    { type: 'note', text: dotted([basis, whereText(filterText)]) },
    { type: 'bars', rows: bars },
    ...(changes.length > 0 ? tables : []),
    ...section(message('This estimate assumes'), list(assumptions.map((text) => ({ text })))),
    ...section(
      message('Suggested experiments'),
      list(experiment ? [{ title: experiment.title, text: experiment }] : []),
    ),
    ...section(message('Operational risks'), list(risks.map((text) => ({ text })))),
  ];
}
