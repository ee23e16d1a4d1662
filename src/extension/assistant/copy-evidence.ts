import type { EvidenceSubject } from '../../protocol/evidence';
import { copyText } from '../commands/share';
import { t } from '../language';
import type { Page } from '../pages/page';

/** What the tools give, with a request for an answer, for any chat. */
export async function copyEvidence(page: Page, subject: EvidenceSubject): Promise<void> {
  const backend = await page.session.backend();
  await copyText(
    await backend.call('evidence', { subject, withRequest: true }),
    t('Copied the evidence for an assistant.'),
  );
}
