/** What a reply says of the servers behind it, in headers, `Server-Timing` or its body, where there are no spans. */
import type { Part } from '../../model/request';
import type { ReportedPhase } from '../../producers/facts';
import type { Node } from '../tree/node';
import { MISSING, PART_LABELS } from './segment-names';
import { remainderOf } from './holding';
import { draft, type SegmentDraft, type Wait } from './wait';

/** Servers round what they report, so a phase may seem this much longer than the wait that holds it. */
const ROUNDING_MS = 5;

const STEP_PARTS: Partial<Record<ReportedPhase['meaning'], Part>> = {
  'gateway-queue': 'gateway-queue',
  'app-step': 'app-step',
  retrieval: 'app-step',
};

const from = ({ source }: ReportedPhase, segment: SegmentDraft): SegmentDraft => ({
  ...segment,
  fromServerTiming: source === 'server-timing',
});

/** These durations have no start and may overlap, so one is taken only while the sum fits into `roomMs`. */
export function prependReported(wait: Wait, node: Node, phases: readonly ReportedPhase[], roomMs: number): void {
  let leftMs = roomMs;
  const segments = phases.flatMap((phase) => {
    const { meaning, name, ms, evidence } = phase;
    const part = STEP_PARTS[meaning];
    if (part === undefined || ms > leftMs + ROUNDING_MS) return [];
    leftMs -= ms;
    const label = part === 'gateway-queue' ? PART_LABELS[part] : name;
    return [from(phase, draft(part, label, node, ['T3'], ms, evidence, meaning === 'retrieval' ? 'retrieval' : null))];
  });
  wait.prepend(segments);
}

/** Builds the model call's and the application's layers from the reported phases. */
export function addReportedServer(wait: Wait, node: Node, phases: readonly ReportedPhase[], roomMs: number): void {
  const phaseOf = (meaning: ReportedPhase['meaning']) =>
    phases.find((phase) => phase.meaning === meaning && phase.ms <= roomMs + ROUNDING_MS);
  const observe = (phase: ReportedPhase, ms: number) =>
    wait.observe(
      { exact: true, minMs: ms, maxMs: ms, signal: 'content', evidence: phase.evidence, missing: MISSING.forwarded },
      (slices, restMs) => from(phase, remainderOf(node, slices, restMs, phase.evidence)),
    );
  const [call, buffering, application] = [phaseOf('model-call'), phaseOf('stream-buffering'), phaseOf('application')];
  const hasEngine = wait.at('engine') !== undefined;

  wait.scope = 'modelCall';
  wait.widen(hasEngine ? ['T3', 'T5'] : ['T4']);
  if (call) {
    observe(call, call.ms);
    wait.close();
  }
  wait.scope = application ? 'application' : 'client';
  const steps = phases.filter(({ meaning }) => meaning !== 'gateway-queue');
  prependReported(wait, node, steps, (application?.ms ?? roomMs) - wait.minMs);
  wait.widen(['T5']);
  if (call && buffering) observe(buffering, wait.minMs + buffering.ms);
  if (!application) return;
  wait.widen(['T3']);
  observe(application, application.ms);
  wait.close();
}
