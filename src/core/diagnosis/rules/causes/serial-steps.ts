import type { RequestRecord, Segment } from '../../../model/request';
import { thinned } from '../../../stats/moments';
import { message, type Text } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { medianOf } from '../../sample';
import { withoutOrdinal } from '../../suspects';
import type { RuleOutput, CauseRule } from '../rule';

/** The time of each span among these segments. One span can have several segments. */
export function callsMs(request: RequestRecord, isWanted: (segment: Segment) => boolean): number[] {
  const calls = new Map<number, number>();
  for (const segment of request.ledger()) {
    if (isWanted(segment)) calls.set(segment.row, (calls.get(segment.row) ?? 0) + segment.ms);
  }
  return [...calls.values()];
}

/** What running them all at once would save. */
export const overlapSavingMs = (calls: readonly number[]): number =>
  calls.reduce((a, b) => a + b, 0) - calls.reduce((a, b) => Math.max(a, b), 0);

export const serialOutput = (title: Text): RuleOutput => ({
  title,
  evidenceAgainst: [phrase('serial.dependence', "Traces do not show whether one needs another's result.")],
  experiment: {
    title: message('In series against at once'),
    vary: message('Start the calls together, or batch them into one.'),
  },
  risk: phrase('risk.serial', 'Calls made at once raise the peak load on what they call.'),
});

/** One step, repeated in series. */
export const serialSteps: CauseRule = {
  cause: 'serial-steps',
  explain({ sample, suspect, affected }) {
    if (suspect.part !== 'app-step' || suspect.kind !== 'step') return null;
    const label = withoutOrdinal(suspect.mainStep.label);
    const ids = new Set(suspect.stepIds.map((id) => sample.table.steps[id]!.label));
    const callsOf = (request: RequestRecord) =>
      callsMs(request, (segment) => segment.service === suspect.service && ids.has(segment.label));
    const calls = medianOf(thinned(affected, 200), (request) => callsOf(request).length) ?? 0;
    if (calls < 3) return null;
    return {
      ...serialOutput(message('{label} is called many times in series', { label })),
      ms: sample.column((request) => overlapSavingMs(callsOf(request))),
      relation: about(
        affected,
        phrase('serial.repeats', 'That is a median of {calls} calls, one after another.', { calls }),
      ),
    };
  },
};
