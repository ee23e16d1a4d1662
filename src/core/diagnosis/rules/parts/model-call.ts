import { isMost } from '../../../lists';
import { LABELS } from '../../../requests/ledger/segment-names';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { ENGINE_SNIPPET } from '../../missing/snippets';
import { medianOf } from '../../sample';
import { ENGINE_METRICS, hasSeries } from '../../series/missing';
import { sizeCaveat, missingInputSize } from '../causes/input-size';
import { missingInside, shareTitle, type RuleInput, type MissingEvidence, type PartRule } from '../rule';

export const missingProvider = (input: RuleInput): MissingEvidence =>
  missingInside(
    input,
    message('Inside the model call'),
    hasSeries(input, 'waiting')
      ? phrase(
          'missing.engine-spans',
          "The engine's metrics split the call only as an estimate. Its spans would time each request.",
        )
      : {
          ...phrase(
            'missing.provider',
            "The provider's network, queue and prefill cannot be told apart from here. If you run the engine yourself, export its spans.",
          ),
          followedBy: [ENGINE_METRICS.howToOpen],
        },
    ENGINE_SNIPPET,
  );

const reasoning: PartRule = (input) => {
  const tokens = medianOf(input.affected, (request) => request.call?.reasoningTokens || null);
  return {
    title: message('The model reasons before it answers'),
    place: message('reasoning before the first visible text'),
    evidenceFor: [
      tokens !== null &&
        about(
          input.affected,
          phrase('reasoning.tokens', 'These spend a median of {tokens} tokens on reasoning.', { tokens }),
        ),
    ],
    missing: missingInside(
      input,
      message('What the reasoning buys'),
      phrase(
        'missing.reasoning',
        'Timing cannot show whether reasoning improved these answers. Score them with and without it.',
      ),
    ),
    experiment: {
      title: message('Less reasoning effort'),
      vary: message('Lower the reasoning effort or budget, and check answer quality.'),
    },
    risk: phrase('risk.reasoning', 'Less reasoning can lower answer quality on hard questions.'),
  };
};

const notStreamed: PartRule = (input) => ({
  title: message('The answer is not streamed'),
  place: message('the model call, waiting for the whole answer'),
  evidenceFor: [
    about(
      input.affected.filter((request) => request.signal === 'not-streamed'),
      phrase('model-call.not-streamed', 'The reply came in one piece, so the first word waited for the last.'),
    ),
  ],
  missing: missingInside(
    input,
    message('When the first token was ready'),
    phrase(
      'missing.not-streamed',
      'A call that is not streamed hides how much of it was generation. Streaming it would show that.',
    ),
  ),
  experiment: {
    title: message('Streamed against whole'),
    vary: message('Ask for a stream, and forward each chunk as it comes.'),
  },
  risk: phrase('risk.streaming', 'Streamed text reaches the user before any check on the whole answer.'),
});

const includesFirstSentence = ({ suspect, sample }: RuleInput) =>
  suspect.stepIds.some((id) => sample.table.steps[id]!.label === LABELS.modelAndFirstSentence.label);

const opaqueCall: PartRule = (input) => ({
  title: input.contrast.baseline ? message('The model call is slower') : shareTitle(input, message('The model call')),
  place: message(includesFirstSentence(input) ? 'the model call, up to its first sentence' : 'the model call'),
  isAnyStepAdvice: true,
  evidenceAgainst: [
    sizeCaveat(input),
    input.contrast.question === 'tail' &&
      input.sample.scope !== 'client' &&
      !input.sample.requests.some(({ call }) => call?.retries) &&
      phrase(
        'model-call.hidden-retries',
        'Most SDKs retry without saying so. Unless the call has HTTP client spans, a retry looks like a slow model.',
      ),
    input.suspect.slices.includes('T5') &&
      phrase(
        'model-call.with-forwarding',
        'It is timed to the first forwarded chunk, so it includes any buffering in the application.',
      ),
  ],
  missing: missingInputSize(input) ?? missingProvider(input),
  experiment: {
    title: message('The same prompts, straight to the provider'),
    vary: message(
      'Send the same prompts from a bare client to this endpoint and to another region or model, in alternation.',
    ),
    hold: message('Hold fixed: prompts, output cap, concurrency and time of day.'),
    refutedIf: message('Refuted if the bare client gets its first content from this endpoint in half the time.'),
    measurement: { like: input.affected, vary: 'model', values: '"$OTHER_MODEL"' },
  },
  risk: phrase(
    'risk.provider',
    'Another model or region can change answer quality, price and where data is processed.',
  ),
});

export const modelCall: PartRule = (input) => {
  if (input.suspect.mainStep.step === 'reasoning') return reasoning(input);
  return isMost(input.affected, ({ signal }) => signal === 'not-streamed') ? notStreamed(input) : opaqueCall(input);
};
