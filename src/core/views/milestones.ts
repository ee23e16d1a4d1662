/** What results say of the milestone that they are about, and of a request's place in its conversation. */
import { present } from '../lists';
import type { RequestRecord } from '../model/request';
import type { TraceSet } from '../requests/trace-set';
import { message, type Text } from '../text/message';

/** Nothing for the first content, which is the default. */
export const milestoneNotes = ({ milestone }: Pick<TraceSet, 'milestone'>): Text[] =>
  milestone === 'final-answer' ? [message('waits are to the final answer')] : [];

export function conversationNotes({ session, turn, rounds }: RequestRecord): Text[] {
  return present([
    session !== null && message('session {session}', { session }),
    turn !== null && message('turn {turn}', { turn }),
    rounds > 1 && message('{rounds} rounds', { rounds }),
  ]);
}
