/** What every waterfall draws alike. */
import type { TimelineRow } from '../model/timeline';
import { message, type Text } from '../text/message';
import { formatMs } from '../text/numbers';

export const durationText = ({ durationMs }: Pick<TimelineRow, 'durationMs'>): Text =>
  durationMs === null ? message('no end') : formatMs(durationMs);

/** An agent's model calls share a name, so each says which round it is. */
export const rowName = ({ name, round }: Pick<TimelineRow, 'name' | 'round'>): Text =>
  round === null ? name : message('Round {round}: {name}', { round, name });

/** Such as the user's speech in a voice turn. Less than a millisecond is rounding. */
export const beginsBeforeWait = ({ startMs }: Pick<TimelineRow, 'startMs'>): boolean => startMs <= -1;
