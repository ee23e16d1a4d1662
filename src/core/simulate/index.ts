/** A seeded simulator of LLM services that writes OTLP. It makes the samples, and measures the diagnosis. */
import { addAppSpans, replyOf } from './app-spans';
import { Sampler } from './sampler';
import { addEdgeSpans } from './edge-spans';
import { SERVICES } from './other-services';
import { TraceWriter } from './otlp';
import { play } from './play';
import { plan, type Scenario } from './scenario';

export { FAULT_NAMES, type Fault, type FaultName, type Target } from './faults';
export { INSTRUMENTATIONS, plan, type Instrumentation, type Scenario } from './scenario';
export { STORIES } from './stories';
export { TRAFFIC } from './turn';

export const FIRST_DAY_EPOCH_MS = Date.UTC(2026, 0, 12, 9);
const DAY_MS = 86_400_000;

/** OTLP JSON lines, one trace each and in the order of `plan`, without their line ends. */
export function* simulate(scenario: Scenario): Generator<string> {
  const ids = new Sampler(~scenario.seed);
  const newTrace = () => new TraceWriter(ids, FIRST_DAY_EPOCH_MS + (scenario.day ?? 0) * DAY_MS);
  if (scenario.service) {
    for (const trace of SERVICES[scenario.service](scenario, new Sampler(scenario.seed), newTrace)) yield trace.line();
    return;
  }
  const turns = plan(scenario).map(({ turn }) => turn);
  for (const [index, at] of play(turns).entries()) {
    const turn = turns[index]!;
    const trace = newTrace();
    const caller = scenario.instrumentation === 'full' ? addEdgeSpans(trace, turn, at, replyOf(turn, at)) : undefined;
    addAppSpans(trace, turn, at, scenario.instrumentation, caller);
    yield trace.line();
  }
}

/** The whole file. */
export const simulateText = (scenario: Scenario): string => `${[...simulate(scenario)].join('\n')}\n`;
