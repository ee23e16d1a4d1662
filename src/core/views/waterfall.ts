/** What every waterfall draws alike. */
import type { TimelineRow } from '../model/timeline';
import { message, type Text } from '../text/message';
import { formatMs } from '../text/numbers';

export const durationText = ({ durationMs }: Pick<TimelineRow, 'durationMs'>): Text =>
  durationMs === null ? message('no end') : formatMs(durationMs);
