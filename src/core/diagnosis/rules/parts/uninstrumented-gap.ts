import { phrase } from '../../../text/phrase';
import { t } from '../../../text/translate';
import { spanSnippet } from '../../missing/snippets';
import { gapIn, type PartRule } from '../rule';

export const uninstrumentedGap: PartRule = (found) => {
  const { service, lead } = found.suspect;
  return {
    title: t('Time passes that no span covers'),
    place: service ? t('untraced code of {service}', { service }) : t('untraced code'),
    gap: gapIn(
      found,
      t('What runs between the spans'),
      phrase(
        'missing.gap',
        'It may be work, a lock, a pool or a blocked event loop. Start with the largest stretch: {label}.',
        { label: t(lead.label) },
      ),
      spanSnippet(found.affected),
    ),
    experiment: {
      title: t('Put spans around the gap'),
      vary: t('Wrap each call in that stretch in a span, and record event-loop or thread-pool delay.'),
      refutedIf: t('If the new spans stay short and the gap remains, the process is waiting to be scheduled.'),
    },
    risk: phrase('risk.gap', 'More spans cost export volume; sample them if traffic is high.'),
  };
};
