/** A sweep as a table, as a plot and as JSON. */
import { roundMs } from '../model/measure';
import { english, joined, message } from '../text/message';
import { formatCount } from '../text/numbers';
import { budgetName, holdingText, levelWaitText, sweepTitle, type Sweep } from '../views/sweep';
import { section, type Block } from './document';

/** `withVerdict` where the top of the report has not given it. */
export function sweepBlocks(sweep: Sweep, withVerdict: boolean): Block[] {
  const { levels, budget, verdict, notes } = sweep;
  const head = [
    message('Load'),
    message('Requests'),
    message('Failed'),
    'P50',
    'P95',
    budget ? budgetName(budget) : '',
  ];
  const rows = levels.map((level) => [
    level.name,
    formatCount(level.requests),
    formatCount(level.failed),
    levelWaitText(level.p50Ms),
    levelWaitText(level.p95Ms),
    holdingText(level),
  ]);
  return section(sweepTitle(sweep), [
    ...(withVerdict && verdict
      ? [{ type: 'paragraph' as const, text: message('{change}.', { change: verdict }) }]
      : []),
    { type: 'sweep', sweep },
    { type: 'table', head, align: 'lrrrrl', rows },
    { type: 'note', text: joined(notes) },
  ]);
}

export const sweepJson = ({ subject, levels, budget, holdsAt, brokenAt, verdict, notes }: Sweep) => ({
  subject,
  budget,
  holdsAt: holdsAt === null ? null : levels[holdsAt]!.label,
  brokenAt: brokenAt === null ? null : levels[brokenAt]!.label,
  verdict: verdict && english(verdict),
  notes: notes.map(english),
  levels: levels.map(({ label, rate, concurrency, requests, failed, p50Ms, p95Ms, holding }) => ({
    load: label,
    rate,
    concurrency,
    requests,
    failed,
    p50Ms: p50Ms && roundMs(p50Ms),
    p95Ms: p95Ms && roundMs(p95Ms),
    result: holding?.result ?? null,
  })),
});
