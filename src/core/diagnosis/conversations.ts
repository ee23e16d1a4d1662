/** Facts about conversations and agents: waits that grow turn by turn, and time that a person took. */
import { groupInto, type Maybe } from '../lists';
import { mean } from '../stats/moments';
import { median } from '../stats/percentile';
import { fitLine, rises } from '../stats/regression';
import { phrase } from '../text/phrase';
import { about } from './finding';
import type { Sample } from './sample';
import type { Finding } from './types';

/** Fewer turns make no trend in one session. */
const MIN_TURNS = 3;
/** Fewer requests in all rise in a line too often by chance. */
const MIN_REQUESTS = 8;
/** Over a usual session, the wait must grow by this share of the usual wait. */
const MIN_GROWTH_SHARE = 0.15;

/** Fitted within sessions, so that long sessions that are slow throughout do not look like growth. */
export function growthByTurn(sample: Sample): Maybe<Finding> {
  const { requests, waitMs } = sample;
  const numbered = sample.rowsWhere((row) => requests[row]!.session !== null && requests[row]!.turn !== null);
  const sessions = [...groupInto(numbered, (row) => requests[row]!.session).values()].filter(
    (rows) => rows.length >= MIN_TURNS,
  );
  const rows = sessions.flat();
  if (rows.length < MIN_REQUESTS) return null;
  const line = fitLine(
    rows.map((row) => requests[row]!.turn!),
    rows.map((row) => waitMs[row]!),
    { codes: sessions.flatMap((members, at) => members.map(() => at)), count: sessions.length },
  );
  const turns = median(sessions.map(({ length }) => length));
  if (!line || !rises(line) || line.slope * (turns - 1) < MIN_GROWTH_SHARE * sample.usualMs) return null;
  const args = { ms: line.slope, count: rows.length, sessions: sessions.length };
  const sentence = sample.isLowerBound
    ? phrase('turns.growth', 'Within a conversation, the known wait grows by about {ms} a turn ({count} turns).', args)
    : phrase('turns.growth', 'Within a conversation, the wait grows by about {ms} a turn ({count} turns).', args);
  return about(sample.at(rows), sentence);
}

export function approvals(sample: Sample): Maybe<Finding> {
  const { steps } = sample.table;
  const ids = [...steps.keys()].filter((id) => steps[id]!.step === 'approval');
  if (ids.length === 0) return null;
  const ms = sample.table.column(ids);
  const rows = sample.rowsWhere((row) => ms[row]! > 0);
  const sentence = phrase(
    'approval',
    'In {count} of {total} requests, the wait includes a mean of {ms} for a person to approve. That time is not a suspect.',
    { count: rows.length, total: ms.length, ms: mean(rows.map((row) => ms[row]!)) },
  );
  return about(sample.at(rows), sentence);
}
