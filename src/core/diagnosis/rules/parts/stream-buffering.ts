import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { missingInside, type Advice, type PartRule } from '../rule';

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

export const streamBuffering: PartRule = (input) => ({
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
