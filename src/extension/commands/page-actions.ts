import * as vscode from 'vscode';
import type { Action } from '../../protocol';
import { MAIN_SET } from '../../protocol/view-state';
import { compareWith } from '../compare/ways-in';
import { reportingErrors } from '../dialogs/messages';
import { t } from '../language';
import type { Page, PageActions } from '../pages/page';
import type { Pages } from '../pages/pages';
import { addMetrics } from './add-metrics';
import { addProbe } from './add-probe';
import { editSettings, saveCorrection, undoCorrection } from './config-file';
import { breakDownBy, chooseColumns } from './explore';
import { addFiles, openFiles } from './open';
import { openSample } from './open-sample';
import { openSource } from './open-source';
import { readPart } from './read-part';
import { copyDiagnosis, copyText, exportReport } from './share';
import { copyWhatIfCommand } from './what-if';

/** The whole list of what a webview can make the editor do. */
export function pageActions(pages: Pages, page: Page): PageActions {
  const sources = () => page.session.sets[MAIN_SET] ?? [];
  const actions: Record<Action, () => unknown> = {
    cancel: () => page.session.cancel(),
    reload: () => page.session.reload(),
    showLog: () => page.environment.log.show(),
    openAsText: () => vscode.commands.executeCommand('vscode.openWith', sources()[0], 'default'),
    openFiles: () => openFiles(pages),
    openSample: () => openSample(pages),
    addFiles: () => addFiles(page, pages),
    addMetrics: () => addMetrics(page, pages),
    editSettings: () => editSettings(page),
    undoCorrection: () => undoCorrection(page),
    breakDownBy: () => breakDownBy(page),
    chooseColumns: () => chooseColumns(page),
    readPart: () => readPart(page),
    compareWith: () => compareWith(pages, page),
    copyWhatIfCommand: () => copyWhatIfCommand(page),
    exportReport: () => exportReport(page),
  };
  const run = (work: () => unknown) => reportingErrors(page.environment, work);
  return {
    act: ({ action }) => run(() => Object.hasOwn(actions, action) && actions[action]()),
    openSource: (row) => run(() => openSource(page, row)),
    correct: (correction) => run(() => saveCorrection(page, correction)),
    addProbe: ({ probe }) => run(() => addProbe(page.environment, probe)),
    copy: ({ text }) => run(() => copyText(text, t('Copied.'))),
    copyDiagnosis: (subject) => run(() => copyDiagnosis(page, subject)),
  };
}
