/** "Read Part of the Traces…": a stretch of time or a sample, for one tab. */
import { excerptOf, momentText, parseMoment, parseShare, shareText } from '../../core/text/excerpt';
import { fillIn, type Field } from '../dialogs/text-form';
import { t } from '../language';
import type { Page } from '../pages/page';

export const momentIn = (text: string): number | undefined => (text ? parseMoment(text, Date.now()) : undefined);

export function timeFields(): Record<'since' | 'until', Field> {
  const prompt = t('A time such as 2026-09-21T14:00 (UTC), or a while ago, such as 2h');
  return {
    since: { label: t('Since'), prompt, check: momentIn },
    until: { label: t('Until'), prompt, check: momentIn },
  };
}

export async function readPart(page: Page): Promise<void> {
  const { sinceEpochMs, untilEpochMs, sample } = page.session.excerpt;
  const shown = (value: number | undefined, textOf: (value: number) => string) =>
    value === undefined ? '' : textOf(value);
  const filled = await fillIn(
    {
      title: t('Read part of the traces. Leave everything empty to read them all'),
      fields: {
        ...timeFields(),
        sample: { label: t('Sample'), prompt: t('A share of the traces, such as 10%'), check: parseShare },
      },
      read: ({ since, until, sample }) =>
        excerptOf({ since: momentIn(since), until: momentIn(until), sample: sample ? parseShare(sample) : undefined }),
    },
    {
      since: shown(sinceEpochMs, momentText),
      until: shown(untilEpochMs, momentText),
      sample: shown(sample, shareText),
    },
  );
  if (filled) await page.readExcerpt(filled.result);
}
