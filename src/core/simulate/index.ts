/** A seeded simulator of a RAG service that writes OTLP. It makes the samples, and measures the diagnosis. */
import { addAppSpans, replyOf } from './app-spans';
import { Sampler } from './sampler';
import { addEdgeSpans } from './edge-spans';
import { TraceWriter } from './otlp';
import { play } from './play';
import { plan, type Scenario } from './scenario';

export { FAULT_NAMES, type Fault, type FaultName, type Target } from './faults';
export { INSTRUMENTATIONS, plan, type Instrumentation, type Scenario } from './scenario';
export { STORIES } from './stories';
export { TRAFFIC } from './turn';

const FIRST_DAY_EPOCH_MS = Date.UTC(2026, 0, 12, 9);
const DAY_MS = 86_400_000;

/** OTLP JSON lines, one trace each and in the order of `plan`, without their line ends. */
export function* simulate(scenario: Scenario): Generator<string> {
  const turns = plan(scenario).map(({ turn }) => turn);
  const ids = new Sampler(~scenario.seed);
  for (const [index, at] of play(turns).entries()) {
    const turn = turns[index]!;
    const trace = new TraceWriter(ids, FIRST_DAY_EPOCH_MS + (scenario.day ?? 0) * DAY_MS);
    const caller = scenario.instrumentation === 'full' ? addEdgeSpans(trace, turn, at, replyOf(turn, at)) : undefined;
    addAppSpans(trace, turn, at, scenario.instrumentation, caller);
    yield trace.line();
  }
}

/** The whole file. */
export const simulateText = (scenario: Scenario): string => `${[...simulate(scenario)].join('\n')}\n`;
