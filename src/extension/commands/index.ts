import * as vscode from 'vscode';
import { copyEvidence } from '../assistant/copy-evidence';
import { COMPARISON_COMMANDS } from '../compare/actions';
import { compareTwoSets, compareWith, selectionCommands } from '../compare/ways-in';
import { reportingErrors } from '../dialogs/messages';
import { importFromStore } from '../new-traces/import-from-store';
import { LiveCapture } from '../new-traces/live-capture';
import { measureEndpoint } from '../new-traces/measure-endpoint';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { addMetrics } from './add-metrics';
import { addProbe } from './add-probe';
import { editSettings, undoCorrection } from './config-file';
import { breakDownBy, explainSlowest, goToRequest, switchMilestone } from './explore';
import { activePageOrAsk, addFiles, openFiles, openFolder, openWith } from './open';
import { openSample } from './open-sample';
import { readPart } from './read-part';
import { copyDiagnosis, exportReport, subjectInView } from './share';
import { askWhatIf } from './what-if';

/** Each works on the active set, or asks for one. */
const PAGE_COMMANDS: Record<string, (page: Page, pages: Pages) => unknown> = {
  compareWith: (page, pages) => compareWith(pages, page),
  diagnose: (page) => page.show({ tab: 'overview', diagnosisOf: 'set' }, 'diagnosis'),
  explainSlowest,
  goToRequest,
  breakDownBy,
  whatIf: askWhatIf,
  checkBudgets: (page) => page.show({ tab: 'overview', showBudgets: true }, 'budgets'),
  showMissingEvidence: (page) => page.show({ diagnosisOf: 'set' }, 'missing-evidence'),
  analyzeStreaming: (page) => page.show({ tab: 'streaming', diagnosisOf: 'set' }),
  copyDiagnosis: (page) => copyDiagnosis(page),
  copyEvidence: async (page) => copyEvidence(page, await subjectInView(page)),
  exportReport,
  editSettings,
  undoCorrection,
  switchMilestone,
  readPart,
  addFiles,
  addMetrics,
};

export function registerCommands(pages: Pages): vscode.Disposable[] {
  const register = (name: string, run: (...args: unknown[]) => unknown) =>
    vscode.commands.registerCommand(`ttftLens.${name}`, (...args) =>
      reportingErrors(pages.environment, () => run(...args)),
    );
  const selection = selectionCommands(pages);
  const capture = new LiveCapture(pages);
  return [
    capture,
    register('open', (clicked, selected) => openWith(pages, clicked, selected)),
    register('openFiles', () => openFiles(pages)),
    register('openFolder', () => openFolder(pages)),
    register('openSample', () => openSample(pages)),
    register('compare', (first, second) => compareTwoSets(pages, first, second)),
    register('compareSelection', (first, second) => compareTwoSets(pages, first, second)),
    register('selectForCompare', selection.select),
    register('compareWithSelected', selection.compare),
    register('measure', () => measureEndpoint(pages)),
    register('importFromStore', () => importFromStore(pages)),
    register('importFromJaeger', () => importFromStore(pages, 'jaeger')),
    register('startCapture', (uri) => capture.start(uri)),
    register('stopCapture', () => capture.stop()),
    register('addProbe', (kind) => addProbe(pages.environment, kind)),
    register('openManual', () => {
      const manual = vscode.Uri.joinPath(pages.environment.context.extensionUri, 'dist', 'manual', 'manual.md');
      return vscode.commands.executeCommand('markdown.showPreview', manual);
    }),
    register('showLog', () => pages.environment.log.show()),
    ...Object.entries(PAGE_COMMANDS).map(([name, run]) =>
      register(name, async () => {
        const comparison = pages.comparisons.active();
        if (comparison && COMPARISON_COMMANDS[name]) return COMPARISON_COMMANDS[name](comparison);
        const page = await activePageOrAsk(pages);
        return page && run(page, pages);
      }),
    ),
  ];
}
