/** The model calls of the traces, and how many of an engine's requests each one stands for. */
import { lowerMs } from '../../model/measure';
import type { RequestRecord } from '../../model/request';
import type { Series, Stretch } from '../../model/series';
import { withUse } from '../../series/choose';
import { cellsFor, finestStepMs, gatheredLine } from '../../series/grid';
import { knownWaitMs, lacksFirstContent } from '../../stats/cohorts';
import type { Input } from '../../store/types';
import { phrase } from '../../text/phrase';

/** All that the traces show of an engine's work, whatever the filter. */
export interface EngineTraffic {
  readonly requests: readonly RequestRecord[];
  readonly series: readonly Series[];
  readonly input: Pick<Input, 'excerpt' | 'hasPulledSample' | 'loadRuns'>;
}

/** From when the model was called to its first content, or to the call's end where that is not recorded. */
function callWaitOf(request: RequestRecord): Stretch | null {
  const { call, startEpochMs, scope, llm } = request;
  const from = call?.startEpochMs ?? startEpochMs;
  if (!llm || from === null) return null;
  const isOpen = lacksFirstContent(request);
  const ownMs = isOpen ? call?.durationMs : lowerMs(request.metric('modelCall'));
  const restMs = () => (startEpochMs ?? from) + knownWaitMs(request, isOpen ? 'total' : scope) - from;
  return [from, from + Math.max(0, ownMs || restMs())];
}

export interface Call {
  readonly request: RequestRecord;
  readonly wait: Stretch;
}

export const callsOf = (requests: readonly RequestRecord[]): Call[] =>
  requests.flatMap((request) => {
    const wait = callWaitOf(request);
    return wait ? [{ request, wait }] : [];
  });

/** How many requests the engine counted for each call of the traces, in the time that its counter covers. */
function countedPerCall(counters: readonly Series[], calls: readonly Call[], hull: Stretch): number | null {
  const stepMs = finestStepMs(counters);
  if (stepMs === Infinity) return null;
  const momentOf = ({ request, wait }: Call) =>
    counters[0]!.use === 'admitted' ? wait[1] : Math.max(wait[1], wait[0] + (request.call?.durationMs ?? 0));
  const [from, until] = [
    hull[0] - stepMs,
    calls.reduce((last, call) => Math.max(last, momentOf(call)), hull[1]) + stepMs,
  ];
  const perSecond = gatheredLine(counters, [from, until], cellsFor([from, until], stepMs));
  const cellMs = (until - from) / perSecond.length;
  const counted = perSecond.reduce((sum, rate) => sum + ((rate || 0) * cellMs) / 1000, 0);
  const traced = calls
    .filter((call) => perSecond[Math.floor((momentOf(call) - from) / cellMs)]! >= 0)
    .reduce((sum, { request }) => sum + request.weight, 0);
  return counted > 0 && traced > 0 ? counted / traced : null;
}

/** How many of the engine's requests each traced call stands for, and the sentence that says how that is known. */
export function trafficOf(traffic: EngineTraffic, series: readonly Series[], calls: readonly Call[], hull: Stretch) {
  for (const use of ['admitted', 'finished'] as const) {
    const counters = withUse(series, use);
    const perCall = countedPerCall(counters, calls, hull);
    if (perCall === null) continue;
    const args = { counter: counters[0]!.name };
    return {
      perCall,
      assumption: phrase('queue.counted', 'It assumes that these calls waited like all that {counter} counts.', args),
    };
  }
  if (traffic.input.hasPulledSample) return null;
  const rounds = calls.reduce((sum, { request }) => sum + Math.max(1, request.rounds), 0) / calls.length;
  return {
    perCall: rounds / (traffic.input.excerpt.sample ?? 1),
    assumption: phrase(
      'queue.all-traffic',
      "It assumes that these traces are all of that engine's traffic, and that the metrics cover all its replicas. With other traffic the wait is shorter, and with other replicas longer.",
    ),
  };
}
