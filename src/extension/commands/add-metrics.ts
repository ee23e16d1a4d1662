import { pickOne } from '../dialogs/picks';
import { t } from '../language';
import { importFromStore } from '../new-traces/import-from-store';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { addFiles } from './open';

export async function addMetrics(page: Page, pages: Pages): Promise<unknown> {
  const choices = [
    {
      label: `$(go-to-file) ${t('From files…')}`,
      description: t("a reply of Prometheus, saved /metrics pages, Grafana's CSV or OTLP"),
      add: () => addFiles(page, pages),
    },
    {
      label: `$(cloud-download) ${t('From Prometheus…')}`,
      description: t('metrics for the time of your traces'),
      add: () => importFromStore(pages, 'prometheus'),
    },
  ];
  return (await pickOne(choices, t('Add metrics from where?')))?.add();
}
