/** For each choice that the data leaves open, what would settle it. */
import type { OpenQuestion } from '../../model/request';
import { message, translatable } from '../../text/message';
import { phrase } from '../../text/phrase';
import type { MissingEvidence } from '../rules/rule';

const QUESTIONS: Record<OpenQuestion, { title: string; sentence: string }> = {
  'spoke-before-tool': {
    title: translatable('Whether the agent spoke before its tool call'),
    sentence: translatable(
      'Nothing records whether an earlier round wrote text, so the first content lies between that round and the final answer. Record the outputs of the model calls, or add the server probe, or set the answering call.',
    ),
  },
  'which-call': {
    title: translatable('Which call wrote the answer'),
    sentence: translatable(
      'Several model calls may have written the answer, so the figures cover them all. Set the answering call in the waterfall, or under "answeringCalls" in ttft-lens.json.',
    ),
  },
  start: {
    title: translatable('When the request began'),
    sentence: translatable(
      'The first span continues work that is not in these files, so the wait has no maximum and cannot pass a budget. Open the traces of the service that sent it too.',
    ),
  },
  'queue-wait': {
    title: translatable('How long the job was queued'),
    sentence: translatable(
      "The job's producer and its consumer are on different clocks, so its wait is only bounded. Mark the first content where the producer forwards it, and the wait follows from durations.",
    ),
  },
};

export const missingAnswerTo = (question: OpenQuestion, resolvesMs: number | null): MissingEvidence => ({
  ...phrase(`missing.${question}`, QUESTIONS[question].sentence),
  title: message(QUESTIONS[question].title),
  resolvesMs,
});
