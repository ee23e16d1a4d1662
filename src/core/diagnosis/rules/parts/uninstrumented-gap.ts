import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { spanSnippet } from '../../missing/snippets';
import { missingInside, type PartRule } from '../rule';

export const uninstrumentedGap: PartRule = (input) => {
  const { service, mainStep } = input.suspect;
  return {
    title: message('Time passes that no span covers'),
    place: service ? message('untraced code of {service}', { service }) : message('untraced code'),
    missing: missingInside(
      input,
      message('What runs between the spans'),
      phrase(
        'missing.gap',
        'It may be work, a lock, a pool or a blocked event loop. Start with the largest stretch: {label}.',
        { label: mainStep.name },
      ),
      spanSnippet(input.affected),
    ),
    experiment: {
      title: message('Put spans around the gap'),
      vary: message('Wrap each call in that stretch in a span, and record event-loop or thread-pool delay.'),
      refutedIf: message('If the new spans stay short and the gap remains, the process is waiting to be scheduled.'),
    },
    risk: phrase('risk.gap', 'More spans cost export volume; sample them if traffic is high.'),
  };
};
