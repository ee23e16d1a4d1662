/** Language-model tools: a thin layer that hands the backend's evidence to an assistant. The product calls no model. */
import * as vscode from 'vscode';
import {
  ASSISTANT_TOOLS,
  pairOfSets,
  parseToolInput,
  subjectOf,
  TOOL_NAMES,
  type SetToolInput,
  type SetToolName,
  type ToolInput,
} from '../../protocol/assistant-tools';
import { pairOf } from '../../protocol/comparison';
import type { EvidenceSubject } from '../../protocol/evidence';
import { MAIN_SET } from '../../protocol/view-state';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { Session } from '../session/session';
import { nameOf } from '../uris';
import { workspaceUris } from './workspace-paths';

async function ask(session: Session, subject: EvidenceSubject): Promise<string> {
  return (await session.backend()).call('evidence', { subject, withRequest: false });
}

/** Reads the files for one question, and frees them again. */
async function askOnce(
  { environment }: Pages,
  sets: Session['sets'],
  subject: EvidenceSubject,
  token: vscode.CancellationToken,
) {
  const session = new Session(environment, sets);
  const cancelling = token.onCancellationRequested(() => session.dispose());
  try {
    return await ask(session, subject);
  } finally {
    cancelling.dispose();
    session.dispose();
  }
}

/** The chat has the focus while a tool runs, so a page that is in view counts as the one meant. */
function inFront<T>(items: readonly T[], pageOf: (item: T) => Page): T | undefined {
  const panelOf = (item: T) => pageOf(item).panel;
  return items.find((item) => panelOf(item).active) ?? items.findLast((item) => panelOf(item).visible) ?? items.at(-1);
}

async function aboutSet(pages: Pages, name: SetToolName, input: SetToolInput, token: vscode.CancellationToken) {
  if (input.paths?.length) {
    const subject = subjectOf(name, input);
    return askOnce(pages, { [MAIN_SET]: await workspaceUris(pages.environment, input.paths) }, subject, token);
  }
  const page = inFront(pages.all(), (one) => one);
  if (!page)
    throw new Error('No traces are open in TTFT Lens. Give "paths" to trace files or folders in the workspace.');
  return ask(page.session, subjectOf(name, { milestone: page.view.milestone, ...input }));
}

async function compare(pages: Pages, input: ToolInput<'compare'>, token: vscode.CancellationToken) {
  if (input.before?.length && input.after?.length) {
    const before = await workspaceUris(pages.environment, input.before);
    const after = await workspaceUris(pages.environment, input.after);
    const pair = pairOfSets({ before: nameOf(before[0]!), after: nameOf(after[0]!) }, input);
    return askOnce(pages, { before, after }, { kind: 'comparison', pair }, token);
  }
  const open = (input.before ?? input.after) ? undefined : inFront(pages.comparisons.all(), ({ page }) => page);
  if (!open) throw new Error('Give both "before" and "after": paths to trace files or folders in the workspace.');
  const pair = pairOf(open.source, open.page.view);
  const { where: filter = pair.filter, milestone = pair.milestone } = input;
  return ask(open.page.session, { kind: 'comparison', pair: { ...pair, filter, milestone } });
}

export function registerTools(pages: Pages): vscode.Disposable[] {
  // Editors built on VS Code may leave the language-model API out.
  if (typeof vscode.lm?.registerTool !== 'function') return [];
  return TOOL_NAMES.map((name) =>
    vscode.lm.registerTool(ASSISTANT_TOOLS[name].editorName, {
      async invoke({ input }, token) {
        const evidence =
          name === 'compare'
            ? await compare(pages, parseToolInput(name, input), token)
            : await aboutSet(pages, name, parseToolInput(name, input), token);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(evidence)]);
      },
    }),
  );
}
