/** What the application did after the ledger's end: a comparison must see a step that was added there too. */
import { roundMs } from '../model/measure';
import type { LaterStep } from '../model/request';
import { sideSpansOf } from './ledger/holding';
import { stepNameOf } from './ledger/step-names';
import type { Rebuilt } from './rebuild';
import { lengthOf, SLACK_MS, waitStartMsOf } from './tree/node';

/** An agent's further rounds are in the final answer's ledger, so a few are enough here. */
const MOST_STEPS = 12;
const NONE: readonly LaterStep[] = [];

export function laterStepsOf({ caller, answer, application, wait }: Rebuilt): readonly LaterStep[] {
  const own = wait.at('application');
  if (!caller || !answer || !own) return NONE;
  const endMs = waitStartMsOf(application[0]!) + own.minMs;
  const later = sideSpansOf(caller).filter(
    (node) => node.awaited && node.endMs > endMs + SLACK_MS && lengthOf(node) >= SLACK_MS,
  );
  if (later.length === 0) return NONE;
  return later.slice(0, MOST_STEPS).map((node) => {
    const step = node.facts.step ?? null;
    const named = stepNameOf(node, step, null);
    const { label, name } = typeof named === 'string' ? { label: named, name: named } : named;
    const mayHoldContent =
      !own.exact &&
      step !== 'tool' &&
      !caller.calls.has(node) &&
      (step === 'guardrail' || node.startMs < answer.call.node.endMs - SLACK_MS);
    return { label, name, service: node.service, step, ms: roundMs(lengthOf(node)), mayHoldContent };
  });
}
