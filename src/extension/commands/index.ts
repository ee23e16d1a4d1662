import * as vscode from 'vscode';
import { reportingErrors } from '../environment';
import type { Page } from '../page';
import type { Pages } from '../pages';
import { breakDownBy, explainSlowest, goToRequest } from './explore';
import { activePageOrAsk, openFiles, openFolder, openSample, openWith } from './open';
import { editSettings } from './settings';
import { copyDiagnosis, exportReport } from './share';

/** Each works on the active set, or asks for one. */
const PAGE_COMMANDS: Record<string, (page: Page) => unknown> = {
  diagnose: (page) => page.show({ tab: 'overview', diagnosisOf: 'set' }, 'diagnosis'),
  explainSlowest,
  goToRequest,
  breakDownBy,
  checkBudgets: (page) => page.show({ tab: 'overview', showBudgets: true }, 'budgets'),
  showMissingEvidence: (page) => page.show({ diagnosisOf: 'set' }, 'missing-evidence'),
  analyzeStreaming: (page) => page.show({ tab: 'streaming', diagnosisOf: 'set' }),
  copyDiagnosis,
  exportReport,
  editSettings,
};

export function registerCommands(pages: Pages): vscode.Disposable[] {
  const register = (name: string, run: (...args: unknown[]) => unknown) =>
    vscode.commands.registerCommand(`ttftLens.${name}`, (...args) =>
      reportingErrors(pages.environment, () => run(...args)),
    );
  return [
    register('open', (clicked, selected) => openWith(pages, clicked, selected)),
    register('openFiles', () => openFiles(pages)),
    register('openFolder', () => openFolder(pages)),
    register('openSample', () => openSample(pages)),
    register('showLog', () => pages.environment.log.show()),
    ...Object.entries(PAGE_COMMANDS).map(([name, run]) =>
      register(name, async () => {
        const page = await activePageOrAsk(pages);
        if (page) await run(page);
      }),
    ),
  ];
}
