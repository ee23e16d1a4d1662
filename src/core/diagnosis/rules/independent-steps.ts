/** Different steps that run one after another, and might not have to. */
import type { Segment } from '../../model/request';
import { variance } from '../../stats/moments';
import { joined, message } from '../../text/message';
import { phrase } from '../../text/phrase';
import type { RankedHypothesis } from '../assemble';
import { effectInterval, effectOf, stepEffects, type Contrast } from '../contrast';
import { about } from '../finding';
import { hypothesisOf } from '../hypothesis';
import type { StepColumn } from '../step-table';
import { withoutOrdinal } from '../suspects';
import { overlapSavingMs, serialOutput } from './causes/serial-steps';

/** Embedding, search, reranking and prompt building feed each other. Several searches or tools need not. */
const KINDS: readonly { steps: readonly Segment['step'][]; fewest: number }[] = [
  { steps: ['retrieval'], fewest: 2 },
  { steps: ['tool'], fewest: 2 },
  { steps: ['guardrail'], fewest: 2 },
  { steps: ['retrieval', 'tool', 'guardrail', null], fewest: 3 },
];

const MIN_STEP_SHARE = 0.06;
const MIN_SAVING_SHARE = 0.12;

function overlapHypothesis(contrast: Contrast, ids: readonly number[], wholeMs: number): RankedHypothesis | null {
  const { sample, focus } = contrast;
  const columns = ids.map((id) => sample.table.column([id]));
  const savings = sample.waitMs.map((_, row) => overlapSavingMs(columns.map((ms) => ms[row]!)));
  const savingMs = effectOf(contrast, savings);
  if (savingMs < MIN_SAVING_SHARE * wholeMs) return null;
  const steps = ids.map((id) => sample.table.steps[id]!);
  const { title, evidenceAgainst, ...advice } = serialOutput(message('Steps run in series that might overlap'));
  const sentence = phrase('serial-steps', '{steps} run one after another. Together they would save up to {savingMs}.', {
    steps: joined(
      steps.slice(0, 4).map((step) => step.name),
      ', ',
    ),
    savingMs,
  });
  const affected = sample.where((row) => focus[row] && savings[row]! > 0);
  const seen = phrase('serial.count', 'Requests in which they follow each other: {count}.', { count: affected.length });
  const hypothesis = hypothesisOf(about(affected, sentence), {
    title,
    question: contrast.question,
    cause: 'serial-steps',
    service: steps[0]!.service,
    slices: steps[0]!.slices,
    explainsMs: savingMs,
    intervalMs: effectInterval(contrast, savings),
    strength: steps.every(({ step }) => step !== null) && savingMs > wholeMs / 4 ? 'moderate' : 'weak',
    evidenceFor: [about(affected, seen)],
    evidenceAgainst,
  });
  return { ...advice, hypothesis, missingEvidence: [], spreadMs: Math.sqrt(variance(savings)) };
}

export function independentSteps(contrast: Contrast): RankedHypothesis[] {
  const { table, waitMs, scope } = contrast.sample;
  if (scope === 'total') return [];
  const wholeMs = effectOf(contrast, waitMs);
  const effectsMs = stepEffects(contrast);
  const isOwnStep = ({ part, caller }: StepColumn) => part === 'app-step' && caller === null;
  const large = [...table.steps.keys()].filter(
    (id) => isOwnStep(table.steps[id]!) && effectsMs[id]! >= MIN_STEP_SHARE * wholeMs,
  );
  const ranked = KINDS.flatMap(({ steps, fewest }) => {
    const ids = large.filter((id) => steps.includes(table.steps[id]!.step));
    const names = new Set(ids.map((id) => withoutOrdinal(table.steps[id]!.label)));
    return (names.size >= fewest && overlapHypothesis(contrast, ids, wholeMs)) || [];
  });
  return ranked.sort((a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs).slice(0, 1);
}
