import type { Step } from '../../../model/request';
import { correlation, pick } from '../../../stats/moments';
import { message, translatable } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { spanSnippet } from '../../missing/snippets';
import { CLOSE_CORRELATION } from '../relations';
import { missingInside, shareTitle, type RuleInput, type PartRule, HOLD_TRAFFIC } from '../rule';
import { extraRelay } from './gateway-queue';
import { isPoolWait, poolWait } from './pool';

/** What each kind of step is called, what to try on it, and what that could cost. */
const REMEDIES: Partial<Record<Step, { kind: string; vary: string; risk: string }>> = {
  auth: {
    kind: translatable('Authentication'),
    vary: translatable('Verify tokens locally, or cache the result for a short time.'),
    risk: translatable('A cached permission outlives its revocation.'),
  },
  embedding: {
    kind: translatable('Embedding'),
    vary: translatable('Cache query embeddings, or run the embedding model beside the application.'),
    risk: translatable('Another embedding model needs a new index, and changes what is retrieved.'),
  },
  retrieval: {
    kind: translatable('Retrieval'),
    vary: translatable(
      'Run the same queries with a smaller top-k or search depth, and check recall and answer quality.',
    ),
    risk: translatable('A shallower search can miss the passage that holds the answer.'),
  },
  rerank: {
    kind: translatable('Reranking'),
    vary: translatable('Rerank half as many candidates, or use a smaller reranker, and check answer quality.'),
    risk: translatable('Reranking less can put worse passages in the prompt.'),
  },
  context: {
    kind: translatable('Building the prompt'),
    vary: translatable('Build the prompt from passages that were tokenised and formatted ahead of time.'),
    risk: translatable('Prepared passages go stale when the documents or the template change.'),
  },
  tool: {
    kind: translatable('A tool call'),
    vary: translatable(
      'Replace the tool with a stub that answers at once, then try caching or prefetching its result.',
    ),
    risk: translatable("A cached tool result can be out of date, and prefetching pays for calls that aren't needed."),
  },
  guardrail: {
    kind: translatable('A guardrail'),
    vary: translatable('Run the check alongside the model call, and hold only the output for it.'),
    risk: translatable('The model is then paid for requests that the check rejects.'),
  },
  'end-of-turn': {
    kind: translatable('End-of-turn detection'),
    vary: translatable('Shorten the silence that ends a turn, or start the model call before the turn is confirmed.'),
    risk: translatable('The agent then interrupts more people who only paused.'),
  },
  transcription: {
    kind: translatable('Transcription'),
    vary: translatable('Transcribe while the user speaks, or use a faster speech-to-text model.'),
    risk: translatable('A faster transcript can have more wrong words.'),
  },
  synthesis: {
    kind: translatable('Speech synthesis'),
    vary: translatable('Stream the audio as it is made, keep the connection open, or use a faster voice.'),
    risk: translatable('A faster voice can sound less natural.'),
  },
};

/** A step after the model's first text holds that text, so running it earlier is no remedy. */
const HOLDING_STEP = {
  vary: translatable('Let the text pass while it runs, or give it less to work on before the first words leave.'),
  risk: translatable('Text then reaches the user before the step has seen it.'),
};

const ANY_STEP = {
  vary: translatable('Replace it with a stub that answers at once, or take it off the path to the reply.'),
  risk: translatable('Skipping or deferring a step changes the reply if later steps rely on it.'),
};

function documentEvidence({ sample, ms, suspect }: RuleInput) {
  if (!['retrieval', 'rerank', 'context'].includes(suspect.mainStep.step ?? '')) return null;
  const documents = sample.documentCounts;
  const [xs, ys] = [documents, ms].map((values) => pick(values, (row) => documents[row]! >= 0));
  const r = correlation(xs!, ys!);
  return (
    xs!.length >= 20 &&
    r > CLOSE_CORRELATION &&
    phrase('step.documents', 'It grows with the number of documents (correlation {r}).', { r })
  );
}

export const wholeService: PartRule = (input) => {
  const { kind, mainStep, stepIds } = input.suspect;
  const service = input.suspect.service ?? '';
  return {
    title: input.contrast.baseline
      ? message('{service} is slow in many places', { service })
      : shareTitle(input, service),
    place: service,
    evidenceFor: [
      kind === 'caller' && input.contrast.baseline
        ? phrase('service.caller', 'Its calls to several services are slow together, which points at the caller.')
        : phrase('service.steps', 'The time is spread over {count} steps; the largest is {label}.', {
            count: stepIds.length,
            label: mainStep.name,
          }),
    ],
    missing: missingInside(
      input,
      message('The resources of {service}', { service }),
      phrase(
        'missing.service',
        'Traces hold no CPU, memory, garbage-collection or network figures. Look at those of {service} for this period.',
        { service },
      ),
    ),
    experiment: {
      title: message('{service} on an idle host', { service }),
      vary: message('Run one instance on a host of its own, and send it the same requests.'),
      hold: HOLD_TRAFFIC,
    },
    risk: phrase('risk.service', 'More resources cost money, and can hide a leak or a loop.'),
  };
};

const oneStep: PartRule = (input) => {
  const { step, caller, slices } = input.suspect.mainStep;
  const label = input.suspect.mainStep.name;
  const remedy = (step && REMEDIES[step]) ?? { ...ANY_STEP, kind: null };
  const holdsText = step !== 'synthesis' && !caller && slices.includes('T5') && !slices.includes('T3');
  const { vary, risk } = holdsText ? HOLDING_STEP : remedy;
  const kindName = remedy.kind ? message(remedy.kind) : label;
  const name = step === 'tool' ? message('The tool {label}', { label }) : kindName;
  const riskId = step && step in REMEDIES ? `risk.${step}` : 'risk.step';
  const sentence = caller
    ? phrase(
        'missing.hop',
        'Two clocks cannot split {label} into network time and a wait before the callee starts its span.',
        { label },
      )
    : phrase(
        'missing.step',
        'Nothing shows whether {label} is working or waiting. Add spans inside it, or trace the service that it calls.',
        { label },
      );
  return {
    title: input.contrast.baseline ? message('{name} is slow', { name }) : shareTitle(input, name),
    place: label,
    isAnyStepAdvice: !holdsText && !caller,
    evidenceFor: [
      holdsText &&
        phrase('step.holds-text', 'It runs after the model has begun to answer, and the text leaves when it ends.'),
      documentEvidence(input),
      step === 'relay' && extraRelay(input),
    ],
    missing: missingInside(
      input,
      message('Inside {label}', { label }),
      sentence,
      caller ? undefined : spanSnippet(input.affected),
    ),
    experiment: {
      title: message('A faster {label}', { label }),
      vary: caller
        ? message('Time a request that does no work over the same hop, and one from the same host.')
        : message(vary),
      hold: input.sample.scope === 'total' ? HOLD_TRAFFIC : undefined,
    },
    risk: caller
      ? phrase('risk.hop', 'Services placed together also fail together.')
      : phrase(holdsText ? 'risk.holding-step' : riskId, risk),
  };
};

export const appStep: PartRule = (input) => {
  const { kind, mainStep } = input.suspect;
  if (kind !== 'step') return wholeService(input);
  return (isPoolWait(mainStep.label) ? poolWait : oneStep)(input);
};
