import { collectingFor, LABELS } from '../../../requests/ledger/segment-names';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { missingInside, type Advice, type MissingEvidence, type PartRule, type RuleInput } from '../rule';

export const unbufferingAdvice = (): Advice => ({
  experiment: {
    title: message('Flush every chunk'),
    vary: message('Turn off compression, proxy buffering and output filters for this route, one at a time.'),
  },
  risk: phrase(
    'risk.buffering',
    'If the buffer serves a moderation or formatting check, text will reach users unchecked.',
  ),
});

export const missingHop = (input: RuleInput): MissingEvidence =>
  missingInside(
    input,
    message('Which hop buffers'),
    phrase(
      'missing.proxy',
      'Proxies do not record when they pass on the first chunk. Read the stream at each hop in turn, with curl -N.',
    ),
  );

const unexplainedHold: PartRule = (input) => ({
  title: message('The first content is held back'),
  place: message('the stretch from receiving the first text to forwarding it'),
  missing: missingInside(
    input,
    message('What holds the text'),
    phrase(
      'missing.buffering',
      'No span covers the stretch from receiving to forwarding. Look for an output filter, a sentence splitter or a missing flush.',
    ),
  ),
  ...unbufferingAdvice(),
});

const compression: PartRule = (input) => ({
  title: message('Compression holds the stream'),
  place: input.suspect.mainStep.name,
  evidenceFor: [phrase('buffering.compressed', 'The event stream is compressed, and it arrives all at once.')],
  missing: missingInside(
    input,
    message('Which hop compresses'),
    phrase(
      'missing.compression',
      'The headers do not say whether the application or a proxy compressed it. Ask each hop in turn, with curl -iN --compressed.',
    ),
  ),
  experiment: {
    title: message('The stream without compression'),
    vary: message(
      "Leave text/event-stream out of compression (nginx's gzip_types, or the filter of Express's compression), or flush after each event.",
    ),
  },
  risk: phrase('risk.compression', 'An uncompressed stream takes more bytes on the wire.'),
});

const heldOnTheWay: PartRule = (input) => ({
  title: message('Something on the way back buffers the stream'),
  place: input.suspect.mainStep.name,
  missing: missingHop(input),
  ...unbufferingAdvice(),
});

const drained: PartRule = (input) => ({
  title: message('The application reads the whole answer before it sends any'),
  place: input.suspect.mainStep.name,
  evidenceFor: [phrase('buffering.drained', 'The model streams, but the first write follows the end of its call.')],
  evidenceAgainst: [
    input.suspect.slices.includes('T4') &&
      phrase('buffering.maybe-reasoning', "The model's first text is not timed, so some of this may be reasoning."),
  ],
  missing: missingInside(
    input,
    message('What drains the stream'),
    phrase(
      'missing.drained',
      'No span says what collects the chunks. Look for a chain step, an output parser or a middleware that needs the whole text.',
    ),
  ),
  experiment: {
    title: message('Forward each chunk as it comes'),
    vary: message(
      "Use the framework's streaming call all the way to the response, and take out steps that collect it.",
    ),
  },
  risk: phrase('risk.streaming', 'Streamed text reaches the user before any check on the whole answer.'),
});

const firstSentence: PartRule = () => ({
  title: message('Speech waits for a whole first sentence'),
  place: message('the wait for a first sentence'),
  experiment: {
    title: message('A shorter first sentence'),
    vary: message(
      'Ask the model to open with a few words, or start synthesis at the first clause, or stream the text into it.',
    ),
  },
  risk: phrase('risk.first-sentence', 'Speech made from part of a sentence can have the wrong intonation.'),
});

/** The text is collected for a span that follows, such as a guardrail. */
const collected: PartRule = (input) => ({
  title: message('Text is collected for a later step before any is sent'),
  place: input.suspect.mainStep.name,
  experiment: {
    title: message('A smaller first batch'),
    vary: message('Give that step half as much text the first time, or let it work on the stream as it passes.'),
  },
  risk: phrase('risk.smaller-batch', 'A check that sees less text at a time can miss more.'),
});

const RULES_BY_LABEL = new Map([
  [LABELS.heldToTheEnd.label, drained],
  [LABELS.heldOnTheWay.label, heldOnTheWay],
]);

export const streamBuffering: PartRule = (input) => {
  const { step, label } = input.suspect.mainStep;
  if (step === 'compression') return compression(input);
  if (step === 'first-sentence') return firstSentence(input);
  const isForStep = label.startsWith(collectingFor('').label);
  return (RULES_BY_LABEL.get(label) ?? (isForStep ? collected : unexplainedHold))(input);
};
